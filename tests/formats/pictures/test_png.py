import io

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from veduta.formats.pictures.png import encode_png

sides = st.integers(1, 9)


@given(arrays(np.uint8, st.tuples(sides, sides, st.sampled_from([3, 4]))))
def test_pillow_reads_colours_back(pixels):
    np.testing.assert_array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels)


@given(arrays(st.sampled_from([np.uint8, np.uint16]), st.tuples(sides, sides)))
def test_opencv_reads_grey_back_with_all_its_bits(pixels):
    decoded = cv2.imdecode(np.frombuffer(encode_png(pixels), np.uint8), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(decoded, pixels, strict=True)


def test_a_view_with_strides_is_written_as_it_looks():
    pixels = np.arange(240, dtype=np.uint8).reshape(6, 10, 4)[::-1, ::2, :3]
    np.testing.assert_array_equal(Image.open(io.BytesIO(encode_png(pixels))), pixels)


def test_notes_are_kept_and_checksums_are_right():
    data = encode_png(np.zeros((2, 2), np.uint16), {"depth_scale": "0.001"})
    assert Image.open(io.BytesIO(data)).info == {"depth_scale": "0.001"}
    Image.open(io.BytesIO(data)).verify()
