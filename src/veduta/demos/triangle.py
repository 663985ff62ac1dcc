"""Model, view, projection: three matrices take a triangle to the screen."""

from math import radians, tan
from typing import Any

import veduta as vd

SIZE = (700, 700)
CORNERS = [(2, 0, -2), (0, 2, -2), (-2, 0, -2)]
EYE = (0, 0, 5)
FOV, NEAR, FAR = 45, 0.1, 50
Z_AXIS = (0, 0, 1)

Axis = tuple[float, float, float]


def make_scene(degrees: float = 0, axis: Axis = Z_AXIS) -> vd.Scene:
    """The model matrix belongs to the node: here, a turn about an axis through the origin."""
    scene = vd.Scene(background="black", linear_light=False)
    triangle = vd.Mesh(CORNERS, [(0, 1, 2)], material=vd.Unlit("white", wireframe=True))
    scene.add(triangle, rotation=vd.axis_angle(axis, degrees), name="triangle")
    return scene


def make_camera() -> vd.Camera:
    """The other two matrices, step by step. `Camera.look_at` makes the same ones in a single call."""
    # The view matrix moves the world so that the eye is at the origin. It already looks along -Z.
    view = vd.transform.translate([-part for part in EYE])

    # The projection squeezes the frustum into a box, and then maps that box onto the cube from -1 to 1.
    top = NEAR * tan(radians(FOV / 2))
    right = top * SIZE[0] / SIZE[1]
    projection = vd.transform.orthographic(-right, right, -top, top, NEAR, FAR) @ vd.transform.squeeze(NEAR, FAR)
    return vd.Camera.from_matrices(view, projection)


def explain(degrees: float = 0, axis: Axis = Z_AXIS) -> vd.Explanation:
    """Where the corners are after each matrix."""
    return vd.explain(make_scene(degrees, axis), make_camera(), SIZE)


def save(path: str, degrees: float = 0, axis: Axis = Z_AXIS) -> None:
    vd.render(make_scene(degrees, axis), make_camera(), size=SIZE).save(path)


def viewer(degrees: float = 0, axis: Axis = Z_AXIS, **options: Any) -> vd.Viewer:
    scene = make_scene(degrees, axis)
    window = vd.Viewer(scene, make_camera(), title="Triangle", controls=None, size=SIZE, **options)
    window.text("Keys", "A and D turn, Esc quits")
    angle = window.text("Degrees", degrees)

    def turn(step: float) -> None:
        angle.value += step
        scene.find("triangle").rotation = vd.axis_angle(axis, angle.value)

    window.on_key("a", lambda: turn(+10))
    window.on_key("d", lambda: turn(-10))
    window.on_key("Escape", window.close)
    return window
