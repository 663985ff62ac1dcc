from pathlib import Path

import pytest
from PIL import Image


def test_a_folder_gets_eight_frames(veduta):
    result = veduta("turntable square.obj -o spin.v2/ --size 32x24 --background navy --engine ray")
    assert (result.exit_code, result.output) == (0, "")
    assert len(list(Path("spin.v2").iterdir())) == 10
    with Image.open("spin.v2/frame07.png") as frame:
        assert (frame.size, frame.getpixel((0, 0))) == ((32, 24), (0, 0, 128, 255))


def test_a_video_takes_three_seconds(veduta):
    veduta("turntable square.obj -o spin.gif --size 32 --turn camera")
    with Image.open("spin.gif") as video:
        assert (video.n_frames, video.info["duration"]) == (75, 40)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.obj -o spin.avi", "cannot write a movie"),
        ("absent.obj -o nowhere/spin.gif", "folder does not exist"),
        ("absent.obj -o spin.gif --fps 60", "fps for .gif"),
        ("square.obj -o square.png", "one of the model's textures"),
        ("square.obj -o spin --quality 50", "quality"),
        ("square.obj -o spin --variant blue", "no variant"),
    ],
)
def test_refusals(veduta, line, message):
    result = veduta(f"turntable {line}")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
