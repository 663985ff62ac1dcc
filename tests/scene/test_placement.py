import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import veduta as vd
from veduta import transform as tf

X90, Y90, Z90 = (vd.axis_angle(axis, 90) for axis in np.eye(3))


@pytest.fixture
def node():
    return vd.Scene().add(rotation=Z90, scale=2).add(rotation=Y90, scale=3)


@pytest.mark.parametrize(("space", "end"), [("local", (0, 0, -2)), ("parent", (0, 2, 0)), ("world", (1, 0, 0))])
def test_translate(node, space, end):
    assert_allclose(node.translate((1, 0, 0), space=space).world_from_local[:3, 3], end, atol=1e-12)


@pytest.mark.parametrize("by_matrix", [False, True])
@pytest.mark.parametrize(
    ("space", "turns"), [("local", (Z90, Y90, X90)), ("parent", (Z90, X90, Y90)), ("world", (X90, Z90, Y90))]
)
def test_rotate_turns_on_the_spot(node, space, turns, by_matrix):
    node.position = (1, 0, 0)
    if by_matrix:
        node.matrix = node.matrix
    expected = tf.compose((0, 2, 0), tf.multiply(turns[0], tf.multiply(*turns[1:])), 6)
    assert_allclose(node.rotate(X90, space=space).world_from_local, expected, atol=1e-12)


def test_a_matrix_is_kept_exactly_and_can_be_edited_by_part(node):
    sheared = np.array([[1, 0.5, 0, 4], [0, 1, 0, 5], [0, 0, -1, 6], [0, 0, 0, 1]])
    node.matrix = sheared
    node.position = (0, 0, 0)
    assert np.array_equal(node.matrix[:, :3], sheared[:, :3])
    node.matrix = tf.compose((1, 2, 3), X90, (4, 5, 6))
    node.rotation = Rotation.from_quat(Z90)
    assert_allclose(node.matrix, tf.compose((1, 2, 3), Z90, (4, 5, 6)), atol=1e-12)


def test_editing_in_place_is_refused_rather_than_lost(node):
    for array in (node.position, node.rotation, node.scale, node.matrix, node.world_from_local):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
