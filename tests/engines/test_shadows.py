import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import each_engine, from_above, radiance
from tests.rigs import centers

pytestmark = each_engine
SUN = vd.DirectionalLight((0, -1, 0))


def floor_under(light, height=4, **options):
    scene = vd.Scene(**options)
    scene.add(vd.plane(40), material=vd.Lambert())
    scene.add(light, position=(0, height, 0))
    return scene


def lit_share(scene, engine, height=2, size=(32, 32), **options):
    lit, shaded = (
        radiance(scene, from_above(height), size, engine=engine, shadows=shadows, **options)
        for shadows in (False, True)
    )
    return shaded / lit


def test_shadows_are_on_by_default_only_for_rays_or_a_ground(engine):
    scene = floor_under(SUN)
    scene.add(vd.plane(4), position=(0, 1, 0))
    assert np.allclose(radiance(scene, from_above(2), engine=engine), engine == "raster")
    assert not radiance(scene, from_above(2), engine=engine, ground="shadow").any()


@pytest.mark.parametrize("light", [vd.PointLight(), vd.SpotLight((0, -1, 0))], ids=repr)
def test_a_lamp_magnifies_a_shadow_and_nothing_beyond_it_casts_one(engine, light):
    scene = floor_under(light)
    scene.add(vd.plane(0.5), position=(0, 2, 0))
    scene.add(vd.plane(40), position=(0, 4, 0))  # the lamp is on this ceiling
    scene.add(vd.sphere(), position=(0, 5.1, 0))
    x, y = centers(32)
    np.testing.assert_allclose(lit_share(scene, engine)[..., 0], np.maximum(abs(x), abs(y)) > 0.5, atol=1e-6)


def test_a_shadow_takes_its_own_lamp_s_diffuse_and_highlight_but_no_ambient(engine):
    scene = vd.Scene(ambient=0.25)
    scene.add(vd.plane(4), material=vd.Phong(specular="white", emissive="blue"))
    scene.add(vd.plane(4), position=(0, 9, 0))
    scene.add(SUN)
    scene.add(vd.DirectionalLight((1, -1, 0), color="red", specular="black"))
    found = radiance(scene, from_above(2), engine=engine, shadows=True)
    assert np.allclose(found, (0.25 + 0.5**0.5, 0.25, 1.25), atol=1e-5)


HOLES = vd.Texture(np.array([[(1, 1, 1, 0.2), (1, 1, 1, 0.6)]]), filter="nearest")
AMBER = vd.linear(1, 0.5, 0.25)


@pytest.mark.parametrize(
    ("materials", "left", "right"),
    [
        ([vd.Lambert(texture=HOLES, alpha_mode="cutout")], 1, 0),
        ([vd.Lambert(texture=HOLES, alpha_mode="opaque")], 0, 0),
        ([vd.Lambert(texture=HOLES)], 0.8, 0.4),
        ([vd.Unlit(opacity=0.05)] * 40, 0.95**40, 0.95**40),
        ([vd.Phong(AMBER, transmission=0.8)], (0.8, 0.4, 0.2), (0.8, 0.4, 0.2)),
        ([vd.Phong(AMBER, transmission=1), vd.Lambert(texture=HOLES)], (0.8, 0.4, 0.2), (0.4, 0.2, 0.1)),
        ([vd.Unlit(opacity=0.5), vd.Unlit()], 0, 0),
        ([vd.Unlit(cull="back")], 0, 0),
        ([vd.Unlit(wireframe=True)], 1, 1),
    ],
    ids=["cut-out", "opaque", "blended", "layers", "glass", "both", "backed", "culled", "wireframe"],
)
@pytest.mark.parametrize("spacing", [0, 0.1])
def test_light_gets_through_holes_layers_and_glass(engine, materials, left, right, spacing):
    scene = floor_under(SUN)
    for index, material in enumerate(materials):
        scene.add(vd.plane(2), material=material, position=(0, 1 + index * spacing, 0))
    found = lit_share(scene, engine)
    assert np.allclose(found[:, :16], left, atol=0.003) and np.allclose(found[:, 16:], right, atol=0.003)


def open_part_of_disc(edge):
    """The share of a unit disc on the near side of a straight edge, this far past its centre."""
    edge = np.clip(edge, -1, 1)
    return 0.5 + (np.arcsin(edge) + edge * np.sqrt(1 - edge * edge)) / np.pi


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("is_local", [False, True])
def test_a_straight_edge_casts_the_penumbra_of_a_disc(engine, samples, is_local):
    light = (
        vd.PointLight(radius=0.8)
        if is_local
        else vd.DirectionalLight((0, -1, 0), angle=2 * np.degrees(np.arctan(0.08)))
    )
    scene = floor_under(light, height=20)
    scene.add(vd.plane(20), position=(-10, 10, 0))
    found = lit_share(scene, engine, size=(64, 64), samples=samples)[..., 0]
    expected = open_part_of_disc(centers(64)[0] / 0.8)
    np.testing.assert_allclose(found.mean(axis=0), expected[0], atol=0.02)
    assert abs(found - expected).std() < 0.04
    assert (found[:, :5] == 0).all() and np.allclose(found[:, -5:], 1, atol=1e-3)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("radius", [0.3, 0.6])
def test_a_blocker_that_looks_smaller_than_the_lamp_takes_its_share(engine, samples, radius):
    scene = floor_under(vd.PointLight(radius=2), height=20)
    scene.add(vd.cylinder(radius, 0.001), position=(0, 10, 0))
    assert lit_share(scene, engine, height=0.2, samples=samples).mean() == pytest.approx(1 - radius**2, abs=0.015)


def test_the_seed_changes_only_the_grain(engine):
    scene = floor_under(vd.PointLight(radius=2))
    scene.add(vd.plane(20), position=(-10, 2, 0))
    first, again, other = (lit_share(scene, engine, seed=seed) for seed in (0, 0, 2**40 + 1))
    assert (first == again).all() and (first != other).mean() > 0.3
    assert first.mean() == pytest.approx(other.mean(), abs=0.005)


@pytest.mark.parametrize(("reach", "expected"), [(0.9, 1), (1.25, 0.64), (2, 0.25), (10, 0.01), (True, 1 / 64)])
def test_a_ceiling_blocks_the_ambient_light_within_reach(engine, reach, expected):
    scene = floor_under(vd.DirectionalLight((0, -1, 0), color="red"), ambient=1)
    scene.add(vd.plane(40), position=(0, 1, 0))
    found = radiance(scene, from_above(2), engine=engine, shadows=False, ambient_occlusion=reach)
    np.testing.assert_allclose(found.mean(axis=(0, 1)), (1 + expected, expected, expected), atol=0.004)


def test_a_ball_blocks_its_form_factor_of_the_ambient_light(engine):
    scene = floor_under(None, ambient=1)
    scene.add(vd.sphere(0.8), position=(0, 1, 0))
    found = radiance(scene, from_above(4), engine=engine, ambient_occlusion=9.0, samples=16)[..., 0]
    x, y = centers(32)
    errors = found - (1 - 0.64 / (1 + 4 * x * x + 4 * y * y) ** 1.5)
    assert abs(errors.mean()) < 0.003 and errors.std() < 0.03


def test_faint_layers_under_a_soft_light_add_up_to_their_true_light(engine):
    scene = vd.Scene(ambient=0)
    scene.add(vd.DirectionalLight((0, -1, 0), angle=20, intensity=0.01))
    for index in range(40):
        scene.add(vd.plane(50), material=vd.Lambert(opacity=0.02), position=(0, -0.01 * index, 0))
    camera = vd.Camera.orthographic((0, 4, 0), (0, 0, 0), (0, 0, -1), height=1)
    light = vd.render(scene, camera, size=(8, 8), engine=engine, shadows=True, outputs="radiance").radiance
    np.testing.assert_allclose(light, 0.01 * 0.02 * (0.98 ** (2 * np.arange(40))).sum(), rtol=0.01)


def test_a_shader_that_ignores_its_surface_s_alpha_gets_all_its_shadow_rays(engine):
    def lamp_light(f, u):
        return f.lights[0].color

    def picture(alpha):
        scene, floor = vd.Scene(), vd.plane(40)
        floor.colors = (1, 1, 1, alpha)
        scene.add(floor, material=vd.Shader(fragment=lamp_light, alpha_mode="opaque"))
        scene.add(vd.plane(4), position=(2, 9, 0))
        scene.add(vd.DirectionalLight((0, -1, 0), angle=20))
        camera = vd.Camera.orthographic((0, 4, 0), (0, 0, 0), (0, 0, -1), height=1)
        return radiance(scene, camera, (16, 16), engine=engine, shadows=True)

    np.testing.assert_array_equal(picture(0), picture(1))
    assert picture(0).min() > 0.1 and picture(0).max() < 0.9
