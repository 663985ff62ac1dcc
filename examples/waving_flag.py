"""A waving flag: a vertex shader moves the cloth, a uniform carries the time, and Phong lights the result."""

import numpy as np

import veduta as vd
from veduta.shaders import Vec3, sin

COLUMNS, ROWS = 61, 41
u, v = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 1, COLUMNS), np.linspace(0, 1, ROWS)))
corner = np.arange(COLUMNS * ROWS).reshape(ROWS, COLUMNS)[:-1, :-1].reshape(-1, 1, 1)
cloth = vd.Mesh(
    np.column_stack([1.5 * u, 1 - v, 0 * u]),
    (corner + np.array([[0, COLUMNS, 1], [1, COLUMNS, COLUMNS + 1]])).reshape(-1, 3),
    uv=np.column_stack([u, v]),
    attributes={"freedom": np.sqrt(u)},  # the edge at the pole cannot move
)


def wave(vertex, uniforms):
    phase = 7 * vertex.position.x + 2 * vertex.position.y - 5 * uniforms.time
    vertex.position += Vec3(0, 0.02, 0.12) * vertex.freedom * sin(phase)


stripes = vd.Texture(np.array([[(200, 30, 45)], [(250, 250, 250)], [(30, 70, 140)]]), filter="nearest", wrap="clamp")
flag = vd.Shader(vertex=wave, uniforms={"time": 0.0}, attributes={"freedom": float}, texture=stripes)
scene = vd.Scene(background="skyblue")
scene.add(cloth, material=flag)
scene.add(vd.cylinder(0.02, 2), position=(0, 0.05, 0))

camera = vd.Camera.framing(scene)
for frame in range(4):
    flag.uniforms["time"] = frame * 0.3
    vd.render(scene, camera, size=(480, 480)).save(f"flag{frame}.png")
