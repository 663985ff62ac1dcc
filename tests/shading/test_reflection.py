import numpy as np
import pytest

import veduta as vd
from tests.rigs import card, centers, decoded, output, scene_of, unit

COLOR = np.array([0.8, 0.5, 0.2])
POINTS = np.stack([*centers(8), np.zeros((8, 8))], -1)


def assert_light(scene, expected, **options):
    found = output("radiance", scene, samples=1, **options)
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("linear_light", [True, False])
@pytest.mark.parametrize("direction", [(0, 0, -1), (1, 2, -2), (0, 1, 1)])
def test_lamberts_cosine_law(direction, linear_light):
    sun = vd.DirectionalLight(direction, intensity=2, color=(1.0, 0.5, 1.0))
    amounts = decoded if linear_light else np.array
    expected = amounts(COLOR) * amounts([1, 0.5, 1]) * 2 * max(-unit(np.array(direction))[2], 0)
    assert_light(scene_of(card(vd.Lambert(COLOR)), sun, linear_light=linear_light), expected)


def test_both_sides_are_lit_and_lights_add_up_and_turn_with_their_nodes():
    scene = vd.Scene()
    scene.add(card(vd.Lambert()), rotation=vd.axis_angle((0, 1, 0), 180))
    for _ in range(40):
        scene.add(vd.DirectionalLight(intensity=0.1), rotation=vd.axis_angle((1, 0, 0), 60))
    assert_light(scene, 2.0)


@pytest.mark.parametrize("highlight", ["blinn", "phong"])
@pytest.mark.parametrize("shininess", [0, 1, 20, 300])
def test_highlights(highlight, shininess):
    material = vd.Phong("black", specular=COLOR, shininess=shininess, highlight=highlight)
    camera = vd.Camera.look_at((0, 0, 2), (0, 0, 0))
    to_light, to_eye = unit(np.array([0.2, 0.1, 1])), -camera.rays((8, 8))[1]
    aim = unit(to_light + to_eye)[..., 2] if highlight == "blinn" else to_eye @ (to_light * (-1, -1, 1))
    scene = scene_of(card(material), vd.DirectionalLight(-to_light))
    assert_light(scene, aim[..., None] ** shininess * decoded(COLOR), camera=camera)


@pytest.mark.parametrize("falloff", [True, False])
@pytest.mark.parametrize("spot", [True, False])
def test_point_and_spot_lights(falloff, spot):
    scene, offset = scene_of(card(vd.Lambert())), (0.2, 0.1, 1.5) - POINTS
    light = vd.SpotLight(inner_angle=15, outer_angle=35) if spot else vd.PointLight()
    light.intensity, light.falloff = 3, falloff
    scene.add(light, position=(0.2, 0.1, 1.5))
    cosine, (inner, outer) = unit(offset)[..., 2:], np.cos(np.radians([15, 35]))
    cone = np.clip((cosine - outer) / (inner - outer), 0, 1) ** 2 if spot else 1
    assert_light(scene, 3 * cosine * cone / ((offset**2).sum(-1, keepdims=True) if falloff else 1))


def test_ambient_and_emitted_light():
    matte, linear = card(vd.Lambert(COLOR)), decoded(COLOR)
    assert_light(scene_of(matte, ambient=0.25), 0.25 * linear)
    assert_light(scene_of(matte, ambient="red"), linear * (1, 0, 0))
    assert_light(scene_of(matte, vd.DirectionalLight(intensity=0, ambient="lime"), ambient=1), linear * (1, 2, 1))
    assert_light(scene_of(card(vd.Phong("red", ambient=COLOR)), ambient=0.5), 0.5 * linear)
    assert_light(scene_of(card(vd.Lambert(emissive=COLOR)), ambient=0), linear)
    assert_light(
        scene_of(card(vd.Lambert(emissive=COLOR, emissive_texture=[[(1.0, 0, 1)]])), ambient=0), linear * (1, 0, 1)
    )
    assert_light(scene_of(matte, ambient=0), 0)


def test_the_studio_rig_follows_the_camera():
    front, side = (vd.Camera.look_at(eye, (0, 0, 0)) for eye in ((0, 0, 3), (3, 0, 0)))
    expected = output("radiance", vd.box(), front, samples=1)
    assert expected.max() > 0.2
    assert_light(vd.box(), expected, camera=side)
