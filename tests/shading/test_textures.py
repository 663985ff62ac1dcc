import io

import numpy as np
import pytest
from PIL import Image

import veduta as vd
from tests.rigs import QUAD_UV, card, centers, decoded, output

PADDING = {"repeat": "wrap", "clamp": "edge", "mirror": "symmetric"}


def textured(image, uv=QUAD_UV, **options):
    return card(vd.Unlit(texture=vd.Texture(image, **options)), uv=uv)


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "trilinear"])
@pytest.mark.parametrize("side", [1, 16, 37])
def test_an_unlit_texture_comes_out_byte_for_byte(filter, side):
    image = np.random.default_rng(0).permutation(side * side * 3).astype(np.uint8).reshape(side, side, 3)
    picture = output("color", textured(image, filter=filter), size=(side, side), samples=1)
    np.testing.assert_array_equal(picture[..., :3], image)


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "trilinear"])
@pytest.mark.parametrize("wrap", [("repeat", "clamp"), ("clamp", "mirror"), ("mirror", "repeat")])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 3), (4, 4)])
def test_magnified_textures_wrap_and_filter_in_linear_light(filter, wrap, shape):
    image = np.random.default_rng(1).random((*shape, 3))
    tiled = np.pad(decoded(image), ((0, 0), (20, 20), (0, 0)), PADDING[wrap[0]])
    tiled = np.pad(tiled, ((20, 20), (0, 0), (0, 0)), PADDING[wrap[1]])
    x, y = centers(64)
    x, y = (x * 2 + 0.5) * shape[1] + 19.5, (0.5 - y * 2) * shape[0] + 19.5
    x, y = (np.rint(x), np.rint(y)) if filter == "nearest" else (x, y)
    (right, i), (down, j) = np.modf(x[..., None]), np.modf(y[..., None])
    i, j = i[..., 0].astype(int), j[..., 0].astype(int)
    upper, lower = (tiled[row, i] * (1 - right) + tiled[row, i + 1] * right for row in (j, j + 1))
    found = output("albedo", textured(image, QUAD_UV * 4 - 1.5, filter=filter, wrap=wrap), size=(64, 64))
    np.testing.assert_allclose(found, upper * (1 - down) + lower * down, atol=1.5e-3)


@pytest.mark.parametrize("level", range(7))
def test_each_mip_level_holds_the_means_of_its_blocks(level):
    image, side = np.random.default_rng(2).random((64, 64, 3)), 64 >> level
    expected = decoded(image).reshape(side, -1, side, 1 << level, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(output("albedo", textured(image), size=(side, side)), expected, atol=3e-3)


def test_between_levels_both_are_mixed():
    stripes = np.arange(64)[None] % 2 * 1.0
    found = output("albedo", textured(stripes, (QUAD_UV - 1 / 16) * 2**0.5 / 8 + 0.5 / 64, filter="trilinear"))[0, 0, 0]
    assert found == pytest.approx(0.25, abs=0.03)  # halfway from a black texel to the grey of the next level


@pytest.mark.parametrize("wrap", PADDING)
@pytest.mark.parametrize("shape", [(3, 3), (1, 7), (5, 2), (15, 31), (100, 75)])
def test_a_distant_texture_of_any_size_has_its_mean_color(shape, wrap):
    image = np.random.default_rng(3).random((*shape, 3)).round()
    found = output("albedo", textured(image, QUAD_UV * 64, wrap=wrap), size=(1, 1))
    np.testing.assert_allclose(found[0, 0], image.mean(axis=(0, 1)), atol=3e-3)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("kind", ["u1", "<u2", ">u2", "f4", "f8", "png"])
def test_every_pixel_format(channels, kind):
    levels = np.random.default_rng(4).integers(1, 256, (8, 8, channels), np.uint8)
    if kind == "png":
        Image.fromarray(levels.squeeze()).save(file := io.BytesIO(), "png")
        image = file.getvalue()
    else:
        image = (levels * {"u1": 1, "f4": 1 / 255, "f8": 1 / 255}.get(kind, 257.0)).astype(kind)
    picture = output("color", textured(image), samples=1)
    np.testing.assert_array_equal(picture[..., :3], levels[..., [0, 1, 2] if channels > 2 else [0, 0, 0]])
    np.testing.assert_array_equal(picture[..., 3], 255 if channels % 2 else levels[..., -1])


def test_a_truncated_image_is_named():
    Image.fromarray(np.random.default_rng(5).integers(0, 256, (64, 64), np.uint8)).save(file := io.BytesIO(), "png")
    with pytest.raises(vd.SceneError, match=r"wall.*damaged"):
        output("color", textured(file.getvalue()[:999], name="wall"))
