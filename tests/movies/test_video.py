import sys

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import veduta as vd

COLORS = [(230, 80, 70), (80, 200, 120), (20, 40, 240)]


def flat(color, size=(31, 17)):
    return np.full((size[1], size[0], len(color)), color, np.uint8)


def write(path, frames, *arguments, **options):
    with vd.VideoWriter(path, *arguments, **options) as video:
        for frame in frames:
            video.write(frame)


def read(path):
    with Image.open(path) as file:
        assert file.info["loop"] == 0
        frames = [(np.array(frame.convert("RGBA")), frame.info["duration"]) for frame in ImageSequence.Iterator(file)]
    return zip(*frames, strict=True)


@pytest.mark.parametrize(("name", "delays"), [("a.gif", (30, 40, 30)), ("a.WEBP", (33, 34, 33))])
def test_frames_and_length_survive(tmp_path, name, delays):
    frames = np.random.default_rng(0).integers(0, 256, (3, 11, 13, 3), np.uint8)  # under 256 colours each
    write(tmp_path / name, frames, 30)
    pictures, durations = read(tmp_path / name)
    assert np.array_equal(np.array(pictures)[..., :3], frames)
    assert durations == delays


@pytest.mark.parametrize("quality", [None, 90])
def test_webp_keeps_alpha_and_leaves_no_trail(tmp_path, quality):
    write(tmp_path / "a.webp", [flat((200, 0, 0, 255)), flat((0, 0, 200, 128)), flat((0, 0, 0, 0))], quality=quality)
    pictures, _ = read(tmp_path / "a.webp")
    assert [picture[8, 8, 3] for picture in pictures] == [255, 128, 0]
    assert pictures[1][8, 8, :3].tolist() == pytest.approx((0, 0, 200), abs=3)


def test_gif_shows_the_background_through_alpha(tmp_path):
    write(tmp_path / "a.gif", [Image.new("RGBA", (4, 4), (255, 0, 0, 51))], background="blue")
    (picture,), _ = read(tmp_path / "a.gif")
    assert picture[0, 0].tolist() == [51, 0, 204, 255]


def test_mp4_keeps_colours_and_pads_odd_sides(tmp_path):
    write(tmp_path / "a.mp4", map(flat, COLORS), 12.5)
    with av.open(tmp_path / "a.mp4") as file:
        frames = list(file.decode(video=0))
    assert [frame.time for frame in frames] == [0, 0.08, 0.16]
    assert {(frame.width, frame.height, frame.format.name) for frame in frames} == {(32, 18, "yuv420p")}
    assert np.abs([frame.to_ndarray(format="rgb24")[8, 8] for frame in frames] - np.array(COLORS)).max() <= 4


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.mp4"])
def test_a_failure_leaves_the_old_file_and_no_other(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(vd.SceneError, match=r"frame 1 has size \(8, 8\)"):
        write(tmp_path / name, [flat(COLORS[0]), flat(COLORS[0], (8, 8))])
    with pytest.raises(vd.SceneError, match="no frames"):
        write(tmp_path / name, [])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_callers_own_error_is_untouched(tmp_path):
    with pytest.raises(FileNotFoundError, match="photo"), vd.VideoWriter(tmp_path / "a.gif"):
        (tmp_path / "photo").read_bytes()


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(vd.VedutaError, match=r"veduta\[video\]"):
        vd.VideoWriter(tmp_path / "a.mp4")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "options", "frame", "message"),
    [
        ("a.avi", {}, None, r"\.gif, \.webp, \.mp4"),
        ("a.gif", {"fps": 60}, None, r"fps for \.gif"),
        ("a.gif", {"quality": 50}, None, "only for WebP and MP4"),
        ("a.mp4", {"quality": 0}, None, "quality"),
        ("a.gif", {"background": "nope"}, None, "background"),
        ("a.gif", {}, np.zeros((4, 4, 3)), "float64"),
        ("a.gif", {}, np.zeros((0, 4, 3), np.uint8), "size"),
    ],
)
def test_refusals(tmp_path, name, options, frame, message):
    with pytest.raises(vd.SceneError, match=message):
        write(tmp_path / name, [frame], **options)


def test_a_closed_writer_takes_no_more(tmp_path):
    video = vd.VideoWriter(tmp_path / "a.gif")
    video.write(flat(COLORS[0]))
    video.close()
    video.close()
    with pytest.raises(vd.SceneError, match="closed"):
        video.write(flat(COLORS[0]))
