"""Light from an environment."""

import io

import numpy as np
import pytest
from PIL import Image

import veduta as vd
from tests.rigs import FRONT, card, decoded, output, scene_of, unit

pytestmark = pytest.mark.filterwarnings("ignore:the frame shows nothing")


def directions(height):
    polar, azimuth = np.meshgrid(*((np.arange(n) + 0.5) * np.pi / height for n in (height, 2 * height)), indexing="ij")
    return np.dstack([-np.sin(polar) * np.cos(azimuth), np.cos(polar), -np.sin(polar) * np.sin(azimuth)])


COMPASS = directions(128) / 2 + 0.5  # each direction's own colour


def behind(environment, toward, up="+y"):
    environment.background = True
    camera = vd.Camera.look_at((0, 0, 0), toward, fov=1)
    return output("radiance", vd.Scene(environment=environment, up=up), camera, size=(1, 1))[0, 0]


@pytest.mark.parametrize("toward", [*np.eye(3), *-np.eye(3), unit(np.array([1, 2, -3]))])
def test_the_panorama_is_laid_out_as_documented(toward):
    x, y, z = toward
    assert behind(vd.Environment(COMPASS), toward) * 2 - 1 == pytest.approx(toward, abs=0.02)
    assert behind(vd.Environment(COMPASS, rotation=90), toward) * 2 - 1 == pytest.approx((-z, y, x), abs=0.02)
    assert behind(vd.Environment(COMPASS), toward, up="+z") * 2 - 1 == pytest.approx((x, z, -y), abs=0.02)


@pytest.mark.parametrize("material", [vd.Lambert(), vd.PBR(specular=0)])
@pytest.mark.parametrize("height", [50, 128, 500])
def test_matte_light_is_the_cosine_integral_even_of_a_tiny_sun(material, height):
    sky = np.full((height, 2 * height, 3), 0.1)
    sky[height // 3, height * 3 // 2] = np.array([3, 2, 1]) * height**2 / 10
    scene = vd.Scene(environment=sky)
    scene.add(vd.sphere(), material=material)
    frame = vd.render(scene, FRONT, size=(12, 12), samples=1, outputs=("radiance", "normal", "depth"))
    toward = directions(height).reshape(-1, 3)
    areas = np.sqrt(1 - toward[:, 1] ** 2) * (np.pi / height) ** 2
    expected = (np.maximum(frame.normal[frame.depth > 0] @ toward.T, 0) * areas) @ sky.reshape(-1, 3) / np.pi
    assert frame.radiance[frame.depth > 0] == pytest.approx(expected, abs=0.025 * expected.max())


@pytest.mark.parametrize("roughness", [0.25, 0.5])
def test_rough_metal_seen_head_on_matches_the_same_light_from_a_lamp(roughness):
    sky, (row, column) = np.zeros((128, 256, 3)), (58, 190)
    toward = directions(128)[row, column]
    sky[row, column] = np.pi / (np.sqrt(1 - toward[1] ** 2) * (np.pi / 128) ** 2)
    metal = card(vd.PBR(metallic=1, roughness=roughness))
    by_lamp = output("radiance", scene_of(metal, vd.DirectionalLight(-toward)))
    assert output("radiance", scene_of(metal, environment=sky)) == pytest.approx(by_lamp, rel=0.12)


def test_editing_an_environment_shows_at_once():
    scene = scene_of(card(vd.Lambert()), environment=np.ones((2, 4, 3)))
    assert output("radiance", scene) == pytest.approx(1, rel=0.005)
    scene.environment.intensity, scene.environment.color = 3, vd.linear(1, 0.5, 0)
    assert output("radiance", scene)[0, 0] == pytest.approx((3, 1.5, 0), rel=0.005)


def test_the_background_fills_what_a_blended_surface_leaves():
    sky = vd.Environment(np.ones((2, 4, 3)) * (0, 0, 0.5), background=True)
    scene = scene_of(card(vd.Unlit("red", opacity=0.25)), environment=sky)
    assert output("radiance", scene)[0, 0] == pytest.approx((0.25, 0, 0.375), abs=0.002)
    assert (output("color", scene)[..., 3] == 255).all()


@pytest.mark.parametrize("material", [vd.Lambert(), vd.PBR(specular=0)])
def test_an_environment_casts_shadows(material):
    sky = np.full((64, 128, 3), 1e-3)
    sky[32, 80] = 3000  # from between +X and +Z
    scene = scene_of(card(material), environment=sky)
    lit = output("radiance", scene, shadows=True)
    assert lit == pytest.approx(output("radiance", scene), rel=1e-5) and lit.min() > 1
    scene.add(card(z=4), position=(4, 0, 0), scale=(2, 2, 1))
    assert output("radiance", scene, shadows=True).max() < 0.02


def encoded(kind, pixels):
    if kind == "hdr":
        return pytest.importorskip("imagecodecs").rgbe_encode(pixels)
    file = io.BytesIO()
    if kind == "png":
        Image.fromarray(pixels).save(file, "PNG")
    else:
        pytest.importorskip("OpenEXR").File({}, {"RGB": pixels}).write(file)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["hdr", "exr"])
def test_float_files_keep_their_range_and_damage_is_named(kind, tmp_path):
    data, path = encoded(kind, np.full((8, 16, 3), (4096, 2048, 512), np.float32)), tmp_path / f"sky.{kind}"
    path.write_bytes(data)
    assert behind(vd.Environment(path), (1, 0, 0)) == pytest.approx((4096, 2048, 512), rel=0.005)
    for length in (0, 3, 20, len(data) - 9):
        path.write_bytes(data[:length])
        with pytest.raises(vd.SceneError, match=rf"sky\.{kind}.* is damaged"):
            behind(vd.Environment(path), (1, 0, 0))


def test_an_ordinary_picture_is_srgb():
    data = encoded("png", np.full((4, 8, 3), (64, 124, 231), np.uint8))
    assert behind(vd.Environment(data), (1, 0, 0)) == pytest.approx(decoded(np.array([64, 124, 231]) / 255), abs=0.002)


def test_a_file_that_claims_to_be_huge_is_refused():
    with pytest.raises(vd.SceneError, match="16,384"):
        behind(vd.Environment(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 90000 +X 90000\n"), (1, 0, 0))


def test_values_that_are_not_light_are_tamed():
    sky = np.ones((4, 8, 3))
    sky[0, 0], sky[1, 1], sky[2, 2] = np.nan, np.inf, -5
    assert np.isfinite(output("radiance", scene_of(card(vd.PBR()), environment=sky), shadows=True)).all()


def test_the_studio_shows_metal_with_both_light_and_dark():
    scene = vd.Scene()
    scene.add(vd.sphere(), material=vd.PBR(metallic=1, roughness=0.1))
    frame = vd.render(scene, size=(48, 48))
    grey = frame.color[frame.color[..., 3] == 255, 0]
    assert grey.min() < 110 and 140 < np.median(grey) < 200 and grey.max() > 245


def test_a_lamp_ends_at_its_range():
    def light(reach):
        scene = scene_of(card(vd.Lambert()))
        scene.add(vd.PointLight(range=reach), position=(0, 0, 2))
        return output("radiance", scene, size=(1, 1), samples=1)[0, 0, 0]

    assert [light(None), light(4), light(1.9)] == pytest.approx([1 / 4, 15 / 64, 0])


@pytest.mark.parametrize("linear_light", [True, False])
def test_a_picture_behind_the_scene_keeps_its_bytes(linear_light):
    sky = vd.Environment(np.full((2, 4, 3), (200, 128, 60), np.uint8), background=True)
    scene = scene_of(card(vd.Lambert()), environment=sky, linear_light=linear_light)
    picture = output("color", scene, size=(16, 8))
    assert picture[..., :3] == pytest.approx(np.full((8, 16, 3), (200, 128, 60)), abs=1.01)


@pytest.mark.parametrize(("engine", "step"), [("raster", 35), ("path", 22)])
def test_the_studio_tells_the_sides_of_a_box_apart(engine, step):
    frame = vd.render(vd.box(), size=(48, 48), engine=engine, outputs=("color", "normal"))
    top, front, side = (np.median(frame.color[frame.normal[..., axis] > 0.9, 0]) for axis in (1, 2, 0))
    assert top - front > step and front - side > step and side > 100
