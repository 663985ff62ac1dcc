import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation, Slerp

from veduta import SceneError
from veduta import transform as tf

angles = st.tuples(*[st.floats(-360, 360)] * 3)
rotations = angles.map(lambda xyz: Rotation.from_euler("xyz", xyz, degrees=True))
every_order = pytest.mark.parametrize("order", tf.ORDERS)
both_axes = pytest.mark.parametrize("axes", ["body", "world"])


def close(actual, expected, tolerance=1e-8):
    assert_allclose(actual, expected, rtol=0, atol=tolerance)


def test_a_quarter_turn_about_z_takes_x_to_y():
    close(tf.apply(tf.rotate(tf.axis_angle((0, 0, 5), 90)), (1, 0, 0)), (0, 1, 0))


def test_compose_scales_then_rotates_then_moves():
    turn = tf.axis_angle((0, 0, 1), 90)
    matrix = tf.compose((10, 0, 0), turn, (2, 3, 4))
    close(tf.apply(matrix, [(1, 0, 0)]), [(10, 2, 0)])
    close(matrix, tf.translate((10, 0, 0)) @ tf.rotate(turn) @ tf.scale((2, 3, 4)))


@every_order
@both_axes
@given(angles)
def test_euler_agrees_with_scipy_and_comes_back(order, axes, xyz):
    in_order = [xyz["xyz".index(letter)] for letter in order]
    expected = Rotation.from_euler(order.upper() if axes == "body" else order, in_order, degrees=True).as_matrix()
    close(tf.to_matrix(tf.euler(xyz, order, axes=axes)), expected)
    close(tf.to_matrix(tf.euler(tf.to_euler(expected, order, axes=axes), order, axes=axes)), expected)


@every_order
@both_axes
def test_to_euler_returns_the_same_angles(order, axes):
    close(tf.to_euler(tf.euler((10, -20, 30), order, axes=axes), order, axes=axes), (10, -20, 30))


@every_order
@both_axes
@pytest.mark.parametrize("middle", [90, -90, 90 - 1e-7, -90 + 1e-5])
def test_gimbal_lock(order, axes, middle):
    xyz = [25.0, 70.0, -40.0]
    xyz["xyz".index(order[1])] = middle
    matrix = tf.to_matrix(tf.euler(xyz, order, axes=axes))
    found = tf.to_euler(matrix, order, axes=axes)
    close(tf.to_matrix(tf.euler(found, order, axes=axes)), matrix)
    if abs(middle) == 90:
        assert found["xyz".index(order[2])] == 0


@given(rotations)
def test_every_form_of_a_rotation_agrees(rotation):
    matrix = rotation.as_matrix()
    for form in (rotation, matrix, 3 * rotation.as_quat(), tf.axis_angle(*tf.to_axis_angle(matrix))):
        close(tf.to_matrix(form), matrix)
        assert tf.to_quaternion(form)[3] >= 0


@given(rotations, rotations, st.floats(0, 1))
def test_multiply_and_slerp_agree_with_scipy(a, b, fraction):
    close(tf.to_matrix(tf.multiply(a, b)), a.as_matrix() @ b.as_matrix())
    if (a.inv() * b).magnitude() < 3.14:  # half a turn has two shortest ways
        expected = Slerp([0, 1], Rotation.concatenate([a, b]))(fraction).as_matrix()
        close(tf.to_matrix(tf.slerp(a, -b.as_quat(), fraction)), expected)


@given(rotations, st.tuples(*[st.sampled_from([-2, 0, 1e-6, 1, 1e6])] * 3))
def test_decompose_undoes_compose(rotation, scale):
    matrix = tf.compose((1, 2, 3), rotation, scale)
    close(tf.compose(*tf.decompose(matrix)), matrix, 1e-7)


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_decompose_at_the_ends_of_the_range(factor):
    assert_allclose(tf.decompose(tf.scale(factor))[2], factor)


def test_normal_matrix():
    matrix = tf.compose((1, 2, 3), tf.euler((10, 20, 30), "xyz"), (-1, 2, 5))
    close(tf.normal_matrix(matrix), np.linalg.inv(matrix[:3, :3]).T)
    close(tf.normal_matrix(np.diag([1, 0, 1])) @ (1, 1, 1), (0, 1, 0))


def test_look_at_puts_the_target_ahead():
    close(tf.apply(tf.look_at((5, 1, 0), (0, 1, 0)), [(0, 1, 0), (0, 2, -1)]), [(0, 0, -5), (1, 1, -5)])


@pytest.mark.parametrize("up", [*np.eye(3), *-np.eye(3), np.array([1.0, 2, 3])])
@pytest.mark.parametrize("nudge", [0, 1e-15, 1e-11])
def test_look_at_along_up(up, nudge):
    view = tf.look_at(up * 3 + nudge, (0, 0, 0), up)[:3, :3]
    close(view @ view.T, np.eye(3), 1e-12)
    assert np.linalg.det(view) > 0


def test_both_ways_to_a_perspective_matrix_agree():
    top = 0.1 * np.tan(np.radians(22.5))
    box = (-2 * top, 2 * top, -top, top, 0.1, 50)
    close(tf.orthographic(*box) @ tf.squeeze(0.1, 50), tf.perspective(45, 2, 0.1, 50))
    close(tf.frustum(*box), tf.perspective(45, 2, 0.1, 50))


def test_projections_take_their_corners_to_the_cube():
    box, cube = (1, 3, -2, 5, 2, 10), [(-1, -1, -1), (1, 1, 1)]
    close(tf.apply(tf.orthographic(*box), [(1, -2, -2), (3, 5, -10)]), cube)
    close(tf.apply(tf.frustum(*box), [(1, -2, -2), (15, 25, -10)]), cube)
    close(tf.orthographic(*box) @ tf.squeeze(2, 10), tf.frustum(*box))
    close(tf.apply(tf.perspective(90, 1, 2, np.inf), [(-2, -2, -2), (1e12, 1e12, -1e12)]), cube)


@pytest.mark.parametrize(
    ("call", "culprit"),
    [
        (lambda: tf.axis_angle((0, 0, 0), 10), "axis"),
        (lambda: tf.axis_angle((0, 0, 1), np.nan), "degrees"),
        (lambda: tf.euler((1, 2), "xyz"), "degrees_xyz"),
        (lambda: tf.euler((1, 2, 3), "xyx"), "order"),
        (lambda: tf.euler((1, 2, 3), "xyz", axes="local"), "axes"),
        (lambda: tf.to_matrix((0, 0, 0, 0)), "rotation"),
        (lambda: tf.to_matrix((0, 90, 0)), "rotation"),
        (lambda: tf.to_matrix(np.diag([1, 1, -1])), "rotation"),
        (lambda: tf.to_matrix(2 * np.eye(3)), "rotation"),
        (lambda: tf.translate("123"), "offset"),
        (lambda: tf.decompose(tf.translate((1, 2, 3)).T), "matrix"),
        (lambda: tf.look_at((1, 1, 1), (1, 1, 1)), "eye and target"),
        (lambda: tf.perspective(180, 1, 1, 2), "fov"),
        (lambda: tf.perspective(45, 1, 0, 2), "near"),
        (lambda: tf.perspective(45, 1, 2, 2), "far"),
        (lambda: tf.perspective(45, 1, 2, np.ones(2)), "far"),
        (lambda: tf.orthographic(1, 1, 0, 1, 0, 1), "left and right"),
    ],
)
def test_errors_name_the_argument(call, culprit):
    with pytest.raises(SceneError, match=f"^{culprit} must"):
        call()


def test_the_public_functions_are_those_in_the_manual_and_have_docstrings():
    listed = set()
    for page, heading in ("scenes.md", "Transforms"), ("cameras.md", "Matrices"):
        text = (Path(__file__).parents[1] / "docs" / page).read_text(encoding="utf-8")
        section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        listed |= set(re.findall(r"`(\w+)\(", section))
    assert listed == set(tf.__all__)
    assert all(getattr(tf, name).__doc__ for name in tf.__all__)
