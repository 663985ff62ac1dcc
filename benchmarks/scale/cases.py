"""Each case builds a scene of some size, and returns the step that is timed."""

from collections.abc import Callable
from functools import partial
from itertools import count
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import veduta as vd
from benchmarks.readers import terrain
from benchmarks.settings import assets
from veduta.engines.outputs import OUTPUTS

Step = Callable[[], object]
Draw = Callable[..., vd.Frame]  # `render`, with an engine and a size
_CAMERA = vd.Camera.look_at((0.3, 0.4, 1.4), (0, 0, 0))


class Case(NamedTuple):
    build: Callable[[Draw, int], Step]
    size: int  # the larger one
    unit: str
    with_rays: bool = True


def _random(*shape: int) -> Any:
    return np.random.default_rng(0).random(shape, np.float32) - 0.5


def _sunlit() -> vd.Scene:
    """One hard light, since the studio's soft shadows would take up nearly all of the ray engine's time."""
    scene = vd.Scene(background="white", ambient=0.2)
    scene.add(vd.DirectionalLight((-0.4, -0.8, -1)))
    return scene


def _crowd(size: int, thing: Callable[[], Any], material: Callable[[], Any] = lambda: None) -> vd.Scene:
    scene = _sunlit()
    for position in _random(size, 3).tolist():
        scene.add(thing(), position=position, scale=0.3 / size ** (1 / 3), material=material())
    return scene


def _boxes(draw: Draw, size: int, moving: slice) -> Step:
    box = vd.box()
    scene, frames = _crowd(size, lambda: box), count()
    nodes, positions = scene.children[1:][moving], _random(size, 3)[moving]

    def step() -> vd.Frame:
        for node, position in zip(nodes, (positions + 0.001 * next(frames)).tolist(), strict=True):
            node.position = position
        return draw(scene, _CAMERA)

    return step


def _meshes(draw: Draw, size: int) -> Step:
    ball = vd.sphere(0.5, segments=8)
    return partial(draw, _crowd(size, lambda: vd.Mesh(ball.vertices, ball.faces)), _CAMERA)


def _materials(draw: Draw, size: int) -> Step:
    ball, colors = vd.sphere(0.5, segments=16), iter((_random(size, 3) + 0.5).tolist())
    return partial(draw, _crowd(size, lambda: ball, lambda: vd.PBR(next(colors))), _CAMERA)


def _lights(draw: Draw, size: int) -> Step:
    scene = vd.Scene()
    scene.add(vd.torus(), scale=0.4, material=vd.PBR("tomato"))
    for position in (_random(size, 3) + np.array((0, 1, 1))).tolist():
        scene.add(vd.PointLight(intensity=1 / size), position=position)
    return partial(draw, scene, _CAMERA)


def _alone(draw: Draw, geometry: Any) -> Step:
    scene = _sunlit()
    scene.add(geometry)
    return partial(draw, scene, _CAMERA)


def _scan(draw: Draw, size: int) -> Step:
    vertices, faces = terrain(size)
    return _alone(draw, vd.Mesh(vertices * np.float32((1, 1, 0.2)), faces))


def _points(draw: Draw, size: int) -> Step:
    return _alone(draw, vd.Points(_random(size, 3), colors=(_random(size, 3) + 0.5)[::-1]))


def _lines(draw: Draw, size: int) -> Step:
    """Strokes about ten pixels long."""
    ends = _random(size, 1, 3) + 0.02 * _random(size, 2, 3)[::-1]
    return _alone(draw, vd.Lines(ends.reshape(-1, 3), np.arange(2 * size).reshape(-1, 2)))


def _slivers(draw: Draw, size: int) -> Step:
    """A rod that lies across the picture, and askew in its own coordinates. Its triangles run its whole length."""
    scene = _sunlit()
    rod = vd.cylinder(0.15, 1.4, segments=size // 4)
    scene.add(vd.Mesh(vd.transform.apply(vd.transform.rotate(vd.axis_angle((1, 0, 2), 50)), rod.vertices), rod.faces))
    return partial(draw, scene, _CAMERA)


def _panes(draw: Draw, size: int, material: Any) -> Step:
    scene, pane = _sunlit(), vd.Mesh(*terrain(2))
    for depth in np.linspace(-0.2, 0.2, size).tolist():
        scene.add(pane, position=(0.25, 0.25, depth), scale=(1.5, 1.5, 0), material=material)
    return partial(draw, scene, _CAMERA)


def _walkers(draw: Draw, size: int) -> Step:
    scene, walker, frames = _sunlit(), vd.load(assets() / "gltf/CesiumMan/CesiumMan.glb"), count()
    for position in _random(size, 3).tolist():
        scene.add(walker, position=position, scale=0.3 / size ** (1 / 3))

    def step() -> vd.Frame:
        scene.animate(next(frames) / 30 % 2)
        return draw(scene, _CAMERA)

    return step


def _pixels(draw: Draw, size: int, outputs: Any = "color") -> Callable[[], vd.Frame]:
    """A 16:9 frame."""
    ring, rows = vd.torus(), isqrt(size // 144) * 9
    scene = _crowd(30, lambda: ring, lambda: vd.PBR("tomato"))
    return partial(draw, scene, _CAMERA, size=(rows * 16 // 9, rows), outputs=outputs)


def _thumbnails(draw: Draw, size: int, is_new: bool) -> Step:
    box = vd.box()
    scene = _crowd(1, lambda: box)

    def step() -> None:
        for x in np.linspace(-1, 1, size).tolist():
            shown = _crowd(1, lambda: vd.Mesh(box.vertices, box.faces), vd.Phong) if is_new else scene
            draw(shown, vd.Camera.look_at((x, 1, 2), (0, 0, 0)), size=(64, 64))

    return step


def _picture_file(draw: Draw, size: int, format: str) -> Step:
    return partial(_pixels(draw, size, ("color", "radiance") if format == "exr" else "color")().encode, format)


def _video_file(draw: Draw, size: int, format: str) -> Step:
    pixels = _pixels(draw, 640 * 360)().color

    def step() -> None:
        with TemporaryDirectory() as folder, vd.VideoWriter(Path(folder, f"video.{format}")) as video:
            for shift in range(size):
                video.write(np.roll(pixels, 4 * shift, axis=1))

    return step


_4K = 3840 * 2160
CASES = {
    "nodes-one-moving": Case(partial(_boxes, moving=slice(1)), 10_000, "nodes"),
    "nodes-all-moving": Case(partial(_boxes, moving=slice(None)), 10_000, "nodes"),
    "instances": Case(partial(_boxes, moving=slice(0)), 100_000, "nodes"),
    "instances-one-moving": Case(partial(_boxes, moving=slice(1)), 100_000, "nodes"),
    "meshes": Case(_meshes, 5_000, "meshes"),
    "materials": Case(_materials, 1_000, "materials"),
    "lights": Case(_lights, 64, "lights"),
    "scan": Case(_scan, 10_000_000, "triangles"),
    "points": Case(_points, 10_000_000, "points", with_rays=False),
    "lines": Case(_lines, 1_000_000, "segments", with_rays=False),
    "slivers": Case(_slivers, 16_000, "triangles"),
    "blended": Case(partial(_panes, material=vd.Phong("skyblue", opacity=0.05)), 50, "layers"),
    "glass": Case(partial(_panes, material=vd.PBR(transmission=1, roughness=0)), 50, "layers"),
    "skins": Case(_walkers, 50, "figures"),
    "4k": Case(_pixels, _4K, "pixels", with_rays=False),
    "8k": Case(_pixels, 4 * _4K, "pixels", with_rays=False),
    "outputs": Case(partial(_pixels, outputs=tuple(OUTPUTS)), _4K, "pixels"),
    "thumbnails": Case(partial(_thumbnails, is_new=False), 1_000, "frames"),
    "new-scenes": Case(partial(_thumbnails, is_new=True), 500, "frames"),
    **{
        f"write-{format}": Case(partial(_picture_file, format=format), _4K, "pixels", with_rays=False)
        for format in ("png", "jpeg", "webp", "tiff", "exr", "npy", "npz")
    },
    **{
        f"film-{format}": Case(partial(_video_file, format=format), 20, "frames", with_rays=False)
        for format in ("gif", "webp", "mp4")
    },
}
