import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from veduta.formats.pictures.exr import encode_exr


@pytest.mark.parametrize("names", ["Y", "RG", "RGB", "RGBA"])
def test_each_channel_is_kept_exactly(names):
    exr = pytest.importorskip("OpenEXR")
    pixels = np.random.default_rng(0).random((5, 7, len(names)), np.float32)[::-1]
    data = encode_exr(pixels[..., 0] if names == "Y" else pixels)
    channels = exr.File(io.BytesIO(data), separate_channels=True).channels()
    assert set(channels) == set(names)
    assert_array_equal(np.dstack([channels[name].pixels for name in names]), pixels)
