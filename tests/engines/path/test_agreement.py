"""Converged pictures of matte scenes, against Mitsuba's."""

import numpy as np
import pytest

import veduta as vd

SIDE, SAMPLES, BOUNCES = 24, 1024, 5
EYE, FOV = (0, 0, 3.4), 40
WHITE, RED, GREEN, BLACK = (0.7, 0.7, 0.7), (0.6, 0.1, 0.1), (0.1, 0.5, 0.2), (0, 0, 0)
# Boxes: their colour, half sides, position and turn about +Y.
ROOM = [
    (WHITE, (1, 0.05, 1), (0, -1.05, 0), 0),
    (WHITE, (1, 0.05, 1), (0, 1.05, 0), 0),
    (WHITE, (1, 1, 0.05), (0, 0, -1.05), 0),
    (RED, (0.05, 1, 1), (-1.05, 0, 0), 0),
    (GREEN, (0.05, 1, 1), (1.05, 0, 0), 0),
    (WHITE, (0.3, 0.5, 0.3), (-0.3, -0.49, -0.2), 20),
]
PANEL = (BLACK, (0.5, 0.01, 0.4), (0, 0.95, -0.2), 0)
GLOW, LAMP = (4, 3, 2), (0.4, 0.3, 0.6)


@pytest.fixture(scope="module")
def mitsuba():
    module = pytest.importorskip("mitsuba", reason="it is in the bench extra: pip install mitsuba")
    module.set_variant("scalar_rgb")
    return module


def ours(light):
    scene = vd.Scene(ambient=0)
    for box in ROOM + [PANEL] * (light == "panel"):
        color, half_sides, position, turn = box
        material = vd.Lambert(vd.linear(*color), emissive=vd.linear(*GLOW) if box is PANEL else None)
        rotation = vd.axis_angle((0, 1, 0), turn)
        scene.add(vd.box((2, 2, 2)), material=material, scale=half_sides, position=position, rotation=rotation)
    if light == "lamp":
        scene.add(vd.PointLight(), position=LAMP)
    if light == "sky":
        scene.environment = vd.Environment(np.ones((1, 2, 3)), background=True)
    options = {"size": (SIDE, SIDE), "samples": 4 * SAMPLES, "bounces": BOUNCES, "outputs": "radiance"}
    return vd.render(scene, vd.Camera.look_at(EYE, (0, 0, 0), fov=FOV), engine="path", **options).radiance


def theirs(mitsuba, light):
    move, things = mitsuba.ScalarTransform4f(), {}
    for number, box in enumerate(ROOM + [PANEL] * (light == "panel")):
        color, half_sides, position, turn = box
        things[f"box{number}"] = {
            "type": "cube",
            "to_world": move.translate(position).rotate((0, 1, 0), turn).scale(half_sides),
            "bsdf": {"type": "diffuse", "reflectance": {"type": "rgb", "value": color}},
            **({"glow": {"type": "area", "radiance": {"type": "rgb", "value": GLOW}}} if box is PANEL else {}),
        }
    if light == "lamp":
        things["lamp"] = {"type": "point", "position": LAMP, "intensity": np.pi}
    if light == "sky":
        things["sky"] = {"type": "constant"}
    film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}}
    sensor = {"type": "perspective", "fov": FOV, "to_world": move.look_at(EYE, (0, 0, 0), (0, 1, 0)), "film": film}
    sensor["sampler"] = {"type": "multijitter"}
    integrator = {"type": "path", "max_depth": BOUNCES + 2}
    scene = mitsuba.load_dict({"type": "scene", "integrator": integrator, "sensor": sensor, **things})
    return np.array(mitsuba.render(scene, spp=SAMPLES))


def region_means(picture):
    return picture.reshape(2, SIDE // 2, 2, SIDE // 2, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("light", ["panel", "lamp", "sky"])
def test_each_region_of_a_matte_room_is_as_bright_as_in_mitsuba(mitsuba, light):
    assert region_means(ours(light)) == pytest.approx(region_means(theirs(mitsuba, light)), rel=0.01)
