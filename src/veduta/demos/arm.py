"""Nested spaces, colour and culling: a jointed arm, and a cube that is drawn by shaders of our own."""

from itertools import combinations
from typing import Any

import numpy as np

import veduta as vd
from veduta.shaders import Vec3, transform

SIZE = (480, 640)
CAMERA = vd.Camera.look_at((0, 0, 0), (0, 0, -1), fov=60)
Y_AXIS, Z_AXIS = (0, 1, 0), (0, 0, 1)
DEGREES_A_SECOND = 90

# A unit cube: its front face clockwise from the bottom left, and then the corner opposite each of those.
FRONT = np.array([(-0.5, -0.5, 0.5), (-0.5, 0.5, 0.5), (0.5, 0.5, 0.5), (0.5, -0.5, 0.5)])
CORNERS = np.concatenate([FRONT, -FRONT])
RGBA = np.array([(1, 0, 0, 1), (1, 1, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)] * 2)  # red, yellow, blue, white
SIDES = [(0, 3, 2, 1), (4, 5, 6, 7), (3, 5, 4, 2), (0, 1, 7, 6), (1, 2, 4, 7), (0, 6, 5, 3)]  # counter-clockwise
FACES = [face for a, b, c, d in SIDES for face in ((a, b, c), (a, c, d))]
EDGES = [(a, b) for a, b in combinations(range(8), 2) if np.linalg.norm(CORNERS[a] - CORNERS[b]) == 1]


def add_arm(scene: vd.Scene, shoulder_degrees: float, elbow_degrees: float) -> None:
    """Each joint is an empty node. Its cube is a child beside the next joint, so the cube's scale stops there."""
    wire_cube = vd.Lines(CORNERS + np.array((0.5, 0, 0)), EDGES)  # from x = 0 to 1, so that it pivots at one end
    shoulder = scene.add(position=(0, 0, -5.5), rotation=vd.axis_angle(Z_AXIS, shoulder_degrees), name="shoulder")
    shoulder.add(wire_cube, material=vd.Unlit("red"), scale=(1.5, 0.6, 0.6), name="upper arm")
    elbow = shoulder.add(position=(1.5, 0, 0), rotation=vd.axis_angle(Z_AXIS, elbow_degrees), name="elbow")
    elbow.add(wire_cube, material=vd.Unlit("white"), scale=(1, 0.4, 0.4), name="forearm")


def vertex_shader(vertex: Any, uniforms: Any) -> None:
    """Runs for each corner. A uniform is the same for all of them; an attribute is the corner's own."""
    vertex.position = transform(uniforms.spin, vertex.position)
    vertex.tint = vertex.corner_rgb
    vertex.cover = vertex.corner_alpha


def fragment_shader(fragment: Any, uniforms: Any) -> Any:
    """Runs for each pixel. A varying arrives blended between the corners, or from the last one if shading is flat."""
    fragment.alpha = fragment.cover
    return fragment.tint


def make_shader() -> vd.Shader:
    return vd.Shader(
        fragment_shader,
        vertex_shader,
        uniforms={"spin": np.eye(4)},
        attributes={"corner_rgb": Vec3, "corner_alpha": float},
        varyings={"tint": Vec3, "cover": float},
        cull="back",
    )


def make_scene(shader: vd.Shader, shoulder: float = 0, elbow: float = 0) -> vd.Scene:
    scene = vd.Scene(background=(0, 255, 0), linear_light=False)
    add_arm(scene, shoulder, elbow)
    cube = vd.Mesh(CORNERS, FACES, attributes={"corner_rgb": RGBA[:, :3], "corner_alpha": RGBA[:, 3]})
    scene.add(cube, material=shader, position=(0, -2, -5.5), name="cube")
    return scene


def save(path: str, shoulder: float = 0, elbow: float = 0) -> None:
    vd.render(make_scene(make_shader(), shoulder, elbow), CAMERA, size=SIZE).save(path)


def viewer(shoulder: float = 0, elbow: float = 0, **options: Any) -> vd.Viewer:
    shader = make_shader()
    scene = make_scene(shader, shoulder, elbow)
    window = vd.Viewer(scene, CAMERA, title="Arm", controls=None, size=SIZE, **options)
    cube_degrees = 0.0

    def bend(joint: str, degrees: float) -> None:
        scene.find(joint).rotation = vd.axis_angle(Z_AXIS, degrees)

    def spin(seconds: float) -> None:
        nonlocal cube_degrees
        cube_degrees += DEGREES_A_SECOND * seconds
        shader.uniforms["spin"] = vd.transform.rotate(vd.axis_angle(Y_AXIS, cube_degrees))

    stop_spinning = window.on_frame(spin)

    def rotate_or_stop() -> None:
        nonlocal stop_spinning
        if button.label == "Stop":
            stop_spinning()
            button.label = "Rotate"
        else:
            stop_spinning = window.on_frame(spin)
            button.label = "Stop"

    def menu(label: str, field: str, choices: list[str]) -> None:
        window.choice(label, choices, getattr(shader, field), lambda choice: setattr(shader, field, choice))

    window.slider("Shoulder", -180, 180, shoulder, lambda degrees: bend("shoulder", degrees), step=1)
    window.slider("Elbow", -180, 180, elbow, lambda degrees: bend("elbow", degrees), step=1)
    button = window.button("Stop", rotate_or_stop)
    menu("Colour", "shading", ["smooth", "flat"])
    menu("Cull", "cull", ["back", "front", "both", "none"])
    menu("Front", "front", ["ccw", "cw"])
    return window
