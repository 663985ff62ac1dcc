"""Tiny and huge scenes through the drop-in, beside pyrender. Both run the very same functions."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import trimesh
from PIL import Image

import veduta as vd
from benchmarks.interfaces.files import scattered
from benchmarks.mesa import usable_widths
from benchmarks.pyrender_peer import import_pyrender, start_pyrender
from benchmarks.readers import terrain
from benchmarks.remote import Remote
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import seconds, take_turns

_FRAMES, _TINY_FRAMES = 6, 1000


def _poses(count: int) -> Any:
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, 3] = scattered(count, 3)
    return poses


def _nodes(pyrender: Any, scene: Any, count: int, moving: int) -> list[Any]:
    box = pyrender.Mesh.from_trimesh(trimesh.creation.box([0.3 / count ** (1 / 3)] * 3), smooth=False)
    return [scene.add(box, pose=pose) for pose in _poses(count)][:moving]


def _instances(pyrender: Any, scene: Any) -> None:
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.box([0.006] * 3), poses=_poses(100_000), smooth=False))


def _materials(pyrender: Any, scene: Any) -> None:
    ball = trimesh.creation.icosphere(2, 0.015)
    for pose in _poses(1000):
        material = pyrender.MetallicRoughnessMaterial(baseColorFactor=[*pose[:3, 3] + 0.5, 1.0], metallicFactor=0.0)
        scene.add(pyrender.Mesh.from_trimesh(ball, material), pose=pose)


def _lights(pyrender: Any, scene: Any) -> None:
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.torus(0.4, 0.15)))
    for pose in _poses(64):
        scene.add(pyrender.PointLight(intensity=0.3), pose=vd.transform.translate((0, 1, 1)) @ pose)


def _scan(pyrender: Any, scene: Any) -> None:
    vertices, faces = terrain(10_000_000)
    normals = scattered(len(vertices), 3) + np.float32((0, 0, 1))
    scene.add(pyrender.Mesh([pyrender.Primitive(vertices, normals, indices=faces)]))


def _points(pyrender: Any, scene: Any) -> None:
    points = scattered(10_000_000, 3)
    scene.add(pyrender.Mesh.from_points(points, points + 0.5))


def _lines(pyrender: Any, scene: Any) -> None:
    ends = (scattered(1_000_000, 1, 3) + 0.02 * scattered(1_000_000, 2, 3)).reshape(-1, 3)
    scene.add(pyrender.Mesh([pyrender.Primitive(ends, mode=pyrender.GLTF.LINES)]))


# Each function fills a scene, and may return the nodes that move in every frame.
_720P = (1280, 720)
_CASES: dict[str, tuple[Callable[[Any, Any], list[Any] | None], tuple[int, int]]] = {
    "drop-in-64": (partial(_nodes, count=1, moving=1), (64, 64)),
    "drop-in-nodes-one-moving": (partial(_nodes, count=10_000, moving=1), _720P),
    "drop-in-nodes-all-moving": (partial(_nodes, count=10_000, moving=10_000), _720P),
    "drop-in-instances": (_instances, _720P),
    "drop-in-materials": (_materials, _720P),
    "drop-in-lights": (_lights, _720P),
    "drop-in-scan": (_scan, _720P),
    "drop-in-points": (_points, _720P),
    "drop-in-lines": (_lines, _720P),
    "drop-in-8k": (_materials, (7680, 4320)),
}
NAMES = list(_CASES)


class Side:
    """One case, in a process of its own, with its kernels or its OpenGL started."""

    def __init__(self, name: str, is_real: bool) -> None:
        import veduta.pyrender

        self._pyrender = pyrender = import_pyrender() if is_real else veduta.pyrender
        self._fill, size = _CASES[name]
        self._renderer = pyrender.OffscreenRenderer(*size)
        self._stage(partial(_nodes, count=1, moving=1))

    def _stage(self, fill: Callable[[Any, Any], list[Any] | None]) -> None:
        pyrender, pose = self._pyrender, np.linalg.inv(vd.transform.look_at((0.3, 0.4, 1.6), (0, 0, 0)))
        self._scene = scene = pyrender.Scene(ambient_light=[0.1] * 3)
        scene.add(pyrender.PerspectiveCamera(0.8), pose=pose)
        scene.add(pyrender.DirectionalLight(), pose=pose)
        self._moving = fill(pyrender, scene) or []
        self._picture = self._renderer.render(scene)[0]

    def first(self) -> tuple[float, Any]:
        """The seconds to build the scene and draw it, and the picture."""
        return seconds(self._stage, self._fill), self._picture

    def time(self, frames: Any) -> list[float]:
        return [seconds(self._draw, frame) for frame in frames]

    def _draw(self, frame: int) -> None:
        for node, pose in zip(self._moving, _poses(len(self._moving)), strict=True):
            pose[0, 3] += 0.001 * frame
            self._scene.set_pose(node, pose)
        self._renderer.render(self._scene)


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases."""
    headings = ["case", "first s", "pyrender", "later ms", "pyrender", "ratio"]
    report, widths = Report("Colour and depth through the drop-in", headings), usable_widths(settings)
    side = "benchmarks.interfaces.drop_in:Side"
    for name in names:
        with ExitStack() as stack:
            sides = [stack.enter_context(Remote({}, side, name, False))]
            sides += [stack.enter_context(start_pyrender(settings, side, name, True, vector_width=w)) for w in widths]
            (first, *their_firsts), pictures = zip(*(each.first() for each in sides), strict=True)
            ours, *theirs = take_turns(
                [each.time for each in sides], range(1, (_TINY_FRAMES if name == "drop-in-64" else _FRAMES) + 1)
            )
        if settings.pictures:
            Image.fromarray(np.hstack(pictures[:2])).save(settings.pictures / f"{name}.png", compress_level=1)
        if not theirs:
            report.row(name, f"{first:.2f}", "", f"{ours * 1e3:.1f}")
            continue
        ratio = min(theirs) / ours
        cells = f"{first:.2f}", f"{min(their_firsts):.2f}", f"{ours * 1e3:.1f}", f"{min(theirs) * 1e3:.1f}"
        report.row(name, *cells, f"{ratio:.1f}x", report.at_least(1, ratio, "x"))
    return report
