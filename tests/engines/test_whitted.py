from typing import NamedTuple

import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import radiance
from tests.rigs import FRONT, card, output, scene_of, unit


class Ball(NamedTuple):
    center: tuple
    radius: float
    ambient: tuple
    diffuse: tuple
    specular: tuple
    shininess: float
    mirror: tuple


class Bulb(NamedTuple):
    position: tuple
    ambient: tuple
    diffuse: tuple
    specular: tuple


BALLS = [
    Ball((-0.65, 0.1, 0), 0.6, (0.2, 0, 0), (0.7, 0.1, 0.1), (0.9, 0.9, 0.9), 30, (0.5, 0.5, 0.4)),
    Ball((0.6, 0, 0.1), 0.5, (0, 0.1, 0.2), (0.1, 0.3, 0.6), (0.5, 0.8, 0.5), 8, (0.6, 0.7, 0.8)),
    Ball((0, -20.5, 0), 20, (0.1, 0.1, 0.1), (0.5, 0.5, 0.4), (0, 0, 0), 1, (0.2, 0.2, 0.2)),
    Ball((3, 6, 3), 1.5, (0.3, 0.3, 0), (0.5, 0.5, 0), (0, 0, 0), 1, (0, 0, 0)),  # beyond the first bulb
]
BULBS = [
    Bulb((1.5, 3, 1.5), (0.3, 0.3, 0.3), (0.8, 0.7, 0.6), (1, 1, 0.8)),
    Bulb((-3, 1, 2), (0.1, 0.2, 0.3), (0.3, 0.3, 0.5), (0.4, 0.2, 0.6)),
]
SKY = (0.1, 0.2, 0.4)


def dot(a, b):
    return (a * b).sum(axis=-1, keepdims=True)


def nearest_ball(origins, directions):
    distances = []
    for ball in BALLS:
        offset = origins - ball.center
        room = dot(offset, directions) ** 2 - dot(offset, offset) + ball.radius**2
        distance = -dot(offset, directions) - np.sqrt(abs(room))
        distances.append(np.where((room > 0) & (distance > 1e-9), distance, np.inf))
    return np.min(distances, axis=0), np.argmin(distances, axis=0)[..., 0]


def textbook(origins, directions, bounces, highlight, mirrors_surface):
    distance, index = nearest_ball(origins, directions)
    center, _, ambient, diffuse, specular, shininess, mirror = (
        np.array(each)[index] for each in zip(*BALLS, strict=True)
    )
    points = origins + directions * np.minimum(distance, 1e3)
    normals, color = unit(points - center), 0
    for bulb in BULBS:
        to_light = unit(bulb.position - points)
        cosine = dot(normals, to_light)
        is_lit = (cosine > 0) & (nearest_ball(points, to_light)[0] > dot(bulb.position - points, to_light))
        aim = dot(normals, unit(to_light - directions))
        aim = aim if highlight == "blinn" else dot(2 * cosine * normals - to_light, -directions)
        shine = specular * bulb.specular * np.maximum(aim, 0) ** shininess[..., None]
        color = color + ambient * bulb.ambient + is_lit * (diffuse * bulb.diffuse * cosine + shine)
    if bounces:
        onward = directions - 2 * dot(directions, normals) * normals
        weight = np.minimum(color, 1) if mirrors_surface else mirror
        color = color + weight * textbook(points, onward, bounces - 1, highlight, mirrors_surface)
    return np.where(np.isfinite(distance), color, SKY)


@pytest.mark.parametrize("bounces", [0, 1, 2, 5])
@pytest.mark.parametrize(("highlight", "mirrors_surface"), [("blinn", False), ("phong", False), ("blinn", True)])
@pytest.mark.parametrize("linear_light", [False, True])
def test_mirrored_spheres_follow_the_textbook(bounces, highlight, mirrors_surface, linear_light):
    def color(amounts):
        return vd.linear(*amounts) if linear_light else np.array(amounts, float)

    scene, camera = (
        vd.Scene(background=color(SKY), linear_light=linear_light),
        vd.Camera.look_at((0, 0.6, 3), (0, 0, 0)),
    )
    for ball in BALLS:
        material = vd.Phong(color(ball.diffuse), ambient=color(ball.ambient), specular=color(ball.specular))
        material.shininess, material.highlight = ball.shininess, highlight
        material.mirror = "surface" if mirrors_surface else color(ball.mirror)
        scene.add(vd.sphere(ball.radius), position=ball.center, material=material)
    for bulb in BULBS:
        colors = {"color": color(bulb.diffuse), "ambient": color(bulb.ambient), "specular": color(bulb.specular)}
        scene.add(vd.PointLight(falloff=False, **colors), position=bulb.position)

    rays, options = camera.rays((80, 60)), {"engine": "ray", "bounces": bounces, "samples": 1}
    expected = textbook(*rays, bounces, highlight, mirrors_surface)
    if linear_light:
        errors = abs(radiance(scene, camera, (80, 60), **options) - expected)
    else:
        errors = abs(output("color", scene, camera, (80, 60), **options)[..., :3] / 255 - expected.clip(0, 1))
    assert (errors.max(axis=-1) > 0.004).sum() <= 3
    if bounces in (1, 2):
        assert (abs(expected - textbook(*rays, bounces - 1, highlight, mirrors_surface)) > 0.02).sum() > 30


def fresnel(angle, ratio):
    """The angle beyond a boundary, and the share that is reflected, by the sine and tangent laws."""
    if np.sin(angle) * ratio >= 1:
        return 0.0, 1.0
    bent = np.arcsin(np.sin(angle) * ratio)
    across, along = np.sin(angle - bent) / np.sin(angle + bent), np.tan(angle - bent) / np.tan(angle + bent)
    return bent, (across**2 + along**2) / 2


def one_ray(scene, degrees, **options):
    """The light that comes back along a ray to the origin, which leans from +Z toward -X."""
    angle = np.radians(degrees)
    camera = vd.Camera.orthographic(np.array([-np.sin(angle), 0, np.cos(angle)]) * 0.5, (0, 0, 0), height=1e-3)
    return radiance(scene, camera, (1, 1), engine="ray", **options)[0, 0]


@pytest.mark.parametrize("degrees", [0.01, 20, 41, 42.5, 56.3, 80])
@pytest.mark.parametrize("ior", [1.33, 1.5, 2.4])
@pytest.mark.parametrize("side", ["outside", "inside", "mirrored", "clockwise"])
def test_glass_follows_snell_and_fresnel(degrees, ior, side):
    # A red ceiling shows the reflection. Below, blue shows the refraction, and green where that lands.
    scene, glass = vd.Scene(ambient=0), vd.Phong(transmission=1, ior=ior, cull="back")
    glass.front = "cw" if side == "clockwise" else "ccw"
    turn = vd.axis_angle((0, 1, 0), 180 * (side == "inside"))
    scene.add(card(glass), rotation=turn, scale=(-1 if side == "mirrored" else 1, 1, 1), position=(0.1, 0.2, 0))
    scene.add(card(vd.Unlit("red"), z=1), scale=(20, 20, 1))
    ramp = [vd.linear(0, green, 1) for green in (0, 1, 1, 0)]
    scene.add(card(vd.Unlit(), z=-1, colors=[tuple(each)[:3] for each in ramp]), scale=(20, 20, 1))
    bent, reflectance = fresnel(np.radians(degrees), ior if side in ("inside", "clockwise") else 1 / ior)
    expected = reflectance, (1 - reflectance) * (0.5 + np.tan(bent) / 40), 1 - reflectance
    np.testing.assert_allclose(one_ray(scene, degrees), expected, atol=1e-4)


@pytest.mark.parametrize("shape", [vd.sphere(0.2), vd.box((1, 1, 0.2))], ids=repr)
def test_light_through_glass_sums_its_inner_reflections(shape):
    scene = scene_of(card(vd.Unlit(), z=-1), ambient=0)
    scene.add(shape, material=vd.Phong(transmission=1, ior=2))
    r = 1 / 9
    for bounces, expected in ((1, 0), (2, (1 - r) ** 2), (4, (1 - r) ** 2 * (1 + r * r)), (32, (1 - r) / (1 + r))):
        np.testing.assert_allclose(one_ray(scene, 0, bounces=bounces), expected, atol=3e-4)


@pytest.mark.parametrize("mirror", [None, "gray", "white"])
def test_clear_glass_neither_makes_nor_loses_light(mirror):
    scene = vd.Scene(background="white", ambient=0)
    scene.add(vd.sphere(0.9), material=vd.Phong(transmission=1, mirror=mirror))
    np.testing.assert_allclose(radiance(scene, FRONT, engine="ray", bounces=32), 1, atol=0.01)


def test_glass_is_solid_without_bounces():
    scene = scene_of(card(vd.Phong("red", transmission=1, mirror="white")), background="blue", ambient=1)
    for options in ({"bounces": 0}, {"engine": "ray", "bounces": 0}):
        assert (output("color", scene, **options) == (255, 0, 0, 255)).all()


def test_a_transparent_background_shows_through_glass_but_data_stops_at_it():
    scene = scene_of(card(vd.Phong(transmission=1)), ambient=0)
    frame = vd.render(scene, FRONT, size=(4, 4), engine="ray", outputs=("color", "depth"))
    assert (frame.color[..., 3] == round(0.04 * 255)).all() and np.allclose(frame.depth, 5)


def test_facing_mirrors_stop_after_the_bounces():
    wall = vd.Phong("black", emissive=vd.linear(0.01, 0.01, 0.01), mirror="white")
    for bounces in (0, 1, 6, 32):
        found = one_ray(scene_of(card(wall), card(wall, z=1), ambient=0), 0, bounces=bounces)
        np.testing.assert_allclose(found, 0.01 * (bounces + 1), rtol=1e-4)


def in_a_mirror(*things):
    """What `FRONT` sees of things behind it, in a flat mirror."""
    scene = scene_of(card(vd.Phong("black", mirror="white")), *things, ambient=0)
    return radiance(scene, FRONT, (16, 16), engine="ray")


def test_a_mirror_shows_blending_cut_outs_and_culling_but_no_lines():
    holes = vd.Texture(np.array([[(0, 1, 0, 0.0), (0, 1, 0, 1.0)]]), filter="nearest")
    found = in_a_mirror(
        vd.Lines([(-1, 0, 6), (1, 0, 6)], width=9),
        card(vd.Unlit(cull="back"), z=6.5),
        card(vd.Unlit("red", opacity=0.25), z=7),
        card(vd.Unlit(texture=holes, alpha_mode="cutout"), z=8),
        card(vd.Unlit("blue"), z=9),
    )
    assert np.allclose(found[:, :8], (0.25, 0, 0.75), atol=1e-5) and np.allclose(
        found[:, 8:], (0.25, 0.75, 0), atol=1e-5
    )


def checks(side):
    return np.indices((side, side)).sum(axis=0) % 2 * 255


def test_a_texture_in_a_flat_mirror_is_filtered_as_if_it_stood_behind_it():
    material = vd.Unlit(texture=np.random.default_rng(0).random((128, 128, 3)) ** 4)
    camera, direct = vd.Camera.look_at((0, 0, 1), (0, 0, 0), fov=15), scene_of(card(material, z=-3))
    mirrored = scene_of(card(vd.Phong("black", mirror="white")), card(material, z=3), ambient=0)
    expected = radiance(direct, camera, (24, 24))
    np.testing.assert_allclose(radiance(mirrored, camera, (24, 24), engine="ray"), expected, atol=0.005)
    np.testing.assert_allclose(in_a_mirror(card(vd.Unlit(texture=checks(256)), z=7)), 0.5, atol=0.01)


@pytest.mark.parametrize(
    "material", [vd.Phong("black", mirror="white"), vd.Phong(transmission=1)], ids=["mirror", "glass"]
)
def test_fine_checks_in_a_ball_blur_to_grey(material):
    scene = vd.Scene(ambient=0)
    scene.add(vd.sphere(), material=material)
    scene.add(vd.box(12), material=vd.Unlit(texture=checks(512)))
    np.testing.assert_allclose(radiance(scene, FRONT, engine="ray", bounces=32)[6:-6, 6:-6], 0.5, atol=0.05)


def test_rasterized_glass_leaves_the_pixels_beside_it_as_they_were():
    scene, camera = vd.Scene(), vd.Camera.look_at((0, 0, 6), (0, 0, 0))
    scene.add(vd.sphere(segments=12), position=(-1.2, 0, 0), material=vd.Phong(shininess=2000, specular="white"))
    pane = scene.add(vd.box(), position=(1.2, 0, 0), material=vd.Phong())
    without = vd.render(scene, camera, size=(64, 64), outputs="radiance").radiance
    pane.material = vd.Phong(transmission=1)
    with_glass = vd.render(scene, camera, size=(64, 64), outputs="radiance").radiance
    np.testing.assert_allclose(with_glass[:, :32], without[:, :32], atol=1e-4)


def test_branches_that_multiply_at_every_bounce_are_cut_back_and_still_add_up():
    scene = vd.Scene(background="white", ambient=0)
    for index in range(12):
        scene.add(card(vd.Phong("white", specular="black", transmission=1, ior=4), z=-index / 4))
    assert output("radiance", scene, size=(2, 2), engine="ray", samples=1, bounces=32) == pytest.approx(1, abs=0.2)
