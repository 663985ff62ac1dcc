import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import veduta as vd
from tests.formats.gltf.rigs import add_clip, turn
from tests.formats.samples import Gltf, refusal


def animated(path, times, values, interpolation="LINEAR"):
    model = Gltf()
    add_clip(model, 0, path, times, values, interpolation)
    return model


def value_at(model, seconds, field):
    scene = vd.load(model.glb())
    scene.animate(seconds)
    return getattr(scene.children[0], field)


@pytest.mark.parametrize(("seconds", "linear", "step"), [(0, 2, 2), (1, 2, 2), (1.5, 3, 2), (3, 6, 6), (9, 0, 0)])
def test_linear_and_step_keys_are_held_outside_their_range(seconds, linear, step):
    for interpolation, expected in (("LINEAR", linear), ("STEP", step)):
        model = animated("translation", [1, 3, 4], [[2, 0, 0], [6, 0, 0], [0, 0, 0]], interpolation)
        assert_allclose(value_at(model, seconds, "position"), [expected, 0, 0])


@pytest.mark.parametrize("seconds", [1, 1.3, 2.5, 3])
def test_cubic_keys_reproduce_a_cubic(seconds):
    keys = [[99] * 3, [1] * 3, [3] * 3, [27] * 3, [27] * 3, [99] * 3]  # t³, whose slope is 3t²
    assert_allclose(value_at(animated("scale", [1, 3], keys, "CUBICSPLINE"), seconds, "scale"), seconds**3)


@pytest.mark.parametrize("sign", [1, -1])
def test_rotations_take_the_shorter_arc_at_constant_speed(sign):
    model = animated("rotation", [0, 1], [turn(0), sign * turn(160)])
    assert_allclose(value_at(model, 0.25, "rotation"), turn(40), atol=1e-6)


def test_cubic_rotations_have_length_one_even_through_zero():
    zero = np.zeros(4)
    for end, middle in ((turn(90), turn(45)), (-turn(0), turn(0))):
        model = animated("rotation", [0, 1], [zero, turn(0), zero, zero, end, zero], "CUBICSPLINE")
        assert_allclose(value_at(model, 0.5, "rotation"), middle, atol=1e-6)


def three_clips():
    model = Gltf()
    model.json["nodes"][0] |= {"name": "square", "translation": [0, 0, 7]}
    add_clip(model, 0, "translation", [0, 2], [[0, 0, 0], [2, 0, 0]], name="slide")
    add_clip(model, 0, "translation", [0, 1], [[0, 0, 0], [0, 5, 0]], name="slide")
    add_clip(model, 0, "scale", [0, 4], [[1, 1, 1], [5, 5, 5]])
    return vd.load(model.glb())


def pose(scene):
    square = scene.find("square")
    return [*square.position, square.scale[0]]


def test_clips_have_distinct_names_and_durations():
    clips = [(clip.name, clip.duration) for clip in three_clips().animations]
    assert clips == [("slide", 2), ("slide_1", 1), ("animation_2", 4)]


def test_a_pose_does_not_depend_on_earlier_ones():
    scene = three_clips()
    scene.animate(1)
    assert pose(scene) == [1, 0, 0, 2]
    scene.animate(1, "slide_1")
    assert pose(scene) == [0, 5, 0, 1]
    scene.animate(1, scene.animations[2])
    assert pose(scene) == [0, 0, 7, 2]


def test_copies_are_animated_by_themselves():
    model, scene = three_clips(), vd.Scene()
    first, second = scene.add(model), scene.add(model)
    assert scene.animations == model.animations
    second.animate(1, "slide")
    assert [pose(each) for each in (model, first, second)] == [[0, 0, 7, 1], [0, 0, 7, 1], [1, 0, 0, 1]]
    for copy in (pickle.loads(pickle.dumps(second)), model.normalized()):
        copy.animate(1, "animation_2")
        assert pose(copy) == [0, 0, 7, 2]


def test_wrong_arguments_are_named():
    with pytest.raises(vd.SceneError, match="one of 'slide', 'slide_1', 'animation_2', not 'run'"):
        three_clips().animate(0, "run")
    with pytest.raises(vd.SceneError, match="the model has none"):
        vd.Scene().animate(0, "run")
    with pytest.raises(vd.SceneError, match="seconds"):
        three_clips().animate(math.nan)


@pytest.mark.parametrize(
    ("path", "times", "values", "cause"),
    [
        ("scale", [1, 0], np.ones((2, 3)), "samplers[0]: the times of its keys must rise"),
        ("scale", [0, 1], np.ones((3, 3)), "2 keys of scale need 6 numbers, not 9"),
        ("scale", [0, math.nan], np.ones((2, 3)), "NaN"),
        ("rotation", [0], np.zeros((1, 4)), "not a quaternion"),
    ],
)
def test_faulty_keys(path, times, values, cause):
    assert cause in refusal(animated(path, times, values).glb())
