import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image

from veduta import SceneError
from veduta.formats.pictures.compositing import over_color, over_photo

RGBA = np.array([[[255, 0, 0, 255], [255, 0, 0, 51], [9, 9, 9, 0]]], np.uint8)


@given(arrays(np.uint8, (3, 5, 4)), arrays(np.uint8, (3, 5, 3)))
def test_the_blend_is_the_rounded_over_operator(rgba, photo):
    alpha, before = rgba[..., 3:] / 255, photo.copy()
    expected = np.rint(rgba[..., :3] * alpha + photo * (1 - alpha))
    np.testing.assert_array_equal(over_photo(rgba, photo, bgr=False), expected)
    np.testing.assert_array_equal(over_photo(rgba, photo[..., ::-1], bgr=True), expected[..., ::-1])
    np.testing.assert_array_equal(photo, before)


def test_over_a_colour():
    assert over_color(RGBA, "blue").tolist() == [[[255, 0, 0], [51, 0, 204], [0, 0, 255]]]
    with pytest.raises(SceneError, match="background must be opaque"):
        over_color(RGBA, (1.0, 1.0, 1.0, 0.5))


@pytest.mark.parametrize(
    "photo",
    [
        np.ones((1, 3, 3)),
        np.full((1, 3), 255, np.uint8),
        np.full((1, 3, 4), 255, np.uint8),
        *(Image.new("RGB", (3, 1), "white").convert(mode) for mode in ("RGB", "RGBA", "L", "LA", "1", "P", "CMYK")),
    ],
)
def test_every_usual_kind_of_photo_gives_the_same_result(photo):
    np.testing.assert_array_equal(over_photo(RGBA, photo, bgr=False), over_color(RGBA, "white"))


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (np.zeros((2, 5, 3), np.uint8), r"size=\(5, 2\)"),
        (np.full((1, 3, 3), 200.0), "floats from 0 to 1"),
        (np.zeros((1, 3, 4), np.uint8), "transparent"),
        ("photo.jpg", "not a str"),
        (None, "not a NoneType"),
    ],
)
def test_bad_photos_are_refused(photo, message):
    with pytest.raises(SceneError, match=message):
        over_photo(RGBA, photo, bgr=False)
