"""A body over each frame of a video: a new mesh, scene and renderer every frame, for RGBA and depth.

pyrender and the drop-in run the very same function, and the time that trimesh takes for it counts on both sides.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from math import pi
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image

import veduta as vd
import veduta.pyrender
from benchmarks.mesa import usable_widths
from benchmarks.pyrender_peer import import_pyrender, start_pyrender
from benchmarks.raster.suite import psnr
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import seconds, take_turns

SIZES = {"overlay-224": (224, 224), "overlay-1080p": (1920, 1080)}
NAMES = list(SIZES)
OWN_TARGET, DROP_IN_TARGET = 10, 5
OWN_PSNR, DROP_IN_PSNR = 30, 35  # Veduta's own material and sample positions are not pyrender's

SKIN, AMBIENT = (0.65, 0.74, 0.86), 0.3
TOWARD_LIGHTS = [(0.5, 0.0, 0.87), (-0.25, 0.43, 0.87), (-0.25, -0.43, 0.87)]
EYE, FOCAL_IN_HEIGHTS = (0.0, 0.0, 45.0), 5000 / 224  # as SPIN has them

Picture = tuple[NDArray[np.uint8], NDArray[np.float32]]


class Side:
    """One way to draw the loop's frames. The body is a ring of 14,000 triangles that writhes and turns."""

    def __init__(self, size: tuple[int, int]) -> None:
        ring = trimesh.creation.torus(0.55, 0.22, major_sections=140, minor_sections=50)
        self.size, self.rest, self.faces = size, np.array(ring.vertices), np.array(ring.faces)

    def draw(self, vertices: NDArray[np.float32]) -> Picture:
        raise NotImplementedError

    def vertices(self, frame: int) -> NDArray[np.float32]:
        bent = self.rest * (0.7, 1.1, 1) + 0.08 * np.sin(4 * self.rest[:, [1, 2, 0]] + 0.3 * frame)
        return vd.transform.apply(vd.transform.rotate(vd.axis_angle((0, 1, 0), 7 * frame)), bent).astype(np.float32)

    def time(self, frames: Sequence[int]) -> list[float]:
        return [seconds(self.draw, self.vertices(frame)) for frame in frames]

    def picture(self, frame: int) -> Picture:
        """Its colour over black, and its depth."""
        color, depth = self.draw(self.vertices(frame))
        return color[..., :3], depth


class Own(Side):
    def draw(self, vertices: NDArray[np.float32]) -> Picture:
        width, height = self.size
        scene = vd.Scene(ambient=AMBIENT)
        scene.add(vd.Mesh(vertices, self.faces, material=vd.PBR(vd.linear(*SKIN), roughness=1, cull="back")))
        for toward in TOWARD_LIGHTS:
            scene.add(vd.DirectionalLight(np.negative(toward), intensity=1 / pi))
        focal, flip = FOCAL_IN_HEIGHTS * height, np.diag([1, -1, -1])
        intrinsics = [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]
        camera = vd.Camera.from_opencv(intrinsics, np.c_[flip, -flip @ EYE], size=self.size, pixel_center=0.5)
        frame = vd.render(scene, camera, outputs=("color", "depth"), tone_map="none")
        return frame.color, frame.depth

    def picture(self, frame: int) -> Picture:
        color, depth = self.draw(self.vertices(frame))
        return np.rint(color[..., :3] * (color[..., 3:] / 255)).astype(np.uint8), depth


class DropIn(Side):
    def __init__(self, size: tuple[int, int], module: Any = veduta.pyrender) -> None:
        super().__init__(size)
        self.pyrender = module
        self.light_poses = [np.linalg.inv(vd.transform.look_at(toward, (0, 0, 0))) for toward in TOWARD_LIGHTS]

    def draw(self, vertices: NDArray[np.float32]) -> Picture:
        pyrender, (width, height) = self.pyrender, self.size
        renderer = pyrender.OffscreenRenderer(width, height)
        material = pyrender.MetallicRoughnessMaterial(metallicFactor=0.0, baseColorFactor=(*SKIN, 1.0))
        scene = pyrender.Scene(bg_color=[0.0] * 4, ambient_light=[AMBIENT] * 3)
        scene.add(pyrender.Mesh.from_trimesh(trimesh.Trimesh(vertices, self.faces, process=False), material))
        for pose in self.light_poses:
            scene.add(pyrender.DirectionalLight(intensity=1.0), pose=pose)
        focal = FOCAL_IN_HEIGHTS * height
        camera = pyrender.IntrinsicsCamera(focal, focal, width / 2, height / 2, znear=10)
        scene.add(camera, pose=vd.transform.translate(EYE))
        picture = renderer.render(scene, pyrender.RenderFlags.RGBA)
        renderer.delete()
        return picture


class Real(DropIn):
    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__(size, import_pyrender())


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases."""
    widths = usable_widths(settings)
    title = f"A new mesh of 14,000 triangles each frame: median of {settings.frames} on {settings.threads} threads"
    report = Report(title, ["case", "Veduta ms", "pyrender ms", "ratio", "PSNR dB", "depth apart"])
    for name in names:
        _compare(name, widths, settings, report)
    return report


def _compare(name: str, widths: list[int], settings: Settings, report: Report) -> None:
    size, peer = SIZES[name], "benchmarks.overlay:Real"
    with ExitStack() as stack:
        peers = [stack.enter_context(start_pyrender(settings, peer, size, vector_width=width)) for width in widths]
        sides = [Own(size), DropIn(size), *peers]
        pictures = [side.picture(3) for side in sides]  # this also leaves compiling behind
        times = take_turns([side.time for side in sides], range(settings.frames))
    if settings.pictures:
        Image.fromarray(np.hstack([color for color, _ in pictures[:3]])).save(settings.pictures / f"{name}.png")

    goals = (name, OWN_TARGET, OWN_PSNR), (f"{name} drop-in", DROP_IN_TARGET, DROP_IN_PSNR)
    for (label, target, least_psnr), ours, (color, depth) in zip(goals, times, pictures, strict=False):
        if not peers:
            report.row(label, f"{ours * 1e3:.2f}")
            continue
        theirs, (their_color, their_depth) = min(times[2:]), pictures[2]
        ratio, agreement = theirs / ours, psnr(color, their_color)
        apart = np.median(abs(depth - their_depth)[their_depth > 0])
        verdicts = report.at_least(target, ratio, "x"), report.at_least(least_psnr, agreement, " dB")
        cells = f"{ours * 1e3:.2f}", f"{theirs * 1e3:.2f}", f"{ratio:.1f}x", f"{agreement:.1f}", f"{apart:.0e}"
        report.row(label, *cells, *verdicts)
