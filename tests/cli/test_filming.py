import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence


@pytest.fixture
def fox(veduta, assets):
    shutil.copy(assets / "gltf" / "Fox" / "Fox.glb", "fox.glb")
    return lambda line: veduta(f"render fox.glb --size 64x48 {line}")


@pytest.mark.parametrize("line", ["-o run.gif --azimuth 90", "-o run.webp --eye 300,50,0"])
def test_an_animation_plays_inside_the_picture(fox, line):
    assert fox(f"{line} --animation Run --fps 10 --background white").exit_code == 0
    with Image.open(line.split()[1]) as video:
        frames = np.array([np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(video)])
    assert frames.shape == (12, 48, 64, 3)  # the run takes 1.16 seconds
    assert len(np.unique(frames, axis=0)) == 12
    assert (frames[:, [0, -1]] == 255).all()
    assert (frames[:, :, [0, -1]] == 255).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-o out.gif", "has no animation"),
        ("-o out.png --fps 10", "for a video"),
        ("-o out.mp4 --outputs depth", "--outputs is for a single picture"),
        ("-o out.png --animation Run", "needs --time"),
        ("-o out.gif --fps 60", "fps for .gif"),
        ("-o out.gif --quality 60", "only for WebP and MP4"),
        ("-o out.gif --camera 0", "use --eye or --azimuth"),
        ("-o out/a.gif", "folder does not exist"),
    ],
)
def test_refusals(veduta, options, message):
    result = veduta(f"render square.obj {options}")
    assert result.exit_code != 0
    assert message in result.stderr
    assert not list(Path().glob("out*"))
