import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import veduta as vd
from veduta.demos import fly


def test_a_wooden_cube_stands_where_it_should(picture):
    pixels = picture("fly")
    assert pixels.shape == (600, 800, 3)
    assert pixels[0, 0] == pytest.approx((51, 76.5, 76.5), abs=0.5)
    turn = Rotation.from_rotvec(np.array((-0.5, 1, 0)) / np.sqrt(1.25) * 57, degrees=True)
    x, y, z = turn.apply(list(product((-0.5, 0.5), repeat=3))).T
    corners = (400, 300) + 300 * np.column_stack((x, -y)) / ((3 - z) * np.tan(np.radians(22.5)))[:, None]
    covered = np.argwhere((pixels != pixels[0, 0]).any(axis=2))[:, ::-1] + 0.5
    assert covered.min(axis=0) == pytest.approx(corners.min(axis=0), abs=1.5)
    assert covered.max(axis=0) == pytest.approx(corners.max(axis=0), abs=1.5)
    grain = pixels[250:350, 350:450]
    assert (np.diff(grain, axis=2) < 0).all()  # brown
    assert grain[..., 0].std() > 8


def test_the_wood_repeats_without_a_seam_and_blurs_far_away():
    wood = fly.wood()
    assert abs(wood[:, 0] - wood[:, -1]).mean() < 2 * abs(np.diff(wood, axis=1)).mean()
    assert np.array_equal(wood[0], wood[-1])
    far = vd.render(fly.make_scene(), fly.CAMERA, size=(8, 6), samples=1).color[2:4, 3:5, :3]
    assert abs(far - 255 * wood.mean(axis=(0, 1))).max() < 10


def test_slerp_passes_through_gimbal_lock(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(Path(__file__).parents[2] / "examples" / "slerp_through_gimbal_lock.py")
    pitches = [float(line.strip("[ ").split()[0]) for line in capsys.readouterr().out.splitlines()[1:]]
    assert pitches == [45, 60, 75, 90, 75, 60, 45]
