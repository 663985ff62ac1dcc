from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from veduta.demos import box

AXES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
COLORS = np.array([(230, 80, 70), (80, 200, 120), (240, 200, 80), (160, 100, 220), (80, 140, 240), (90, 210, 220)])
EYE, HALF = np.array((2.2, 1.8, 3.0)), np.array((1.0, 0.6, 0.4))
NAMES = [f"frame0{k}.png" for k in range(8)]


@pytest.fixture
def frames(demo):
    assert demo("box -o out").exit_code == 0
    return np.array([Image.open(f"out/{name}") for name in NAMES]).astype(int)


def expected_frame(k):
    """Each pixel's ray against the box's three slabs."""
    cos, sin = np.cos(np.radians(45 * k)), np.sin(np.radians(45 * k))
    turn = np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
    back, right = EYE / np.linalg.norm(EYE), np.array((3.0, 0, -2.2)) / np.hypot(3.0, 2.2)
    slopes = ((np.arange(256) + 0.5) / 128 - 1)[:, None] * np.tan(np.radians(22.5))
    rays = (slopes * right - slopes[:, None] * np.cross(back, right) - back) @ turn
    enter, leave = ((side * np.sign(rays) * HALF - EYE @ turn) / rays for side in (-1, 1))
    axis = enter.argmax(axis=2)
    side = 2 * axis + (np.take_along_axis(rays, axis[..., None], 2)[..., 0] > 0)
    light = np.array((0.4, 0.8, 1.0)) / np.sqrt(1.8)
    lit = COLORS * (0.2 + 0.8 * np.maximum(0, AXES @ turn.T @ light))[:, None]
    return lit[side] * (enter.max(axis=2) < leave.min(axis=2))[..., None]


def test_frame_zero_has_its_three_colours(frames):
    shown = np.unique(frames[0].reshape(-1, 4), axis=0)
    wanted = [(0, 0, 0, 255), (64, 111, 191, 255), (101, 35, 31, 255), (162, 135, 54, 255)]
    assert shown == pytest.approx(np.array(wanted), abs=1)


def test_every_frame_matches_the_formula(frames):
    assert frames.shape == (8, 256, 256, 4)
    for k, frame in enumerate(frames):
        wrong = abs(frame[..., :3] - expected_frame(k)).max(axis=2) > 1
        assert wrong.sum() <= 4  # centres that lie on an edge


def test_the_sheet_takes_every_second_pixel(frames):
    sheet = np.array(Image.open("out/spin.png"))
    assert sheet.shape == (256, 512, 4)
    for k, frame in enumerate(frames):
        assert np.array_equal(sheet[k // 4 * 128 :, k % 4 * 128 :][:128, :128], frame[::2, ::2])


@pytest.mark.usefixtures("frames")
def test_the_page_and_the_notes():
    assert all(f'src="{name}"' in Path("out/index.html").read_text() for name in NAMES)
    assert Path("out/sheet.txt").read_text() == "cells=8\ncell=128x128\nsheet=512x256\n"
    normals = [f"f{number}={x},{y},{z}" for number, (x, y, z) in enumerate(AXES.repeat(2, axis=0), start=1)]
    assert Path("out/normals.txt").read_text().splitlines() == normals


def test_the_faces_wind_counter_clockwise_from_outside():
    assert (box.VERTICES.shape, box.FACES.shape) == ((8, 3), (12, 3))
    assert (np.linalg.det(box.VERTICES[box.FACES]) > 0).all()


def test_a_picture_is_the_sheet(picture):
    assert picture("box").shape == (256, 512, 3)
