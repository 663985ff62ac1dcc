"""Whole models with their PBR materials and 4 samples, beside pyrender."""

from collections.abc import Sequence
from contextlib import ExitStack
from math import pi
from typing import Any

import numpy as np
import trimesh
from PIL import Image

import veduta as vd
from benchmarks.mesa import usable_widths
from benchmarks.models import CLAY
from benchmarks.pyrender_peer import import_pyrender, start_pyrender
from benchmarks.raster.suite import psnr
from benchmarks.report import Report
from benchmarks.settings import Settings, assets
from benchmarks.staging import AMBIENT, TOWARD_LIGHT, View, camera_path
from benchmarks.timing import seconds, take_turns

CASES = {
    "pbr-bunny": ("bunny", "stanford-bunny.obj", (1024, 1024)),
    "pbr-helmet": ("helmet", "DamagedHelmet.glb", (1024, 1024)),
    "pbr-sponza": ("sponza", "sponza/Sponza.gltf", (1920, 1080)),
}
NAMES = list(CASES)
TARGET = 5
_RADIUS = 1.6  # of the box that a lone model is fitted into


class Side:
    def draw(self, view: View) -> Any:
        raise NotImplementedError

    def time(self, views: Sequence[View]) -> list[float]:
        return [seconds(self.draw, view) for view in views]


class Ours(Side):
    """With every default, so its textures are filtered anisotropically, which pyrender's are not."""

    def __init__(self, name: str) -> None:
        model, file, self.size = CASES[name]
        self.scene = vd.Scene(ambient=AMBIENT, background="black")
        loaded = vd.load(assets() / "bench" / file)
        node = self.scene.add(loaded if model == "sponza" else loaded.normalized())
        node.scale = 1 if model == "sponza" else _RADIUS
        if model == "bunny":
            node.material = vd.PBR(vd.linear(*CLAY), cull="back")
        self.scene.add(vd.DirectionalLight(np.negative(TOWARD_LIGHT)))

    def draw(self, view: View) -> Any:
        frame = vd.render(self.scene, view.camera(), size=self.size, outputs=("color", "depth"), tone_map="none")
        return frame.color[..., :3]


class Pyrender(Side):
    def __init__(self, name: str) -> None:
        (model, file, size), pyrender = CASES[name], import_pyrender()
        loaded = trimesh.load_scene(assets() / "bench" / file)
        if model != "sponza":
            loaded.apply_translation(-loaded.bounds.mean(axis=0))
            loaded.apply_scale(_RADIUS / loaded.extents.max())
        self.scene = pyrender.Scene(bg_color=[0.0] * 4, ambient_light=[AMBIENT] * 3)
        clay = pyrender.MetallicRoughnessMaterial(baseColorFactor=(*CLAY, 1.0), metallicFactor=0.0, roughnessFactor=0.5)
        for mesh in loaded.dump():
            self.scene.add(pyrender.Mesh.from_trimesh(mesh, clay if model == "bunny" else None))
        self.scene.add(pyrender.DirectionalLight(intensity=pi), pose=_pose(TOWARD_LIGHT, (0, 0, 0)))
        first = camera_path(model)[0]
        self.camera = self.scene.add(pyrender.PerspectiveCamera(np.radians(first.fov), first.near, first.far))
        self.renderer = pyrender.OffscreenRenderer(*size)

    def draw(self, view: View) -> Any:
        self.scene.set_pose(self.camera, _pose(view.eye, view.target))
        return self.renderer.render(self.scene)[0]


def _pose(eye: Any, target: Any) -> Any:
    return np.linalg.inv(vd.transform.look_at(eye, target))


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases. The two shade by different formulas, so their PSNR shows only that the scene is one."""
    title = f"PBR with 4 samples, colour and depth: median of {settings.frames} on {settings.threads} threads"
    report, widths = Report(title, ["case", "Veduta ms", "pyrender ms", "ratio", "PSNR dB"]), usable_widths(settings)
    for name in names:
        with ExitStack() as stack:
            peers = [start_pyrender(settings, "benchmarks.pbr:Pyrender", name, vector_width=width) for width in widths]
            sides, views = [Ours(name), *map(stack.enter_context, peers)], camera_path(CASES[name][0], settings.frames)
            pictures = [side.draw(views[0]) for side in sides]
            ours, *theirs = take_turns([side.time for side in sides], views)
        cells = [f"{ours * 1e3:.1f}"]
        if theirs:
            ratio = min(theirs) / ours
            cells += [f"{min(theirs) * 1e3:.1f}", f"{ratio:.1f}x", f"{psnr(*pictures[:2]):.1f}"]
            cells.append(report.at_least(TARGET, ratio, "x"))
        report.row(name, *cells)
        if settings.pictures:
            Image.fromarray(np.hstack(pictures[:2])).save(settings.pictures / f"{name}.png")
    return report
