"""The models as plain arrays, so that both renderers get the same vertices, normals, triangles and texels."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray

from benchmarks.settings import assets

CLAY = (0.6, 0.4, 0.25)


@dataclass
class Part:
    """One mesh in world space, with one material."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]
    faces: NDArray[np.int32]
    color: tuple[float, float, float] = CLAY  # linear
    uv: NDArray[np.float32] | None = None
    image: NDArray[np.uint8] | None = None  # sRGB RGBA; parts with the same texture share the array
    cutoff: float | None = None  # the alpha below which a cut-out is open


@lru_cache(maxsize=1)
def load_model(name: str) -> list[Part]:
    """Sponza in its own metres, or any other model fitted into the unit sphere."""
    if name == "sponza":
        return _read("sponza/Sponza.gltf")
    if name == "box":
        box = trimesh.creation.box((2, 1.2, 0.8))
        box.unmerge_vertices()
        (part,) = _parts([box])
    elif name == "dense":
        (part,) = _parts([trimesh.load_mesh(assets() / "bench/stanford-bunny.obj").subdivide().subdivide()])
    else:
        (part,) = _read({"bunny": "stanford-bunny.obj", "igea": "igea.ply", "helmet": "DamagedHelmet.glb"}[name])
    part.vertices -= (part.vertices.min(axis=0) + part.vertices.max(axis=0)) / 2
    part.vertices /= np.linalg.norm(part.vertices, axis=1).max()
    return [part]


def _read(file: str) -> list[Part]:
    return _parts(trimesh.load_scene(assets() / "bench" / file).dump())


def _parts(meshes: Any) -> list[Part]:
    parts: list[Part] = []
    images: dict[bytes, NDArray[np.uint8]] = {}
    for mesh in meshes:
        part = Part(np.array(mesh.vertices, "f4"), np.array(mesh.vertex_normals, "f4"), np.array(mesh.faces, "i4"))
        if mesh.visual.kind == "texture":
            material = mesh.visual.material
            image = np.asarray(material.baseColorTexture.convert("RGBA"))
            part.image = images.setdefault(image.tobytes(), image)
            part.color = (1, 1, 1)
            part.uv = np.array(mesh.visual.uv * (1, -1) + (0, 1), "f4")  # trimesh's V runs upward
            part.cutoff = (material.alphaCutoff or 0.5) if material.alphaMode == "MASK" else None
        parts.append(part)
    return parts
