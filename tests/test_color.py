import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import veduta as vd
from veduta import SceneError
from veduta.color import Color, as_color, as_colors, linear, to_linear, to_srgb


@pytest.mark.parametrize(
    "value",
    [
        "tomato",
        "Tomato",
        "#ff6347",
        (255, 99, 71),
        [255, 99, 71, 255],
        np.uint8([255, 99, 71]),
        (1, 99 / 255, 71 / 255),
    ],
)
def test_every_form_of_one_colour(value):
    assert as_color(value) == pytest.approx((1, 99 / 255, 71 / 255, 1))
    assert as_colors([value, value]) == pytest.approx(np.array([(1, 99 / 255, 71 / 255, 1)] * 2))


def test_ones_are_full_strength_except_in_an_integer_array():
    assert as_color((1, 0, 0)) == (1, 0, 0, 1)
    assert as_colors([(1, 0, 0)]).tolist() == [[1, 0, 0, 1]]
    assert as_color(np.array([1, 0, 0])).r == 1 / 255
    assert as_colors(np.uint8([[1, 0, 0]]))[0, 0] == pytest.approx(1 / 255)


def test_an_array_of_names():
    assert as_colors(np.array(["red", "blue"])[[1, 0]]).tolist() == [[0, 0, 1, 1], [1, 0, 0, 1]]


def test_alpha():
    assert as_color("#ff000080").a == 128 / 255
    assert as_color("transparent").a == 0


@pytest.mark.parametrize(
    "value", ["tomatoe", (255.0, 0, 0), (256, 0, 0), (-1, 0, 0), (np.nan, 0, 0), (1, 0), 0.5, None, [Color(-1, 0, 0)]]
)
@pytest.mark.parametrize("convert", [as_color, as_colors])
def test_bad_colours_name_the_argument(convert, value):
    with pytest.raises(SceneError, match=r"^background must"):
        convert(value, "background")


def test_linear_may_exceed_white():
    bright = linear(4, 1, 0.5)
    assert to_linear(as_color(bright)[:3]) == pytest.approx((4, 1, 0.5))
    assert as_colors([bright])[0, 0] > 1
    assert round(bright.b * 255) == 188
    assert linear(1, 1, 1) == (1, 1, 1, 1)


@given(st.floats(-1, 100))
def test_the_curves_undo_each_other(x):
    assert to_linear(to_srgb(x)) == pytest.approx(x, abs=1e-7)


def test_the_curves_keep_float32_and_white():
    for curve in (to_linear, to_srgb):
        result = curve(np.float32([0, 1]))
        assert (result.dtype, result.tolist()) == (np.float32, [0, 1])


def test_a_colormap_runs_between_the_finite_ends():
    first, last = [68, 1, 84, 255], [253, 231, 37, 255]  # viridis is #440154 to #fde725
    colors = vd.colormap([[2, 7], [np.nan, np.inf]])
    assert colors.dtype == np.uint8 and colors.tolist() == [[first, last], [[0, 0, 0, 0], last]]
    assert vd.colormap([2, 7], "viridis_r").tolist() == [last, first]
    assert vd.colormap([3, 3]).tolist() == [first, first]
    assert vd.colormap([]).shape == (0, 4)
    assert vd.colormap([-5, 0, 2.51, 10, 99], "gray", range=(0, 10))[:, 0].tolist() == [0, 0, 64, 255, 255]


@pytest.mark.parametrize("options", [{"cmap": "viridian"}, {"cmap": None}, {"range": (1, 1)}, {"range": 3}])
def test_a_bad_colormap_is_refused(options):
    with pytest.raises(vd.SceneError, match=next(iter(options))):
        vd.colormap([1], **options)
