"""Cameras, shapes and references for tests that draw."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import veduta as vd

QUAD_FACES = [(0, 1, 2), (0, 2, 3)]
QUAD_UV = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
FRONT = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), height=2)  # a `card` fills its square picture
ALL_OUTPUTS = (
    *("color", "radiance", "depth", "distance", "normal", "camera_normal"),
    *("position", "albedo", "uv", "barycentric", "object_id", "face_id"),
)


def pixel_camera(side, **options):
    """Sees the point (x, y, 1) at pixel coordinates (x, y), where the first pixel's centre is (0.5, 0.5)."""
    return vd.Camera.from_opencv(np.eye(3), size=(side, side), pixel_center=0.5, **options)


def at_pixels(points, depth=1.0):
    """The points that `pixel_camera` sees at these pixel coordinates and depths."""
    points = np.reshape(points, (-1, 2))
    return np.column_stack([points, np.ones(len(points))]) * np.reshape(depth, (-1, 1))


def soup(vertices, **options):
    return vd.Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3), **options)


def card(material=None, z=0.0, **options):
    """A square from -1 to 1 that faces +Z."""
    corners = [(-1, -1, z), (1, -1, z), (1, 1, z), (-1, 1, z)]
    return vd.Mesh(corners, QUAD_FACES, material=material, **{"uv": QUAD_UV, **options})


def scene_of(*things, **options):
    scene = vd.Scene(**options)
    for thing in things:
        scene.add(thing)
    return scene


def output(name, scene, camera=FRONT, size=(8, 8), **options):
    return getattr(vd.render(scene, camera, size=size, outputs=name, **options), name)


def centers(side):
    """The x and y of the pixels' centres, as `FRONT` sees them."""
    steps = (np.arange(side) + 0.5) / side * 2 - 1
    return np.meshgrid(steps, -steps)


def decoded(stored):
    """The sRGB curve."""
    stored = np.asarray(stored, float)
    return np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def busy_scene():
    """Textured, coplanar, blended and cut-out surfaces, with lines and points."""
    random = np.random.default_rng(3)
    scene = vd.Scene(background="navy")
    scene.add(vd.sphere(0.7, segments=24), material=vd.Phong(texture=random.random((37, 50, 3))))
    for color in ("red", "lime"):
        scene.add(card(vd.Lambert(color), z=-0.3))
    scene.add(soup(random.uniform(-1, 1, (90, 3)), colors=random.random((90, 4))), scale=(0.5, 1, 1))
    scene.add(card(vd.Lambert(texture=random.random((8, 8, 4)), alpha_mode="cutout"), z=0.5), position=(1, 0, 0))
    scene.add(vd.axes(1.5))
    scene.add(vd.Points(random.uniform(-1, 1, (40, 3)), size=3))
    return scene


def start_python(*arguments, stderr=subprocess.PIPE, **variables):
    """A new interpreter that imports what this one does, with some more environment variables."""
    paths = os.pathsep.join([str(Path(vd.__file__).parents[1]), str(Path(__file__).parents[1])])
    environment = {**os.environ, "PYTHONPATH": paths, **{name: str(value) for name, value in variables.items()}}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True)


def printed_by(process):
    """Wait for a process, which must succeed."""
    try:
        printed, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert process.returncode == 0, f"{printed[-300:]}\n{errors}"
    return printed.strip()
