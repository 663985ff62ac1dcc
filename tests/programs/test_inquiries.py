from copy import copy

import numpy as np
import pytest

import veduta as vd
from tests.programs.test_material import card, engines, radiance
from veduta.shaders import Vec3, own_normal, tangent, unshadowed, world_normal


def inquire(f, u):
    if u.question == 3:
        return Vec3(f.lights[0].color.x, unshadowed(f, 0).x, unshadowed(f, 1).x)
    answer = own_normal(f) if u.question == 0 else tangent(f) if u.question == 1 else world_normal(f, Vec3(1, 0, 1))
    return answer * 0.5 + 0.5


@pytest.fixture(scope="module")
def asking():
    template = vd.Shader(inquire, uniforms={"question": 0})

    def asking(question):
        material = copy(template)
        material.uniforms["question"] = question
        return material

    return asking


def answer(geometry, engine="raster", **placement):
    scene = vd.Scene()
    scene.add(geometry, **placement)
    return radiance(scene, engine=engine)[7:9, 7:9].mean(axis=(0, 1)) * 2 - 1


@engines
def test_own_normal_is_not_turned_toward_the_ray(asking, engine):
    half_turn, leaning = vd.axis_angle((0, 1, 0), 180), [(0.6, 0, -0.8)] * 4
    np.testing.assert_allclose(answer(card(asking(0)), engine, rotation=half_turn), (0, 0, -1), atol=1e-5)
    np.testing.assert_allclose(answer(card(asking(0), normals=leaning), engine), leaning[0], atol=1e-5)
    np.testing.assert_allclose(answer(vd.sphere(material=asking(0)), engine), (0, 0, 1), atol=0.02)


@engines
def test_tangent_points_along_u(asking, engine):
    np.testing.assert_allclose(
        answer(card(asking(1)), engine, rotation=vd.axis_angle((0, 0, 1), 90)), (0, 1, 0), atol=1e-5
    )
    np.testing.assert_allclose(answer(card(asking(1)), engine, scale=(-1, 1, 1)), (-1, 0, 0), atol=1e-5)
    np.testing.assert_allclose(answer(vd.sphere(material=asking(1)), engine), (1, 0, 0), atol=0.02)


def test_world_normal_allows_for_stretch_and_mirrors(asking):
    np.testing.assert_allclose(answer(card(asking(2)), scale=(-4, 1, 3)), (-0.6, 0, 0.8), atol=1e-5)


def test_unshadowed_sees_through_what_is_in_the_way(asking):
    scene = vd.Scene()
    scene.add(card(asking(3)))
    scene.add(vd.plane(), position=(0, 0, 6), rotation=vd.axis_angle((1, 0, 0), 90))
    scene.add(vd.PointLight(intensity=50), position=(0, 0, 10))
    np.testing.assert_allclose(radiance(scene, shadows=True)[8, 8], (0, 0.5, 0), atol=1e-3)


def test_a_copy_has_its_own_uniforms_and_reports_its_own_changes(asking):
    first = asking(0)
    second = copy(first)
    scene = vd.Scene()
    scene.add(card(second))
    radiance(scene)
    second.uniforms["question"] = 1
    assert first.uniforms["question"] == 0
    np.testing.assert_allclose(radiance(scene)[8, 8], (1, 0.5, 0.5), atol=1e-5)
