import signal

import numpy as np
import pytest
from PIL import Image

from veduta.cli.watching import Watch


def test_ctrl_c_saves_the_picture_so_far(veduta, monkeypatch):
    report = Watch.__call__

    def interrupt_at_four(watch, progress):
        if progress.samples == 4:
            signal.raise_signal(signal.SIGINT)
        return report(watch, progress)

    monkeypatch.setattr(Watch, "__call__", interrupt_at_four)
    before = signal.getsignal(signal.SIGINT)
    result = veduta("render square.obj -o early.png --engine path --samples 1000000 --size 24")
    assert result.exit_code == 130 and "Stopped at 4 samples" in result.stderr
    assert signal.getsignal(signal.SIGINT) is before
    monkeypatch.setattr(Watch, "__call__", report)
    assert veduta("render square.obj -o four.png --engine path --samples 4 --size 24").exit_code == 0
    assert np.array_equal(Image.open("early.png"), Image.open("four.png"))


def test_an_environment_lights_the_model_and_an_exr_keeps_its_range(veduta):
    exr = pytest.importorskip("OpenEXR")
    Image.new("RGB", (8, 4), "white").save("sky.png")
    lighting = "--environment sky.png --environment-intensity 5 --show-environment"
    assert veduta(f"render square.obj -o out.exr --engine path --size 16 {lighting}").exit_code == 0
    pixels = exr.File("out.exr").channels()["RGBA"].pixels
    assert pixels[0, 0] == pytest.approx((5, 5, 5, 1), rel=0.01) and pixels[8, 8] == pytest.approx(
        (5, 0, 0, 1), rel=0.05
    )
    assert "textures" in veduta("render square.obj -o sky.png --environment sky.png").stderr
    assert "--environment FILE" in veduta("render square.obj -o out.png --show-environment").stderr


@pytest.mark.parametrize(
    ("line", "made"), [("turntable square.obj --frames 2", "spin.png"), ("batch square.obj --views 2", "index.html")]
)
def test_turntables_and_batches_can_be_path_traced(veduta, tmp_path, line, made):
    assert veduta(f"{line} -o out --size 16 --engine path --samples 3 --aperture 0.1").exit_code == 0
    assert (tmp_path / "out" / made).exists()
