import numpy as np
import pytest
from pytest import approx

import veduta as vd
from tests.viewer.visiting import CAMERA
from veduta.viewer.navigation import Navigation

SIZE = (400, 300)
CAMERAS = {
    "framing": None,
    "level": vd.Camera.look_at((2, 1, 3), (0.2, 0, 0), fov=60),
    "rolled": vd.Camera.look_at((2, 1, 3), (0, 0, 0), up=(1, 1, 0)),
    "from above": vd.Camera.look_at((0, 4, 0), (0, 0, 0)),
    "orthographic": vd.Camera.orthographic((2, 1, 3), (0, 0, 0), height=3),
}
each_camera = pytest.mark.parametrize("camera", CAMERAS.values(), ids=CAMERAS)


def corners_seen(scene, camera):
    return camera.resolve(scene, SIZE).project(vd.box().vertices, SIZE)


@each_camera
@pytest.mark.parametrize("up", ["+y", "+z"])
def test_taking_over_a_camera_moves_nothing(scene, camera, up):
    scene.up = up
    navigation = Navigation(scene, camera, "orbit", None)
    before = corners_seen(scene, navigation.camera)
    navigation.controller(SIZE)
    assert corners_seen(scene, navigation.camera) == approx(before, abs=1e-6)


@each_camera
def test_the_copied_camera_gives_the_same_view(scene, camera):
    navigation = Navigation(scene, camera, "orbit", None)
    navigation.controller(SIZE).drag(40, 25)
    copied = eval(navigation.as_python(SIZE), {"vd": vd})
    assert corners_seen(scene, copied) == approx(corners_seen(scene, navigation.camera), abs=0.05)


@each_camera
def test_framing_all_keeps_the_direction(scene, camera):
    navigation = Navigation(scene, camera, "orbit", None)
    navigation.controller(SIZE).pan(900, 0, 300)
    direction = navigation.camera.forward
    navigation.frame_all(SIZE)
    pixels = corners_seen(scene, navigation.camera)
    assert navigation.camera.forward == approx(direction)
    assert (pixels > 0).all() and (pixels < SIZE).all() and np.ptp(pixels[:, 1]) > 200


def test_switching_to_flying_keeps_the_view(scene):
    navigation = Navigation(scene, None, "orbit", None)
    navigation.controller(SIZE).drag(40, 25)
    before = corners_seen(scene, navigation.camera)
    navigation.switch("fly")
    navigation.controller(SIZE)
    assert corners_seen(scene, navigation.camera) == approx(before)


def test_the_distance_flown_is_from_press_to_release(scene):
    navigation = Navigation(scene, CAMERA, "fly", 2.0)
    flyer = navigation.controller(SIZE)
    navigation.fly_until(10.0)
    flyer.keys = {"w"}
    for time in (10.1, 10.4, 10.3, 10.75):
        navigation.fly_until(time)
    assert navigation.camera.eye == approx([0, 0, 1.5])


def test_an_empty_scene_is_framed_when_it_first_holds_something():
    scene = vd.Scene()
    navigation = Navigation(scene, None, "orbit", None)
    assert navigation.camera is not navigation.camera
    node = scene.add(vd.box(), position=(100, 0, 0))
    framed = navigation.camera
    node.position = (0, 0, 0)
    assert navigation.camera is framed and framed.eye[0] > 100
