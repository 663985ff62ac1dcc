import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import veduta as vd
from veduta.viewer.controllers import FlyController, OrbitController

SIZE = (800, 600)


@given(st.floats(-720, 720), st.floats(-89, 89))
def test_front_follows_from_yaw_and_pitch(yaw, pitch):
    flyer, (a, b) = FlyController(yaw=yaw, pitch=pitch), np.radians([yaw, pitch])
    assert flyer.front == approx([np.sin(a) * np.cos(b), np.sin(b), -np.cos(a) * np.cos(b)])
    assert flyer.right == approx([np.cos(a), 0, np.sin(a)])
    assert flyer.camera().up == approx(flyer.up)


def test_the_mouse_turns_a_twentieth_of_a_degree_a_pixel_and_its_first_event_not_at_all():
    flyer = FlyController()
    flyer.look(500, 400)
    assert (flyer.yaw, flyer.pitch) == (0, 0)
    flyer.look(600, 360)
    assert (flyer.yaw, flyer.pitch) == approx((5, 2))
    flyer.release()
    flyer.look(0, 0)
    assert (flyer.yaw, flyer.pitch) == approx((5, 2))


@pytest.mark.parametrize(("dy", "pitch"), [(-1e5, 89), (1e5, -89)])
def test_pitch_stops_short_of_the_poles(dy, pitch):
    for controller in (FlyController(), OrbitController()):
        controller.drag(0, dy)
        assert controller.pitch == pitch


@pytest.mark.parametrize("frames", [1, 7, 240])
@pytest.mark.parametrize(("keys", "end"), [("w", (0, 0, 2)), ("sa", (-1, 0, 4)), ("wsd", (1, 0, 3)), ("e", (0, 1, 3))])
def test_keys_move_a_unit_a_second_at_any_frame_rate(frames, keys, end):
    flyer = FlyController()
    flyer.keys = set(keys)
    for _ in range(frames):
        flyer.advance(1 / frames)
    assert flyer.position == approx(end)


@pytest.mark.parametrize(("start", "notches", "fov"), [(45, 5, 40), (45, 99, 1), (45, -5, 45), (60, -5, 60)])
def test_the_wheel_zooms_a_flyer_within_limits(start, notches, fov):
    flyer = FlyController(fov=start)
    flyer.wheel(notches)
    assert flyer.fov == fov


@pytest.mark.parametrize(
    ("eye", "up", "end"), [((0, 0, 3), (0, 1, 0), (-3, 0, 0)), ((0, -3, 0), (0, 0, 1), (-3, 0, 0))]
)
def test_dragging_right_carries_the_eye_left_round_the_up_axis(eye, up, end):
    orbit = OrbitController(eye, (0, 0, 0), up)
    orbit.drag(90 / orbit.DEGREES_PER_PIXEL, 0)
    assert (orbit.camera().eye, orbit.camera().up) == (approx(end), approx(up))


@pytest.mark.parametrize("orthographic", [False, True])
def test_panning_keeps_the_target_under_the_pointer(orthographic):
    orbit = OrbitController((2, 1, 3), (0, 1, 0), orthographic=orthographic)
    orbit.pan(50, -20, SIZE[1])
    assert orbit.camera().project((0, 1, 0), SIZE, pixel_center=0.5) == approx([450, 280])


def test_zooming_never_reaches_the_target():
    orbit = OrbitController()
    orbit.wheel(2)
    assert orbit.distance == approx(3 / 1.15**2)
    for _ in range(100):
        orbit.wheel(100)
    assert orbit.camera().eye == approx([0, 0, 3e-4])


def test_centering_keeps_the_direction_and_the_depth_of_the_point():
    orbit = OrbitController()
    orbit.center((0.2, 0.1, 1))
    assert (orbit.eye, orbit.distance) == (approx([0.2, 0.1, 3]), approx(2))


def test_an_orbit_needs_a_direction():
    with pytest.raises(vd.SceneError, match="target"):
        OrbitController((1, 1, 1), (1, 1, 1))
