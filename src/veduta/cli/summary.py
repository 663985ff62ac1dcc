"""What `veduta info` says about a scene."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

import veduta as vd
from veduta.formats.pictures.compositing import to_bytes
from veduta.scene.geometry import Geometry
from veduta.scene.materials import Material


def summarize(scene: vd.Scene, problems: Iterable[str]) -> dict[str, list[str]]:
    """Lines of text under their headings. Counts include every instance; a heading may have no lines."""
    layout = scene.flatten().layout
    instances = [layout.geometries[index] for index in layout.geometry_index]
    meshes = [geometry for geometry in instances if isinstance(geometry, vd.Mesh)]
    counts = {
        "triangles": sum(len(mesh.faces) for mesh in meshes),
        "segments": sum(len(geometry.segments) for geometry in instances if isinstance(geometry, vd.Lines)),
        "points": sum(len(geometry.vertices) for geometry in instances if isinstance(geometry, vd.Points)),
        "vertices": sum(len(geometry.vertices) for geometry in instances),
        "cameras": len(scene.cameras),
    }
    lights = Counter(type(light).__name__ for light in layout.lights)
    materials = Counter(map(_material, layout.materials))
    return {
        "objects": [f"{len(instances):,} ({len(layout.geometries):,} distinct)"],
        **{name: [f"{count:,}"] for name, count in counts.items() if count},
        "lights": [f"{count} {kind}" for kind, count in lights.items()],
        **_extent(scene),
        "up": [scene.up],
        "materials": [text if count == 1 else f"{text} ({count:,} such)" for text, count in materials.items()],
        "animations": [f"{clip.name} ({clip.duration:.3g} s)" for clip in scene.animations],
        "variants": list(scene.variants),
        "joints": list(scene.joints),
        "missing": [*dict.fromkeys(problems), *_gaps(instances, meshes)] or ["nothing"],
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


def _gaps(instances: list[Geometry], meshes: list[vd.Mesh]) -> Iterable[str]:
    if not instances:
        yield "anything to draw"
    if bare := sum(mesh.normals is None for mesh in meshes):
        yield f"normals in {bare:,} of {len(meshes):,} meshes (they will be computed)"
    if broken := sum(np.count_nonzero(~np.isfinite(geometry.vertices).all(axis=1)) for geometry in instances):
        yield f"finite positions for {broken:,} vertices (what uses them will be skipped)"
