import io
import pickle

import numpy as np
import pytest
from PIL import Image

import veduta as vd


@pytest.fixture
def frame():
    color = np.array([[[255, 0, 0, 255], [0, 0, 0, 0]]], np.uint8)
    return vd.Frame({"color": color, "depth": np.array([[2, 0]], np.float32)}, None, {})


def frame_showing(scene, ids):
    return vd.Frame({"object_id": np.array([ids], np.int32)}, None, scene.flatten().layout.nodes_by_id)


def test_it_describes_itself(frame):
    assert (frame.size, frame.outputs) == ((2, 1), ("color", "depth"))
    assert repr(frame) == "<Frame 2x1: color, depth>"


def test_a_missing_output_says_how_to_get_it(frame):
    assert not hasattr(frame, "normal")
    assert not hasattr(frame, "colour")
    with pytest.raises(vd.SceneError, match=r"outputs=\('color', 'depth', 'normal'\)"):
        frame.preview("normal")


def test_rgb_and_over(frame):
    assert frame.rgb().tolist() == [[[255, 0, 0], [255, 255, 255]]]
    assert frame.rgb("black").tolist() == [[[255, 0, 0], [0, 0, 0]]]
    assert frame.over(np.full((1, 2, 3), (1, 2, 3), np.uint8), bgr=True).tolist() == [[[0, 0, 255], [1, 2, 3]]]


@pytest.mark.parametrize("suffix", ["png", "PNG", "jpg", "jpeg", "webp", "tif", "npy"])
def test_save_goes_by_the_suffix(frame, tmp_path, suffix):
    path = tmp_path / f"view 1.5 é.{suffix}"
    frame.save(str(path))
    assert path.read_bytes() == frame.encode(suffix)


def test_edits_to_an_array_are_saved(frame):
    frame.color[0, 1] = 7
    assert Image.open(io.BytesIO(frame.encode())).getpixel((1, 0)) == (7, 7, 7, 7)


def test_a_refused_save_keeps_the_old_file(frame, tmp_path):
    path = tmp_path / "depth.png"
    path.write_bytes(b"old")
    with pytest.raises(vd.SceneError):
        frame.save(path, "depth", depth_scale=1e-9)
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize(("path", "message"), [("out", "suffix"), (io.BytesIO(), r"encode\(\)")])
def test_save_needs_a_name_with_a_suffix(frame, path, message):
    with pytest.raises(vd.SceneError, match=message):
        frame.save(path)


def test_a_notebook_shows_the_colour_or_else_a_preview(frame):
    assert frame._repr_png_() == frame.encode("png")
    depth_only = vd.Frame({"depth": frame.depth}, None, {})
    np.testing.assert_array_equal(Image.open(io.BytesIO(depth_only._repr_png_())), frame.preview("depth"))


def test_it_survives_pickling(frame):
    assert pickle.loads(pickle.dumps(frame)).encode() == frame.encode()


def test_a_mask_covers_a_node_and_what_is_below_it():
    scene = vd.Scene()
    arm = scene.add(vd.box())
    hand = arm.add(vd.box())
    table = scene.add(vd.box(), id=9)
    frame = frame_showing(scene, [0, 1, 2, 9])
    assert frame.mask(arm).tolist() == [[False, True, True, False]]
    assert frame.mask(hand).tolist() == [[False, False, True, False]]
    assert frame.mask(table).tolist() == frame.mask(np.int32(9)).tolist() == [[False, False, False, True]]
    assert frame.mask(scene).tolist() == [[False, True, True, True]]


def test_a_mask_that_cannot_be_known_is_refused():
    scene = vd.Scene()
    leg = scene.add(id=5).add(vd.box())
    frame = frame_showing(scene, [5])
    for node, message in [(leg, "shares id 5"), (vd.Scene().add(vd.box()), "not in the scene"), (vd.box(), "a Node")]:
        with pytest.raises(vd.SceneError, match=message):
            frame.mask(node)
