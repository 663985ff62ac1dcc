"""From the scene and the page's settings to an encoded picture."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import simplejpeg

import veduta as vd
from veduta.engines.patterns import POSITIONS
from veduta.engines.settings import PATH_OPTIONS
from veduta.errors import collect_warnings
from veduta.viewer.navigation import Size
from veduta.viewer.quality import Quality
from veduta.viewer.styling import Restyler, ink_for

if TYPE_CHECKING:
    from veduta.engines.path.exposing import Progress

DISPLAYS = {"color": "color", "depth": "depth", "normals": "normal", "ids": "object_id", "wireframe": "color"}
"""The output behind each way of showing the scene."""

Watch = Callable[[int, Callable[[], "Picture"]], bool]
"""Is given the samples so far, and a function that makes their picture."""

_PATH_SAMPLES, _SAVED_PATH_SAMPLES = 1024, 64
_JPEG_QUALITY = 88
_MOST_PIXELS = 3840 * 2160
_LONGEST_SIDE = 8192


class Picture(NamedTuple):
    data: bytes
    samples: int
    seconds: float
    warnings: list[str]


class Hit(NamedTuple):
    node: vd.Node
    face: int
    position: list[float]


class Painter:
    """Draws one scene as the page asks for it."""

    def __init__(self, scene: vd.Scene, size: Size | None) -> None:
        self._scene = scene
        self._restyler, self._numberer = Restyler(scene), Restyler(scene, numbered=True)
        self._size = size
        self._window: Size = (800, 600)
        self._backdrop = "#ffffff"  # the page's colour, since a JPEG cannot be transparent
        self.display = "color"
        self.cull = False

    def fit(self, width: float, height: float, backdrop: str) -> bool:
        """Follow a window of this many device pixels, within reason. Tells whether anything is new."""
        shrink = min(1.0, (_MOST_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
        before = self._window, self._backdrop
        self._window, self._backdrop = _scaled((width, height), shrink), backdrop
        return before != (self._window, self._backdrop)

    def fixed_size(self, camera: vd.Camera) -> Size | None:
        return self._size or camera.size

    def size(self, camera: vd.Camera) -> Size:
        return self.fixed_size(camera) or self._window

    def paint(
        self, camera: vd.Camera, options: dict[str, Any], quality: Quality, *, moving: bool, watch: Watch | None = None
    ) -> Picture:
        """A JPEG while moving, and else a PNG. With `watch`, the path engine goes on until that returns True."""
        start, output = perf_counter(), DISPLAYS[self.display]
        size = self.fixed_size(camera) or _scaled(self._window, quality.scale)
        ink = ink_for(self._scene.background or self._backdrop) if self.display == "wireframe" else None
        scene = self._restyler.styled(cull=self.cull, ink=ink)
        options = _with_samples(options, quality, moving, watch is not None)
        samples = options["samples"] if output == "color" else 1

        def picture(frame: vd.Frame) -> Picture:
            data = self._jpeg(frame, output) if moving else frame.encode("png", output, preview=output != "color")
            return Picture(data, samples, perf_counter() - start, warnings)

        def on_progress(progress: "Progress") -> bool:
            nonlocal samples
            samples = progress.samples
            return watch is not None and watch(samples, lambda: picture(progress.frame()))

        with collect_warnings() as warnings:
            return picture(vd.render(scene, camera, size=size, outputs=output, on_progress=on_progress, **options))

    def pick(self, camera: vd.Camera, x: float, y: float) -> Hit | None:
        """The node, face and position that are seen at these shares of the picture's width and height."""
        size = self.size(camera)
        narrow = _one_pixel_of(camera.resolve(self._scene, size), size, x, y)
        scene = self._numberer.styled(cull=self.cull)
        with collect_warnings():
            frame = vd.render(scene, narrow, size=(1, 1), outputs=("object_id", "face_id", "position"))
        if not (number := int(frame.object_id[0, 0])):
            return None
        return Hit(scene.flatten().layout.nodes[number - 1], int(frame.face_id[0, 0]), frame.position[0, 0].tolist())

    def _jpeg(self, frame: vd.Frame, output: str) -> bytes:
        pixels = frame.rgb(self._backdrop) if output == "color" else frame.preview(output)
        return bytes(simplejpeg.encode_jpeg(pixels, _JPEG_QUALITY, colorsubsampling="420", fastdct=True))


def _one_pixel_of(camera: vd.Camera, size: Size, x: float, y: float) -> vd.Camera:
    """A camera whose whole picture is one pixel of this one's, at these shares of its width and height."""
    width, height = size
    if lens := camera.distortion:  # which no matrix can hold
        intrinsics, camera_from_world = camera.to_opencv(size, pixel_center=0.5)
        intrinsics[:2, 2] -= x * width - 0.5, y * height - 0.5
        kept: dict[str, Any] = {
            "distortion": lens.coefficients,
            "fisheye": lens.fisheye,
            "near": camera.near,
            "far": camera.far,
        }
        return vd.Camera.from_opencv(intrinsics, camera_from_world, size=(1, 1), pixel_center=0.5, **kept)
    view, projection = camera.matrices(size)
    pixel_from_clip = np.diag([float(width), height, 1, 1])
    pixel_from_clip[:2, 3] = width * (1 - 2 * x), height * (2 * y - 1)
    return vd.Camera.from_matrices(view, pixel_from_clip @ projection)


def _with_samples(options: dict[str, Any], quality: Quality, moving: bool, is_watched: bool) -> dict[str, Any]:
    """The options give the most samples that it takes. The page may have switched to an engine that they misfit."""
    asked, is_path = options.get("samples"), options.get("engine") == "path"
    if not is_path:
        options = {name: value for name, value in options.items() if name not in PATH_OPTIONS}
        samples = asked if asked in POSITIONS else quality.samples
        return options | {"samples": min(samples, quality.samples) if moving else samples}
    if moving:
        return options | {"samples": 1, "denoise": False}
    return options | {"samples": asked or (_PATH_SAMPLES if is_watched else _SAVED_PATH_SAMPLES)}


def _scaled(size: tuple[float, float], factor: float) -> Size:
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)
