"""What `veduta info` says about a scene."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import veduta as vd
from veduta.formats.pictures.compositing import to_bytes
from veduta.scene.geometry import Geometry
from veduta.scene.materials import Material


def summarize(scene: vd.Scene, problems: Iterable[str]) -> dict[str, list[str]]:
    """Lines of text under their headings. Counts include every instance; a heading may have no lines."""
    layout = scene.flatten().layout
    copies = Counter(layout.geometries[index] for index in layout.geometry_index)

    def total(count: Callable[[Any], int], kind: type = Geometry) -> int:
        """A sum over all instances, for which each geometry is looked at only once."""
        return sum(count(geometry) * number for geometry, number in copies.items() if isinstance(geometry, kind))

    counts = {
        "triangles": total(lambda mesh: len(mesh.faces), vd.Mesh),
        "segments": total(lambda lines: len(lines.segments), vd.Lines),
        "points": total(lambda points: len(points.vertices), vd.Points),
        "vertices": total(lambda geometry: len(geometry.vertices)),
        "cameras": len(scene.cameras),
    }
    gaps = [] if copies else ["anything to draw"]
    if bare := total(lambda mesh: mesh.normals is None, vd.Mesh):
        gaps.append(f"normals in {bare:,} of {total(lambda _: 1, vd.Mesh):,} meshes (they will be computed)")
    if broken := total(lambda geometry: int((~np.isfinite(geometry.vertices).all(axis=1)).sum())):
        gaps.append(f"finite positions for {broken:,} vertices (what uses them will be skipped)")
    lights = Counter(type(light).__name__ for light in layout.lights)
    materials = Counter(map(_material, layout.materials))
    return {
        "objects": [f"{copies.total():,} ({len(layout.geometries):,} distinct)"],
        **{name: [f"{count:,}"] for name, count in counts.items() if count},
        "lights": [f"{count} {kind}" for kind, count in lights.items()],
        **_extent(scene),
        "up": [scene.up],
        "materials": [text if count == 1 else f"{text} ({count:,} such)" for text, count in materials.items()],
        "animations": [f"{clip.name} ({clip.duration:.3g} s)" for clip in scene.animations],
        "variants": list(scene.variants),
        "joints": list(scene.joints),
        "missing": [*dict.fromkeys(problems), *gaps] or ["nothing"],
    }


def _extent(scene: vd.Scene) -> dict[str, list[str]]:
    if scene.bounds is None:
        return {}
    low, high = scene.bounds
    return {"bounds": [f"({_numbers(low, ', ')}) to ({_numbers(high, ', ')})"], "size": [_numbers(high - low, " x ")]}


def _numbers(values: Iterable[float], separator: str) -> str:
    return separator.join(f"{value + 0:.6g}" for value in values)


def _material(material: Material) -> str:
    parts = [f"{type(material).__name__} #{to_bytes(np.array(material.color[:3])).tobytes().hex()}"]
    if material.texture:
        parts.append("texture {}x{}".format(*material.texture.size))
    if (opacity := material.opacity * material.color.a) < 1:
        parts.append(f"opacity {opacity:.3g}")
    if material.alpha_mode in ("cutout", "blend"):
        parts.append(material.alpha_mode)
    return (f"{material.name}: " if material.name else "") + ", ".join(parts)
