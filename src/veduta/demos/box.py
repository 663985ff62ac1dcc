"""A lit box in eight frames: faces, their normals, and Lambert's cosine law."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import veduta as vd

SIZE, FRAMES = (256, 256), 8
CAMERA = vd.Camera.look_at((2.2, 1.8, 3.0), (0, 0, 0), fov=45, near=0.1, far=100)
TO_LIGHT = np.array((0.4, 0.8, 1.0))

# The bits of a vertex's number say which end of X, Y and Z it is at: 4 is +X, 2 is +Y and 1 is +Z.
VERTICES = np.array([(x, y, z) for x in (-1.0, 1.0) for y in (-0.6, 0.6) for z in (-0.4, 0.4)])
SIDES = [  # four corners, counter-clockwise from outside, and a colour
    ((4, 6, 7, 5), (230, 80, 70)),  # +X
    ((0, 1, 3, 2), (80, 200, 120)),  # -X
    ((2, 3, 7, 6), (240, 200, 80)),  # +Y
    ((0, 4, 5, 1), (160, 100, 220)),  # -Y
    ((1, 5, 7, 3), (80, 140, 240)),  # +Z
    ((0, 2, 6, 4), (90, 210, 220)),  # -Z
]
FACES = np.array([face for (a, b, c, d), _ in SIDES for face in ((a, b, c), (a, c, d))])
FACE_COLORS = np.repeat([color for _, color in SIDES], 2, axis=0)


def face_normals() -> NDArray[np.float64]:
    """With counter-clockwise corners A, B and C, (B - A) x (C - A) points out of the box."""
    a, b, c = VERTICES[FACES.T]
    normals = np.cross(b - a, c - a)
    return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))


def make_scene() -> vd.Scene:
    """colour = base * (0.2 + 0.8 * max(0, n · l)), where l points to the light."""
    scene = vd.Scene(background="black", ambient=0.2, linear_light=False)
    scene.add(vd.DirectionalLight(direction=-TO_LIGHT, intensity=0.8))
    # With a crease at every edge, each face is lit by its own normal, as `face_normals` computes it.
    scene.add(vd.Mesh(VERTICES, FACES, face_colors=FACE_COLORS, crease_angle=0), material=vd.Lambert(), name="box")
    return scene


def make_movie() -> vd.Movie:
    """Frame k turns the model by 45k degrees about Y. The camera and the light stay put."""
    return vd.turntable(make_scene(), CAMERA, frames=FRAMES, size=SIZE, samples=1)


def save(path: str) -> None:
    """A folder gets the frames, a page, a sheet and two notes. A file gets a video or the sheet, as its suffix says."""
    movie, folder = make_movie(), Path(path)
    movie.save(path)
    if folder.is_dir():
        normals = [f"f{number}={x:g},{y:g},{z:g}\n" for number, (x, y, z) in enumerate(face_normals() + 0.0, start=1)]
        (folder / "normals.txt").write_text("".join(normals))
        width, height = SIZE[0] // 2, SIZE[1] // 2
        (folder / "sheet.txt").write_text(f"cells={FRAMES}\ncell={width}x{height}\nsheet={4 * width}x{2 * height}\n")


def viewer(**options: Any) -> vd.Viewer:
    scene = make_scene()
    window = vd.Viewer(scene, CAMERA, title="Box", size=SIZE, samples=1, **options)

    def show_frame(frame: int) -> None:
        scene.find("box").rotation = vd.axis_angle((0, 1, 0), frame * 360 / FRAMES)

    window.slider("Frame", 0, FRAMES - 1, 0, show_frame, step=1)
    return window
