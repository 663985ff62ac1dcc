import io
import re

import numpy as np
import pytest
from PIL import Image

from veduta import Frame, SceneError
from veduta.engines.outputs import OUTPUTS


def frame_of(**rows):
    return Frame({name: np.array([row], OUTPUTS[name].dtype) for name, row in rows.items()}, None, {})


def picture(data):
    return Image.open(io.BytesIO(data))


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    arrays = {
        name: (random.random((5, 7, channels)) * (1 if dtype is np.float32 else 256)).astype(dtype).squeeze()
        for name, (dtype, channels) in OUTPUTS.items()
    }
    return Frame(arrays, None, {})


@pytest.mark.parametrize(
    ("format", "output"),
    [("png", "color"), ("webp", "color"), *(("tiff", name) for name in ("color", "depth", "object_id", "face_id"))],
)
def test_lossless_pictures_keep_every_value(frame, format, output):
    image = picture(frame.encode(format, output))
    assert image.format == format.upper()
    np.testing.assert_array_equal(np.asarray(image), getattr(frame, output), strict=True)


def test_numpy_files_keep_every_output(frame):
    bundle = np.load(io.BytesIO(frame.encode("npz")))
    assert tuple(bundle) == frame.outputs
    for name in OUTPUTS:
        np.testing.assert_array_equal(bundle[name], getattr(frame, name), strict=True)
        np.testing.assert_array_equal(np.load(io.BytesIO(frame.encode("npy", name))), bundle[name], strict=True)


def test_jpeg_shows_transparency_as_white():
    image = picture(frame_of(color=[(0, 0, 0, 0)]).encode(".JPG"))
    assert (image.format, image.getpixel((0, 0))) == ("JPEG", (255, 255, 255))


@pytest.mark.parametrize("format", ["jpeg", "webp"])
def test_lower_quality_is_smaller(frame, format):
    assert len(frame.encode(format, quality=5)) < len(frame.encode(format, quality=100))


@pytest.mark.parametrize("output", OUTPUTS)
def test_any_preview_can_be_saved(frame, output):
    np.testing.assert_array_equal(picture(frame.encode("png", output, preview=True)), frame.preview(output))


def test_depth_in_a_png_is_scaled_and_states_its_scale():
    image = picture(frame_of(depth=[0, 0.001, 1.2346, 65.535]).encode("png", "depth", depth_scale=0.001))
    assert np.asarray(image).tolist() == [[0, 1, 1235, 65535]]
    assert image.info["depth_scale"] == "0.001"


@pytest.mark.parametrize("depth", [65.6, 0.0004, -1, np.inf, np.nan])
def test_depth_that_does_not_fit_is_never_clipped(depth):
    with pytest.raises(SceneError, match="16-bit PNG"):
        frame_of(depth=[1, depth]).encode("png", "depth", depth_scale=0.001)


def test_the_advised_depth_scales_work():
    frame = frame_of(depth=[0, 3, 812.5])
    with pytest.raises(SceneError) as error:
        frame.encode("png", "depth", depth_scale=0.001)
    for scale in re.search(r"depth_scale from (\S+) to (\S+),", str(error.value)).groups():
        frame.encode("png", "depth", depth_scale=float(scale))


def test_ids_in_a_png_use_0_for_nothing():
    frame = frame_of(object_id=[0, 300, 65535], face_id=[-1, 0, 65534])
    assert np.asarray(picture(frame.encode("png", "object_id"))).tolist() == [[0, 300, 65535]]
    assert np.asarray(picture(frame.encode("png", "face_id"))).tolist() == [[0, 1, 65535]]


@pytest.mark.parametrize(("output", "id"), [("object_id", 65536), ("face_id", 65535)])
def test_ids_that_do_not_fit_are_refused(output, id):
    with pytest.raises(SceneError, match=r"\.tiff or \.npy"):
        frame_of(**{output: [id]}).encode("png", output)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "gif"}, "cannot write the format 'gif'"),
        ({"output": "colour"}, "no output named 'colour'"),
        ({"output": "depth"}, "needs depth_scale"),
        ({"output": "depth", "depth_scale": 0}, "positive number"),
        ({"output": "position"}, "PNG cannot hold"),
        ({"format": "jpeg", "output": "object_id"}, "JPEG cannot hold"),
        ({"format": "jpeg", "quality": 0.9}, "from 1 to 100"),
        ({"format": "npy", "preview": True}, "a preview is a picture"),
        ({"depth_scale": 1}, "depth_scale is only for"),
        ({"quality": 80}, "quality is only for"),
    ],
)
def test_bad_options_name_their_cause(frame, options, message):
    with pytest.raises(SceneError, match=message):
        frame.encode(**options)
