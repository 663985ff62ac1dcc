"""The examples that docs/recipes.md lists, against what their numbers imply."""

import json
import runpy
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


def test_overlay_on_photo(run):
    photo = np.array(run("overlay_on_photo")["photo"])
    for name, scale in (("overlay.png", 12500 / 50), ("weak_overlay.png", 240)):
        y, x = np.nonzero((pixels(name) != photo).any(axis=-1))
        expected = np.array([320, 320, 240, 240]) + scale * np.array([-0.4, 1.0, -0.7, 0.7])
        assert [x.min(), x.max() + 1, y.min(), y.max() + 1] == pytest.approx(expected, abs=1)


def test_overlay_on_video(run):
    run("overlay_on_video")
    with av.open("footage.mp4") as footage, av.open("overlay.mp4") as overlay:
        assert overlay.streams.video[0].average_rate == 30
        before, after = (
            np.array([each.to_ndarray(format="rgb24") for each in video.decode(video=0)], int)
            for video in (footage, overlay)
        )
    assert before.shape == after.shape == (30, 240, 320, 3)
    assert abs(before - after)[:, :, :60].mean() < 3
    assert (after[:, 120, 210, 0] > after[:, 120, 210, 2] + 40).all()  # the ring's side stays on its axis


def test_bop_ground_truth(run):
    run("bop_ground_truth")
    front, behind, at_the_edge = json.loads(Path("scene_gt_info.json").read_text())["0"]
    assert front["visib_fract"] == 1
    assert behind["px_count_visib"] < behind["px_count_valid"] == behind["px_count_all"]
    assert at_the_edge["bbox_obj"][0] < 0 == at_the_edge["bbox_visib"][0]
    visible = sum(pixels(f"mask_visib/000000_{index:06}.png").astype(int) for index in range(3))
    assert (visible == 255 * (pixels("depth/000000.png") > 0)).all()


def test_pose_templates(run):
    run("pose_templates")
    assert np.load("poses.npy").shape == (12, 4, 4)
    # Upright and seen from the side, the cone has half its radius half-way up.
    assert np.load("template04_depth.npy")[242, 325] == pytest.approx(0.4 - 0.025, abs=5e-4)
    red, green, _, alpha = pixels("template04.png")[242, 325]
    assert red > 200 > green and alpha == 255


def test_room_depth(run):
    run("room_depth")
    assert pixels("depth0.png")[[240, 350], 320].tolist() == [5000, 3500]
    assert pixels("depth2.png").all()


def test_virtual_scan(run):
    run("virtual_scan")
    with np.load("scan.npz") as scan:
        points, normals, labels = scan["points"], scan["normals"], scan["labels"]
    assert np.allclose(abs(points[labels == 1] + (0.5, 0, 0)).max(axis=1), 0.4, atol=1e-4)
    errors = abs((points[labels == 2] - (0.5, 0, 0)) / 0.4 - normals[labels == 2])
    assert np.quantile(errors, 0.999) < 0.01  # on the very outline, a back face can show


def test_robot_views(run):
    names = run("robot_views")
    camera = names["camera"].resolve(names["robot"])
    for mask, angle in zip(np.load("hand_masks.npy"), np.radians(names["trajectory"]), strict=True):
        hand = 0.8 * np.cos(angle), 0, 0.5 + 0.8 * np.sin(angle)
        assert np.argwhere(mask).mean(axis=0)[::-1] == pytest.approx(camera.project(hand, (320, 240)), abs=2)


def test_stl_thumbnail(run):
    run("stl_thumbnail")
    widths = (pixels("thumbnail.png")[..., 3] > 0).sum(axis=1)
    assert 0 == widths[0] < widths[60] < widths[120] < widths[180]  # the cone stands on its base


def test_point_cloud_rgbd(run):
    ground = run("point_cloud_rgbd")["ground"]
    depth, rows = pixels("cloud_depth.png")[700:], np.load("cloud_rows.npy")[700:]
    assert (rows >= 0).mean() > 0.1
    assert abs(depth[rows >= 0] / 1000 - ground[rows[rows >= 0], 2]).max() < 0.001


def test_notebook_cells(run):
    names = run("notebook_cells")
    assert {names[cell]._repr_png_()[:4] for cell in ("frame", "depth", "spin")} == {b"\x89PNG"}
