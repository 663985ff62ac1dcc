import pickle
from math import pi

import pytest
from numpy.testing import assert_allclose

import veduta as vd
from tests.formats.documents import ARM


def place(root, name):
    return root.find(name).world_from_local[:3, 3]


def test_joints_start_as_near_to_zero_as_they_can():
    joints = vd.load(ARM).joints
    assert [(name, each.kind, each.value, each.limits) for name, each in joints.items()] == [
        ("turn", "revolute", 0, (-2, 3.14)),
        ("grip", "prismatic", 0.5, (0.5, 4)),
    ]


@pytest.mark.parametrize("pose", [{"degrees": {"grip": 1, "turn": 90}}, {"degrees": [90, 1]}, {"radians": [pi / 2, 1]}])
def test_a_pose_moves_links_mimics_and_bounds(pose):
    scene = vd.load(ARM)
    assert scene.bounds[1, 1] == 1
    scene.set_joints(**pose)
    assert_allclose([place(scene, "left"), place(scene, "right")], [(-1, 2, 2), (0.75, 0, 2)], atol=1e-12)
    assert scene.bounds[1, 1] == pytest.approx(2.5)


def test_limits_stop_a_joint_and_warn_unless_by_rounding():
    scene = vd.load(ARM)
    scene.set_joints(degrees={"turn": 180})
    with pytest.warns(vd.VedutaWarning, match=r"'turn' \(-2 to 3.14\)"):
        scene.set_joints(radians={"turn": -90})
    assert scene.joints["turn"].value == -2


@pytest.mark.parametrize("copy", [vd.Scene.normalized, lambda scene: pickle.loads(pickle.dumps(scene))])
def test_a_copy_moves_on_its_own(copy):
    robot = vd.load(ARM)
    other = copy(robot)
    other.set_joints(degrees={"grip": 2})
    assert (other.find("right").position[1], robot.find("right").position[1]) == (-1.75, -0.25)


def test_robots_in_one_scene_keep_their_mimics_apart():
    scene, robot = vd.Scene(), vd.load(ARM)
    first = scene.add(robot)
    second = first.find("base").add(robot)
    assert list(scene.joints) == ["turn", "grip", "turn#2", "grip#2"]
    scene.set_joints(degrees={"grip#2": 3})
    first.find("left").set_joints(degrees=[2])
    assert (first.find("right").position[1], second.find("right").position[1]) == (-1.75, -2.75)


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        ({}, "either"),
        ({"degrees": [1, 1], "radians": [1, 1]}, "either"),
        ({"degrees": [1]}, "each of the 2 joints"),
        ({"degrees": {"turn": 1, "twin": 1}}, "'turn', 'grip'"),
        ({"radians": [1, float("nan")]}, "grip"),
    ],
)
def test_a_wrong_pose_moves_nothing(pose, cause):
    scene = vd.load(ARM)
    with pytest.raises(vd.SceneError, match=cause):
        scene.set_joints(**pose)
    assert scene.joints["turn"].value == 0
