"""Veduta's side."""

from pathlib import Path
from typing import Any

import numpy as np

import veduta as vd
from benchmarks.paths.side import read_scene, serve


def build(folder: Path, described: dict[str, Any]) -> tuple["vd.Scene", "vd.Camera"]:
    scene = vd.Scene(ambient=described["ambient"])
    if described["sky"]:
        scene.environment = vd.Environment(np.load(folder / "sky.npy"), background=True)
    elif described["ambient"]:
        scene.background = vd.linear(*[described["ambient"]] * 3)
    materials = [_material(folder, each) for each in described["materials"]]
    for part in described["parts"]:
        scene.add(vd.Mesh(**np.load(folder / part["mesh"]), crease_angle=0, material=materials[part["material"]]))
    return scene, vd.Camera.look_at(described["eye"], described["target"], fov=described["fov"])


def _material(folder: Path, fields: dict[str, Any]) -> Any:
    color = vd.linear(*fields["color"])
    if "emission" in fields:
        return vd.Lambert(
            color, emissive=vd.linear(*fields["emission"]), cull="back" if any(fields["emission"]) else "none"
        )
    base, surface, normal = (
        vd.Texture(folder / fields[role], filter="bilinear") if role in fields else None
        for role in ("base", "surface", "normal")
    )
    return vd.PBR(
        color,
        texture=base,
        metallic=fields["metallic"],
        metallic_texture=surface and surface.using(channel="b"),
        roughness=fields["roughness"],
        roughness_texture=surface and surface.using(channel="g"),
        normal_texture=normal,
        alpha_mode="cutout" if fields["cutout"] else "opaque",
    )


def main() -> None:
    folder, described, threads = read_scene()
    scene, camera = build(folder, described)
    options = {"size": (described["size"],) * 2, "bounces": described["bounces"], "threads": threads}

    def render(samples: int, seed: int, _: str) -> Any:
        frame = vd.render(scene, camera, engine="path", samples=samples, seed=seed, outputs="radiance", **options)
        return lambda: frame.radiance

    serve(render)


if __name__ == "__main__":
    main()
