"""The four scenes, written to a folder as plain arrays, pictures and JSON, from which every side builds its own."""

import json
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np

import veduta as vd
from benchmarks.settings import assets
from veduta.color import to_linear

NAMES = ["cornell", "bunny", "helmet", "sponza"]
BOUNCES = 6  # after the first surface; Mitsuba counts this as a depth of 8
_SETS: dict[str, dict[str, Any]] = {
    "cornell": {"model": "obj/cornell_box/CornellBox-Original.obj", "eye": (0, 1, 3.6), "target": (0, 1, 0), "fov": 40},
    "bunny": {"model": "bench/stanford-bunny.obj", "sky": "spruit_sunrise_1k_HDR.hdr", "eye": (0.9, 0.4, 1.5)},
    "helmet": {"model": "bench/DamagedHelmet.glb", "sky": "aircraft_workshop_01_1k.hdr", "eye": (0.8, 0.3, 1.3)},
    "sponza": {"model": "bench/sponza/Sponza.gltf", "ambient": 20, "eye": (-9, 1.7, -0.3), "target": (1, 2.4, -0.3),
               "fov": 60},
}  # fmt: skip


def write_scene(name: str, folder: Path) -> None:
    """Write scene.json and the files that it names. Colours are linear, +Y is up, and V runs down."""
    chosen = {"target": (0, 0, 0), "fov": 40, "ambient": 0, "sky": None, "size": 256, "bounces": BOUNCES} | _SETS[name]
    scene = vd.load(assets() / chosen["model"])
    if chosen["sky"]:
        scene = scene.normalized()
        np.save(folder / "sky.npy", imagecodecs.rgbe_decode((assets() / "env" / chosen["sky"]).read_bytes()))
    if name == "bunny":
        scene.material = vd.PBR(vd.linear(0.5, 0.25, 0.1), roughness=0.25)
    flat, parts = scene.flatten(), []
    layout = flat.layout
    for number, matrix in enumerate(flat.world_from_local):
        mesh = layout.geometries[layout.geometry_index[number]]
        np.savez(folder / f"{number}.npz", **_arrays(mesh, matrix, is_smooth=name != "cornell"))
        parts.append({"mesh": f"{number}.npz", "material": int(layout.material_index[number])})
    materials = [_material(each, folder, f"{number}") for number, each in enumerate(layout.materials)]
    (folder / "scene.json").write_text(json.dumps(chosen | {"parts": parts, "materials": materials}))


def _arrays(mesh: Any, matrix: Any, is_smooth: bool) -> dict[str, Any]:
    vertices = vd.transform.apply(matrix, mesh.vertices)
    # The Cornell box has two faces twice, which shade each other in Cycles.
    _, firsts = np.unique(vertices[mesh.faces].sum(axis=1).round(6), axis=0, return_index=True)
    arrays = {"vertices": vertices.astype("f4"), "faces": mesh.faces if is_smooth else mesh.faces[np.sort(firsts)]}
    if is_smooth:
        if mesh.normals is None:
            a, b, c = vertices[mesh.faces.T]
            normals = np.zeros_like(vertices)
            np.add.at(normals, mesh.faces, np.cross(b - a, c - a)[:, None])
        else:
            normals = mesh.normals @ vd.transform.normal_matrix(matrix).T
        normals[~normals.any(axis=1)] = 0, 1, 0
        arrays["normals"] = (normals / np.linalg.norm(normals, axis=1, keepdims=True)).astype("f4")
    return arrays if mesh.uv is None else arrays | {"uv": mesh.uv}


def _material(material: Any, folder: Path, prefix: str) -> dict[str, Any]:
    """The helmet's glowing details are left out: Mitsuba would spend half of its shadow rays on them."""
    fields: dict[str, Any] = {"color": to_linear(material.color[:3]).tolist()}
    if not isinstance(material, vd.PBR):
        return fields | {"emission": to_linear(material.emissive[:3]).tolist()}
    for role, texture in (
        ("base", material.texture),
        ("surface", material.roughness_texture),
        ("normal", material.normal_texture),
    ):
        if texture:
            fields[role] = f"{prefix}-{role}.{'png' if b'PNG' in texture.image[:4] else 'jpg'}"
            (folder / fields[role]).write_bytes(texture.image)
    cutout = material.alpha_mode == "cutout"
    return fields | {"metallic": material.metallic, "roughness": material.roughness, "cutout": cutout}
