"""The path tracer, against answers in closed form."""

import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, card, output, scene_of

INSIDE = vd.Camera.look_at((0.1, 0.2, 0.3), (1, 0.5, 0), fov=70)
HALF = vd.linear(0.5, 0.5, 0.5)
ABOVE = vd.Camera.orthographic((0, 0, 0.01), (0, 0, 0), height=0.01, near=0.001)


def traced(scene, camera=FRONT, size=(8, 8), **options):
    return output("radiance", scene, camera, size, **{"engine": "path", "samples": 256, "bounces": 64, **options})


def room(material, *lights, shape=None):
    scene = vd.Scene(ambient=0)
    scene.add(shape or vd.sphere(1), material=material)
    for light, position in lights:
        scene.add(light, position=position)
    return scene


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("radius", [0, 0.2])
def test_a_lamp_in_a_grey_ball_sums_every_bounce(count, radius):
    lights = [(vd.PointLight(intensity=1 / count, radius=radius), (0, 0, 0))] * count
    assert traced(room(vd.Lambert(HALF), *lights), INSIDE).mean() == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("shape", [vd.sphere(1, segments=16), vd.box((3, 2, 1))])
@pytest.mark.parametrize("albedo", [0.2, 0.5, 0.8])
def test_a_glowing_room_sums_every_bounce(shape, albedo):
    walls = vd.Lambert(vd.linear(*[albedo] * 3), emissive="white", shading="flat")
    assert traced(room(walls, shape=shape), INSIDE).mean() == pytest.approx(1 / (1 - albedo), rel=0.015)


@pytest.mark.parametrize("bounces", [0, 1, 3])
def test_each_bounce_adds_one_term(bounces):
    scene = room(vd.Lambert(HALF, emissive="white"), shape=vd.box((2, 2, 2)))
    assert traced(scene, INSIDE, bounces=bounces).mean() == pytest.approx(2 - 0.5 ** (bounces + 1), rel=0.005)


WHITE_THINGS = {
    "lambert": vd.Lambert(),
    "mirror": vd.Phong(mirror=HALF),
    "classic glass": vd.Phong(transmission=1),
    "veil": vd.Lambert(opacity=0.5),
    **{f"metal {each}": vd.PBR(metallic=1, roughness=each) for each in (0, 0.3, 1)},
    **{f"plastic {each}": vd.PBR(roughness=each) for each in (0, 0.6)},
    **{f"glass {each}": vd.PBR(transmission=1, thickness=1, roughness=each) for each in (0, 0.5)},
    "sheet": vd.PBR(transmission=1, roughness=0.3),
    "varnish": vd.PBR(clearcoat=1, clearcoat_roughness=0.2),
    "cloth": vd.PBR(sheen_color="white", sheen_roughness=0.6),
}


@pytest.mark.parametrize("name", WHITE_THINGS)
def test_white_things_vanish_in_a_furnace(name):
    scene = vd.Scene(environment=vd.Environment(np.ones((4, 8, 3)), background=True))
    scene.add(vd.sphere(0.6), material=WHITE_THINGS[name], position=(-0.4, 0, 0))
    scene.add(
        vd.box((0.8, 1.2, 1)), material=WHITE_THINGS[name], position=(0.7, 0, 0), rotation=vd.euler((30, 10, 0), "xyz")
    )
    picture = traced(scene, samples=1024)
    assert picture.mean() == pytest.approx(1, abs=0.007) and picture == pytest.approx(1, abs=0.08)


def test_a_mix_of_every_material_vanishes_too():
    scene = vd.Scene(ambient=1, environment=vd.Environment(np.zeros((1, 2, 3))), background="white")
    for index, material in enumerate(WHITE_THINGS.values()):
        scene.add(vd.sphere(0.24), material=material, position=(index % 4 / 2 - 0.75, index // 4 / 2 - 0.75, 0))
    assert traced(scene, samples=512).mean() == pytest.approx(1, abs=0.007)


@pytest.mark.parametrize(
    "material",
    [
        vd.Lambert("orange"),
        vd.Phong("teal", shininess=8),
        vd.PBR("gold", metallic=0.5, clearcoat=1, clearcoat_roughness=0.5),
    ],
)
@pytest.mark.parametrize(
    "light", [vd.PointLight(intensity=2), vd.SpotLight(outer_angle=80), vd.DirectionalLight((1, 1, -2))]
)
def test_under_one_lamp_with_no_bounces_all_engines_agree(material, light):
    scene = scene_of(card(material))
    scene.add(light, position=(0.5, 0.2, 1.5))
    for engine in ("raster", "ray"):
        expected = output("radiance", scene, size=(64, 64), engine=engine, samples=4, bounces=0, shadows=True)
        assert traced(scene, size=(64, 64), bounces=0, samples=16) == pytest.approx(expected, rel=0.01, abs=0.002)


def square_form_factor(half_side, height):
    side = half_side / np.hypot(half_side, height)
    return 4 / np.pi * side * np.arctan(side)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("lamp", "share"), [
    (vd.Lambert("black", emissive="white"), 1),
    (vd.Unlit("white"), 1),  # which only the next ray finds
    (vd.Lambert("black", emissive="white", opacity=0.25), 0.25),
    (vd.Lambert("black", emissive_texture=vd.Texture([[0, 255]], filter="nearest")), 0.5),
    (vd.Lambert("black", emissive="white", cull="front"), 1),
    (vd.Lambert("black", emissive="white", cull="back"), 0),
])  # fmt: skip
def test_a_square_lamp_gives_its_form_factor(lamp, share, scale):
    scene = vd.Scene(ambient=0)
    scene.add(card(vd.Lambert()), scale=scale)
    scene.add(card(lamp, z=1.5), scale=scale)
    camera = vd.Camera.orthographic((0, 0, 0.01 * scale), (0, 0, 0), height=0.01 * scale, near=0.001 * scale)
    assert traced(scene, camera, bounces=0).mean() == pytest.approx(share * square_form_factor(1, 1.5), rel=0.015)


@pytest.mark.parametrize("roughness", [0.05, 0.3, 0.8])
def test_a_lamp_a_glowing_ball_and_an_unlit_ball_are_the_same_light(roughness):
    """They are found by cones, by triangles, and by the material's own rays."""
    found, glow = [], vd.linear(4, 4, 4)
    for thing, material in [
        (vd.PointLight(radius=0.5), None),
        (vd.sphere(0.5, segments=96), vd.Lambert("black", emissive=glow)),
        (vd.sphere(0.5), vd.Unlit(glow)),
    ]:
        scene = scene_of(card(vd.PBR(metallic=1, roughness=roughness)), ambient=0)
        scene.add(thing, material=material, position=(0.3, 0, 1.5))
        found.append(traced(scene, ABOVE, bounces=0, samples=1024).mean())
    assert found == pytest.approx([found[2]] * 3, rel=0.015)


def test_a_sun_with_a_size_is_as_bright_and_casts_a_penumbra():
    scene = scene_of(card(vd.Lambert()), vd.DirectionalLight(angle=30))
    assert traced(scene, ABOVE) == pytest.approx(1, rel=0.005)
    scene.add(card(vd.Lambert("black"), z=2), position=(5, 0, 0), scale=(5, 5, 1))
    assert traced(scene, ABOVE).mean() == pytest.approx(0.5, abs=0.01)


def test_a_sun_in_a_panorama_is_found_with_little_noise():
    sky = np.full((64, 128, 3), 0.1)
    sky[20, 90] = 3000
    scene = scene_of(card(vd.Lambert()), environment=sky)
    found, expected = traced(scene, samples=64), output("radiance", scene).mean()
    assert found.mean() == pytest.approx(expected, rel=0.02) and found.std() < 0.1 * expected


def test_solid_glass_absorbs_by_beers_law():
    glass = vd.PBR(roughness=0, transmission=1, thickness=1, attenuation_color=HALF, attenuation_distance=0.25)
    scene = scene_of(card(vd.Unlit("white"), z=-2), ambient=0)
    scene.add(vd.box((3, 3, 0.5)), material=glass)
    assert traced(scene).mean() == pytest.approx(0.96**2 * 0.25, rel=0.01)


def test_a_glass_ball_brings_a_sun_to_a_focus():
    sky = np.zeros((32, 64, 3))
    sky[15:17, 47:49] = 80  # from +Z
    scene = scene_of(card(vd.Lambert()), environment=sky)
    bare = traced(scene, ABOVE).mean()
    scene.add(vd.sphere(0.5), material=vd.PBR(roughness=0, transmission=1, thickness=1), position=(0, 0, 0.75))
    assert traced(scene, ABOVE, samples=1024).mean() > 10 * bare


def test_a_lamp_shines_through_a_window():
    scene = scene_of(card(vd.Lambert()), card(vd.PBR(HALF, roughness=0, transmission=1), z=1), vd.DirectionalLight())
    assert traced(scene, ABOVE, bounces=0).mean() == pytest.approx(0.5, rel=0.02)


@pytest.mark.parametrize("engine", ["ray", "path"])
@pytest.mark.parametrize("inner", [vd.Unlit("white"), vd.PBR(roughness=0, transmission=1, thickness=1, ior=1)])
def test_glass_absorbs_on_the_way_to_what_is_in_it(engine, inner):
    glass = vd.PBR(roughness=0, transmission=1, thickness=2, ior=1, attenuation_color=HALF, attenuation_distance=0.5)
    scene = scene_of(card(vd.Unlit("white"), z=-2), ambient=0)
    scene.add(vd.box((4, 4, 2)), material=glass)
    scene.add(vd.box((3, 3, 1e-3)), material=inner, position=(0, 0, 0.5))
    depth = 0.5 if isinstance(inner, vd.Unlit) else 2
    assert traced(scene, engine=engine, samples=16, bounces=8).mean() == pytest.approx(0.25**depth, rel=0.01)


def test_a_bumpy_mirror_reflects_each_ray_once():
    bumps = np.random.default_rng(0).random((16, 16, 3)) * (1, 1, 0) + (0, 0, 0.8)
    scene = scene_of(card(vd.PBR(HALF, metallic=1, roughness=0.05, normal_texture=bumps)), ambient=1)
    assert traced(scene).mean() == pytest.approx(0.5, rel=0.01)


def test_each_of_a_thousand_lamps_has_its_share():
    colors = np.repeat(["red", "lime", "blue", "red"], 250).tolist()
    scene = scene_of(card(vd.Lambert()), *(vd.DirectionalLight(color=each, intensity=0.004) for each in colors))
    assert traced(scene, size=(16, 16), samples=512, bounces=0).mean(axis=(0, 1)) == pytest.approx((2, 1, 1), rel=0.03)


@pytest.mark.parametrize("layers", [1, 2, 20])
def test_blended_layers_cover_each_pixel_to_within_one_sample(layers):
    scene = scene_of(*[card(vd.Unlit(opacity=0.6 / layers), z=0.01 * index) for index in range(layers)])
    np.testing.assert_allclose(traced(scene, samples=64), 1 - (1 - 0.6 / layers) ** layers, atol=1 / 64)
