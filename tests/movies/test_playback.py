import numpy as np
import pytest

import veduta as vd
from veduta.scene.animations import Animation, Track

SLIDE, RISE = Animation("slide", 2.0, 0), Animation("rise", 0.01, 1)


def moving_box():
    scene = vd.Scene()
    node = scene.add(vd.box())
    node._tracks = tuple(
        Track(clip, "position", "linear", np.array([0, clip.duration]), np.array([(0.0, 0, 0), end]))
        for clip, end in [(SLIDE, (8, 0, 0)), (RISE, (0, 1, 0))]
    )
    return scene, node


def test_frames_are_evenly_timed_and_the_scene_is_left_alone():
    scene, node = moving_box()
    movie = vd.animation(scene, fps=2, azimuth=0, elevation=0, size=(200, 50), outputs=("position", "depth"))
    middles = [frame.position[frame.position[..., 2] > 0.499][:, 0].mean() for frame in movie]
    assert middles == pytest.approx([0, 2, 4, 6], abs=0.03)
    assert not node.position.any()


def test_the_framing_holds_still_and_fits_every_frame():
    frames = list(vd.animation(moving_box()[0], fps=5, size=(100, 100), outputs="depth"))
    columns = np.any([frame.depth > 0 for frame in frames], axis=(0, 1)).nonzero()[0]
    assert (columns.min(), columns.max()) == pytest.approx((5, 94), abs=1)
    assert len({tuple(frame.camera.eye) for frame in frames}) == 1


def test_a_camera_of_the_scene_moves_with_its_node():
    scene, node = moving_box()
    node.add(vd.Camera.look_at((0, 0, 3), (0, 0, 0)))
    assert vd.animation(scene, 0, fps=1, size=(8, 8))[1].camera.eye == pytest.approx((4, 0, 3))


def test_a_name_chooses_the_clip_and_a_short_one_has_a_frame():
    assert len(vd.animation(moving_box()[0], name="rise")) == 1


def test_the_ground_holds_still_under_a_jump():
    scene, _ = moving_box()
    camera, options = vd.Camera.look_at((2, 3, 5), (0, 0, 0)), {"size": (48, 48), "ground": "shadow"}
    in_the_air = vd.animation(scene, camera, name="rise", fps=200, **options)[1].color
    scene.animate(0.005, "rise")
    np.testing.assert_array_equal(in_the_air, vd.render(scene, camera, **options | {"ground": -0.5}).color)
    assert (in_the_air != vd.render(scene, camera, **options).color).any()


def test_refusals():
    with pytest.raises(vd.SceneError, match="no animation"):
        vd.animation(vd.box())
    for options, message in [({"name": "jump"}, "'slide', 'rise'"), ({"camera": 0}, "no camera"), ({"fps": 0}, "fps")]:
        with pytest.raises(vd.SceneError, match=message):
            vd.animation(moving_box()[0], **options)
