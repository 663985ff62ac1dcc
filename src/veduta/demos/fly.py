"""A first-person camera, and a textured cube to fly round.

The camera is a position and two angles. It looks along (sin yaw cos pitch, sin pitch, -cos yaw cos pitch), and its
right and up follow by cross products. `FlyController`, in viewer/controllers.py, turns the mouse and keys into those.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import veduta as vd

SIZE = (800, 600)
CAMERA = vd.Camera.look_at((0, 0, 3), (0, 0, 0), fov=45, near=0.1, far=100)
REPEATS = 2  # of the texture, along each edge


def wood(side: int = 512, planks: int = 2) -> NDArray[np.float64]:
    """Pixels that tile: each wave fits a whole number of times, and the other seam hides between two planks."""
    u, v = np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2)
    plank, across = np.divmod(v * planks, 1)
    along = 2 * np.pi * u + 2.4 * plank
    bend = 0.035 * np.sin(along + 4 * across) + 0.01 * np.sin(2 * along - 9 * across)
    rings = (7 * (across + bend) % 1) ** 3  # wood darkens through a year, and then starts pale again
    fibres = np.random.default_rng(0).random((side, 1))
    darkness = (0.65 * rings + 0.2 * fibres + 0.15 * (plank % 2))[..., None]
    pale, dark = np.array((0.82, 0.61, 0.37)), np.array((0.45, 0.26, 0.12))
    is_gap = abs(across - 0.5) > 0.488
    return np.asarray(np.where(is_gap[..., None], 0.5 * dark, pale + (dark - pale) * darkness))


def make_scene() -> vd.Scene:
    # "trilinear" blends neighbouring texels up close, and smaller copies of the picture (mipmaps) far away.
    texture = vd.Texture(wood(), wrap="repeat", filter="trilinear")
    cube = vd.box(1, material=vd.Unlit(texture=texture))
    cube.uv = np.asarray(cube.uv) * REPEATS

    scene = vd.Scene(background=(0.2, 0.3, 0.3), linear_light=False)
    scene.add(cube, rotation=vd.axis_angle((-0.5, 1, 0), 57), name="cube")
    return scene


def save(path: str) -> None:
    vd.render(make_scene(), CAMERA, size=SIZE).save(path)


def viewer(**options: Any) -> vd.Viewer:
    window = vd.Viewer(make_scene(), CAMERA, title="Fly", controls="fly", speed=1, size=SIZE, **options)
    window.text("Zoom", "the wheel")
    window.text("Quit", "Esc, once the mouse is free")
    window.on_key("Escape", window.close)
    return window
