"""Writes each input as a file, as its makers would."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

import veduta as vd
from benchmarks.readers import write_terrain
from benchmarks.settings import assets

_FLOAT, _UINT, _LINES = 5126, 5125, 1


def scattered(*shape: int) -> Any:
    """Numbers from -0.5 to 0.5, the same every time."""
    return np.random.default_rng(shape).random(shape, np.float32) - 0.5


def _gltf(folder: Path, vertices: Any, indices: Any, meshes: list[Any], nodes: list[Any], **rest: Any) -> Path:
    """Every mesh draws the same vertices; an entry of `meshes` is what else its primitive has."""
    vertices, indices = np.asarray(vertices, np.float32), np.asarray(indices, np.uint32)
    (folder / "model.bin").write_bytes(vertices.tobytes() + indices.tobytes())
    box = {"min": vertices.min(axis=0).tolist(), "max": vertices.max(axis=0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "model.bin", "byteLength": vertices.nbytes + indices.nbytes}],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertices.nbytes},
            {"buffer": 0, "byteOffset": vertices.nbytes, "byteLength": indices.nbytes},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": _FLOAT, "type": "VEC3", "count": len(vertices), **box},
            {"bufferView": 1, "componentType": _UINT, "type": "SCALAR", "count": indices.size},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, **mesh}]} for mesh in meshes],
        "nodes": nodes,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        **rest,
    }
    (folder / "model.gltf").write_text(json.dumps(document))
    return folder / "model.gltf"


def _paint(color: list[float], alpha: float = 1.0) -> dict[str, Any]:
    return {"pbrMetallicRoughness": {"baseColorFactor": [*color, alpha], "metallicFactor": 0, "roughnessFactor": 0.4}}


def _crowd(folder: Path, shape: Any, count: int, materials: int) -> Path:
    nodes = [{"mesh": row % materials, "translation": at} for row, at in enumerate(scattered(count, 3).tolist())]
    paints = [_paint(color) for color in (scattered(materials, 3) + 0.5).tolist()]
    meshes = [{"material": number} for number in range(materials)]
    return _gltf(folder, shape.vertices * 0.3 / count ** (1 / 3), shape.faces, meshes, nodes, materials=paints)


def _lights(folder: Path) -> Path:
    ring, places = vd.torus(), (4 * scattered(64, 3) + np.array((0, 3, 0))).tolist()
    nodes = [{"mesh": 0}, *({"translation": at, "extensions": {"KHR_lights_punctual": {"light": 0}}} for at in places)]
    lights = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 0.3}]}}
    paints = [_paint([0.9, 0.3, 0.2])]
    return _gltf(folder, ring.vertices, ring.faces, [{"material": 0}], nodes, materials=paints, extensions=lights)


def _panes(folder: Path, material: dict[str, Any]) -> Path:
    pane, nodes = vd.plane(1), [{"mesh": 0, "translation": [0, height / 100, 0]} for height in range(50)]
    return _gltf(folder, pane.vertices, pane.faces, [{"material": 0}], nodes, materials=[material])


def _lines(folder: Path) -> Path:
    ends = (scattered(1_000_000, 1, 3) + 0.02 * scattered(1_000_000, 2, 3)).reshape(-1, 3)
    return _gltf(folder, ends, np.arange(len(ends)), [{"mode": _LINES}], [{"mesh": 0}])


def _points(folder: Path) -> Path:
    points = scattered(10_000_000, 3)
    trimesh.PointCloud(points, ((points + 0.5) * 255).astype(np.uint8)).export(folder / "points.ply")
    return folder / "points.ply"


def _slivers(folder: Path) -> Path:
    trimesh.creation.cylinder(0.15, segment=[(0, 0, 0), (1, 1, 1)], sections=4000).export(folder / "rod.stl")
    return folder / "rod.stl"


def _skin(folder: Path) -> Path:
    return Path(shutil.copy(assets() / "gltf/CesiumMan/CesiumMan.glb", folder))


_GLASS = _paint([1, 1, 1]) | {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
_GLASS["pbrMetallicRoughness"]["roughnessFactor"] = 0
FILES: dict[str, Callable[[Path], Path]] = {
    "box": partial(_crowd, shape=vd.box(), count=1, materials=1),
    "instances": partial(_crowd, shape=vd.box(), count=100_000, materials=1),
    "materials": partial(_crowd, shape=vd.sphere(0.5, segments=16), count=1000, materials=1000),
    "lights": _lights,
    "scan": partial(write_terrain, kind="binary-ply", triangles=10_000_000),
    "points": _points,
    "lines": _lines,
    "blended": partial(_panes, material=_paint([0.5, 0.8, 0.9], 0.05) | {"alphaMode": "BLEND"}),
    "glass": partial(_panes, material=_GLASS),
    "slivers": _slivers,
    "skin": _skin,
}
