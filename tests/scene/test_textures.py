from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import veduta as vd


def test_a_file_is_read_at_once_but_not_decoded(tmp_path):
    path = tmp_path / "wood.png"
    Image.new("RGB", (5, 3)).save(path)
    texture, data = vd.Texture(path, wrap=("clamp", "mirror")), path.read_bytes()
    path.unlink()
    assert (texture.image, texture.size, texture.name, texture.wrap) == (data, (5, 3), "wood.png", ("clamp", "mirror"))
    with pytest.raises(vd.SceneError, match=r"wood\.png"):
        vd.Texture(path)


@pytest.mark.parametrize(("given", "kept"), [("u1", "u1"), (">u2", "u2"), ("i8", "u1"), ("f8", "f4"), ("?", "f4")])
def test_arrays_are_copied(given, kept):
    pixels = np.ones((2, 3), given)
    texture = vd.Texture(pixels)
    pixels[:] = 0
    assert (texture.image.shape, texture.image.dtype, texture.image.min()) == ((2, 3, 1), np.dtype(kept), 1)
    assert not texture.image.flags.writeable


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "CMYK"])
def test_pillow_images_give_their_colours(mode):
    assert vd.Texture(Image.new("RGB", (1, 1), "red").convert(mode)).image[0, 0, :3].tolist() == [255, 0, 0]


def test_it_cannot_change():
    with pytest.raises(AttributeError):
        vd.Texture(np.ones((1, 1))).filter = "nearest"


@pytest.mark.parametrize(
    "image", [b"text", np.ones((2, 2, 5)), np.ones((0, 2)), np.ones((1, 16385)), [[255.0]], [[np.nan]], [[300]], None]
)
def test_bad_images(image):
    with pytest.raises(vd.SceneError, match=r"^image"):
        vd.Texture(image)


@pytest.mark.parametrize("kind", [vd.Texture, vd.Environment])
def test_a_pillow_image_that_is_cut_short(kind):
    Image.linear_gradient("L").save(file := BytesIO(), "PNG")
    with pytest.raises(vd.SceneError, match=r"^image is damaged"):
        kind(Image.open(BytesIO(file.getvalue()[:200])))


@pytest.mark.filterwarnings("error")
def test_an_environment_takes_half_floats():
    assert (vd.Environment(np.full((2, 4, 3), 2, np.float16)).panorama.content == 2).all()
