import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, card, output, printed_by, scene_of, start_python


def test_unreasonable_scenes_and_cameras_stay_in_bounds_and_finite():
    printed_by(start_python("-m", "tests.engines.fuzzing", VEDUTA_CHECK_BOUNDS=1))


@pytest.mark.parametrize("size", [(1, 1), (333, 77), (3, 130), (16384, 1), (7680, 4320)])
def test_any_size_is_filled_to_its_last_pixel(size):
    camera = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), height=min(size[1] / size[0], 1))
    picture = output("color", card(vd.Unlit((9, 9, 9, 255))), camera, size, samples=1 if size[1] > 999 else 4)
    assert picture.shape == (*size[::-1], 4) and (picture.view("<u4") == 0xFF090909).all()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("size", [(0, 4), (4, -1), (16385, 4), (4.5, 4), 64, "big", (1, 2, 3)]),
        ("samples", [0, 2, 4.0, True, "4"]),
        ("threads", [0, -1, 1.5, "2", True]),
        ("exposure", [-1, np.nan, "bright"]),
        ("camera", ["front", np.eye(4)]),
        ("outputs", ["colour", ("color", 3), ()]),
        ("engine", ["gl", None]),
        ("tone_map", ["filmic"]),
        ("scene", [None, "model.glb"]),
    ],
)
def test_a_bad_argument_is_named(name, values):
    for value in values:
        with pytest.raises(vd.SceneError, match=name):
            vd.render(**{"scene": card(), name: value})


def test_what_float32_cannot_hold_is_refused():
    with pytest.raises(vd.SceneError, match="stray vertex"):
        vd.render(vd.Points([(0, 0, 0), (3e38, 0, 0)]))


@pytest.mark.parametrize(
    ("scene", "camera", "reason"),
    [
        (vd.Scene(), None, "no visible geometry"),
        (card(), vd.Camera.look_at((0, 0, 5), (0, 0, 9)), "behind the camera"),
        (card(), vd.Camera.orthographic((0, 0, 5), (0, 0, 9), height=2), "behind the camera"),
        (card(), vd.Camera.look_at((0, 0, 5), (0, 0, 0), far=2), "near and far"),
        (card(), vd.Camera.look_at((0, 0, 5), (0, 0, 0), near=7), "near and far"),
        (card(), vd.Camera.look_at((9, 0, 5), (9, 0, 0)), "outside the camera's view"),
        (card(vd.Unlit(cull="front")), FRONT, "culled"),
        (card(vd.Unlit(opacity=0)), FRONT, "transparent"),
    ],
)
def test_an_empty_frame_says_why(scene, camera, reason):
    with pytest.warns(UserWarning, match=f"shows nothing.*{reason}"):
        frame = vd.render(scene, camera, size=(9, 9), outputs=("color", "depth", "face_id"))
    assert not frame.color.any() and not frame.depth.any() and (frame.face_id == -1).all()


def test_the_background_fills_color_and_radiance_in_empty_and_busy_tiles():
    frame = vd.render(scene_of(card(), background="red"), FRONT, size=(300, 20), outputs=("color", "radiance"))
    assert (frame.color[:, :139] == (255, 0, 0, 255)).all() and (frame.radiance[:, 161:] == (1, 0, 0)).all()
