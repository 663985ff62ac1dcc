"""The `PBR` material, against glTF's formulas and the conservation of energy."""

import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, card, output, scene_of, unit

ENGINES = ["raster", "ray"]
WHITE_SKY = np.ones((4, 8, 3))


def lit_card(material, to_light, tilt=0):
    scene = vd.Scene(ambient=0)
    scene.add(card(material), scale=5, rotation=vd.axis_angle((0, 1, 0), tilt))
    scene.add(vd.DirectionalLight(np.negative(to_light)))
    return output("radiance", scene, size=(1, 1), samples=1)[0, 0]


def ball(material, **options):
    scene = scene_of(**options)
    scene.add(vd.sphere(0.95), material=material)
    return scene


def inside_outline(scene, **options):
    frame = vd.render(scene, FRONT, size=(32, 32), samples=1, outputs=("radiance", "depth"), **options)
    return frame.radiance[frame.depth > 0]


@pytest.mark.parametrize("roughness", [0.1, 0.2, 0.3])
@pytest.mark.parametrize("tilt", [0, 30, 60])
def test_a_smooth_metal_follows_the_gltf_formula(roughness, tilt):
    normal, eye = np.array([np.sin(np.radians(tilt)), 0, np.cos(np.radians(tilt))]), np.array([0, 0, 1])
    light = unit(2 * (normal @ eye) * normal - eye + (0, 0.03, 0))
    half, color, a2 = unit(light + eye), np.array([0.9, 0.5, 0.1]), roughness**4
    n_l, n_v = normal @ light, normal @ eye
    facets = a2 / (np.pi * ((normal @ half) ** 2 * (a2 - 1) + 1) ** 2)
    seen = 0.5 / (n_l * np.sqrt(a2 + (1 - a2) * n_v**2) + n_v * np.sqrt(a2 + (1 - a2) * n_l**2))
    expected = np.pi * (color + (1 - color) * (1 - half @ eye) ** 5) * facets * seen * n_l
    found = lit_card(vd.PBR(vd.linear(*color), metallic=1, roughness=roughness), light, tilt)
    assert found == pytest.approx(expected, rel=0.035)  # the formula loses up to 3% that bounces twice


def test_without_specular_it_is_lambert():
    light = unit(np.array([1, 2, 3]))
    assert lit_card(vd.PBR(vd.linear(0.2, 0.4, 0.6), specular=0), light) == pytest.approx(
        np.array([0.2, 0.4, 0.6]) * light[2], rel=1e-4
    )


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("roughness", [0, 0.3, 0.7, 1])
@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"metallic": 1},
        {"clearcoat": 1, "clearcoat_roughness": 0.3},
        {"sheen_color": "white", "sheen_roughness": 0.5},
    ],
)
def test_a_white_ball_vanishes_in_a_white_furnace(engine, roughness, fields):
    for light in ({"environment": WHITE_SKY}, {"ambient": 1}):
        scene = ball(vd.PBR(roughness=roughness, **fields), **light)
        assert inside_outline(scene, engine=engine, shadows=False) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_no_material_returns_more_than_a_lamp_gives(seed):
    """Lamps on a Fibonacci sphere add up to even light, so this integrates the lobes without their table."""
    random, count = np.random.default_rng(seed), 2000
    rough = lambda: random.uniform(0.45, 1)  # noqa: E731
    material = vd.PBR(
        metallic=seed % 2, roughness=rough(), ior=random.uniform(1, 3), clearcoat=random.random() * (seed > 3),
        clearcoat_roughness=rough(), sheen_color=(0.9 * (seed > 7),) * 3, sheen_roughness=rough(),
    )  # fmt: skip
    scene, height = ball(material, ambient=0), (np.arange(count) + 0.5) / count * 2 - 1
    turn, radius = np.arange(count) * 2.399963, np.sqrt(1 - height**2)
    for direction in np.column_stack([radius * np.cos(turn), radius * np.sin(turn), height]):
        scene.add(vd.DirectionalLight(direction, intensity=4 / count))
    assert inside_outline(scene) == pytest.approx(1, abs=0.012)


@pytest.mark.parametrize(("fields", "reflected"), [
    ({}, 0.04), ({"ior": 2}, 1 / 9), ({"specular": 0.5}, 0.02), ({"specular_color": vd.linear(2, 2, 2)}, 0.08),
    ({"ior": 0, "specular_color": vd.linear(0.3, 0.3, 0.3)}, 0.3), ({"clearcoat": 1}, 0.04 + 0.96 * 0.04),
])  # fmt: skip
def test_head_on_reflectance(fields, reflected):
    scene = scene_of(card(vd.PBR("black", roughness=0, **fields)), ambient=1)
    assert output("radiance", scene) == pytest.approx(reflected, rel=0.01)


def test_a_quarter_wave_film_cancels_the_reflection_of_green():
    ior = 1.5**0.5
    film = vd.PBR("black", roughness=0, iridescence=1, iridescence_ior=ior, iridescence_thickness=542 / 4 / ior)
    red, green, blue = output("radiance", scene_of(card(film), ambient=1))[0, 0]
    assert green < 0.001 and green < red < blue < 0.01
    film.iridescence_thickness *= 2  # half a wave is as good as no film
    assert output("radiance", scene_of(card(film), ambient=1))[0, 0, 1] == pytest.approx(0.04, abs=0.002)


def slab_before_a_wall(glass, depth=0.5, scale=1):
    scene = vd.Scene(ambient=0)
    scene.add(card(vd.Unlit("white"), z=-2))
    scene.add(vd.box((3, 3, depth)), material=glass, scale=scale)
    return scene


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("scale", [1, 3])
def test_solid_glass_absorbs_by_beers_law(engine, scale):
    tint = vd.linear(0.8, 0.5, 1)
    glass = vd.PBR(roughness=0, transmission=1, thickness=9, attenuation_color=tint, attenuation_distance=0.25)
    once = np.array([0.8, 0.5, 1]) ** (2 * scale)
    found = output("radiance", slab_before_a_wall(glass, scale=scale), engine=engine)[3, 4]
    assert found == pytest.approx(0.96**2 * once / (1 - (0.04 * once) ** 2), rel=0.005)


def test_solid_glass_with_no_far_side_is_as_thick_as_it_says():
    half = vd.linear(0.5, 0.5, 0.5)
    glass = vd.PBR(roughness=0, transmission=1, thickness=0.1, attenuation_color=half, attenuation_distance=0.1)
    scene = scene_of(card(glass), card(vd.Unlit("white"), z=-20), ambient=0)
    assert output("radiance", scene) == pytest.approx(0.48, rel=0.005)


def test_thin_glass_tints_without_bending_and_frosted_glass_blurs():
    scene, glass = vd.Scene(ambient=0), vd.PBR(vd.linear(1, 0.5, 0), roughness=0, transmission=1)
    scene.add(card(vd.Unlit(texture=vd.Texture([[0, 255] * 16], filter="nearest")), z=-1), scale=(8, 8, 1))
    bare = output("radiance", scene)
    scene.add(card(glass), rotation=vd.axis_angle((0, 1, 0), 20), scale=2)
    assert output("radiance", scene) == pytest.approx(bare * (0.96, 0.48, 0), abs=0.005)
    glass.roughness = 0.9
    red = output("radiance", scene)[..., 0]
    assert red.std() < 0.2 * bare[..., 0].std() and 0.3 < red.mean() < 0.5


def test_clear_glass_on_a_transparent_background_is_mostly_transparent():
    alpha = output("color", scene_of(card(vd.PBR(roughness=0, transmission=1)), ambient=0.5))[..., 3]
    assert (abs(alpha - 0.04 * 255) <= 1).all()


def test_the_ray_engine_shows_the_scene_in_smooth_metal_and_the_rasterizer_does_not():
    scene = scene_of(card(vd.PBR(metallic=1, roughness=0)), ambient=0.25)
    scene.add(card(vd.Unlit("red"), z=6))  # behind the camera
    camera = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), height=1, near=0.1)
    assert output("radiance", scene, camera, engine="ray")[4, 4] == pytest.approx((1, 0, 0), abs=0.002)
    assert output("radiance", scene, camera)[4, 4] == pytest.approx(0.25, abs=0.002)


def test_a_shadow_through_glass_takes_its_tint():
    scene = scene_of(card(vd.Lambert()), vd.DirectionalLight((1, 0, -1)), ambient=0)
    scene.add(card(vd.PBR(vd.linear(1, 0.5, 0), transmission=0.5), z=3), position=(-3, 0, 0))
    assert output("radiance", scene, shadows=True)[4, 4] == pytest.approx(np.array([0.5, 0.25, 0]) * 0.5**0.5)
