import numpy as np
import pytest

import veduta as vd
from veduta.demos import triangle

RIGHT, TOP, LEFT, BOTTOM = (591.4, 350), (350, 108.6), (108.6, 350), (350, 591.4)


def rodrigues_corners(axis, degrees):
    k, angle, v = axis / np.linalg.norm(axis), np.radians(degrees), np.array([(2, 0, -2), (0, 2, -2), (-2, 0, -2)])
    x, y, z = (v * np.cos(angle) + np.cross(k, v) * np.sin(angle) + np.outer(v @ k, k) * (1 - np.cos(angle))).T
    return 350 + 350 * np.column_stack((x, -y)) / ((5 - z) * np.tan(np.radians(22.5)))[:, None]


@pytest.mark.parametrize(
    ("options", "corners"),
    [
        ("", [RIGHT, TOP, LEFT]),
        ("-r 90", [TOP, LEFT, BOTTOM]),
        ("-r -25 --axis 2 -4 6", rodrigues_corners(np.array((2, -4, 6)), -25)),
    ],
)
def test_the_picture_is_three_white_edges(picture, options, corners):
    pixels = picture(f"triangle {options}")
    assert pixels.shape == (700, 700, 3)
    assert (pixels == pixels[..., :1]).all()
    lit, starts = np.argwhere(pixels[..., 0])[:, ::-1] + 0.5, np.array(corners)
    edges = np.roll(starts, -1, axis=0) - starts
    along = np.clip(((lit[:, None] - starts) * edges).sum(axis=2) / (edges**2).sum(axis=1), 0, 1)
    assert np.linalg.norm(starts + along[..., None] * edges - lit[:, None], axis=2).min(axis=1).max() < 1.3
    assert pixels[..., 0].sum() / 255 == pytest.approx(np.linalg.norm(edges, axis=1).sum(), rel=0.25)
    for point in (starts + np.linspace(0, 1, 50)[:, None, None] * edges).reshape(-1, 2):
        assert np.linalg.norm(lit - point, axis=1).min() < 1.3


def test_the_corners_are_where_they_should_be():
    assert triangle.explain(0).pixels == pytest.approx(np.array([RIGHT, TOP, LEFT]), abs=0.05)
    assert triangle.explain(90).pixels == pytest.approx(np.array([TOP, LEFT, BOTTOM]), abs=0.05)


def test_the_squeeze_agrees_with_the_closed_form():
    closed = vd.Camera.look_at((0, 0, 5), (0, 0, 0), fov=45, near=0.1, far=50)
    assert np.allclose(triangle.make_camera().matrices((700, 700)), closed.matrices((700, 700)))


def test_explain_prints_the_steps(demo):
    assert "591.42" in demo("triangle --explain").stdout


def test_a_zero_axis_is_an_error(demo):
    result = demo("triangle --axis 0 0 0 -o out.png")
    assert result.exit_code == 1
    assert "axis must be a direction" in result.stderr
