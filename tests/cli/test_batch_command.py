import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import veduta as vd


def test_the_command_and_python_agree_on_every_default(veduta):
    result = veduta("batch square.obj -o out --size 16")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == "1 rendered, 0 up to date, 0 failed: out/index.html\n"
    assert len(vd.batch("square.obj", "out", size=(16, 16)).kept) == 1


def test_options_reach_the_batch(veduta):
    line = "--views random:2 --radius 1.5,2.2 --elevation -10,40 --normalize --size 16x8 --outputs color,depth"
    veduta(f"batch . -o out {line} --format webp --ambient 1 --background blue --samples 1 --environment square.png")
    (options,) = json.loads(Path("out/manifest.json").read_text())["options"].values()
    assert (options["views"]["radius"], options["views"]["elevation"]) == ([1.5, 2.2], [-10, 40])
    assert (options["samples"], options["ambient"], options["background"]) == (1, 1, [0, 0, 1, 1])
    assert "environment" in options
    assert np.array(Image.open("out/square/001.webp")).shape[:2] == (8, 16)


def test_failures_are_listed_and_set_the_exit_status(veduta):
    Path("list.txt").write_bytes(b"square.obj\r\n\r\n" + b"".join(b"gone%d\x1b.stl\n" % n for n in range(12)))
    result = veduta("batch --list list.txt -o out --size 16 --views 1")
    assert (result.exit_code, result.stdout) == (1, "1 rendered, 0 up to date, 12 failed: out/index.html\n")
    lines = result.stderr.splitlines()
    assert lines[0].startswith(r"Failed: gone0\x1b: cannot read")
    assert lines[10:] == ["Failed: 2 more, which out/index.html shows"]


def test_progress_shows_the_time_left(veduta):
    assert "1/1 models, 00:00 left" in veduta("batch square.obj -o out --size 16 --progress").stderr


@pytest.mark.parametrize(("line", "status"), [("", 2), (". --radius far", 2), (". --views cube:3", 1), ("absent", 1)])
def test_a_mistake_is_one_line(veduta, line, status):
    result = veduta(f"batch -o out {line}")
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
    assert not Path("out").exists()


def test_the_example_makes_a_data_set(veduta, monkeypatch):
    monkeypatch.setattr("sys.argv", ["multi_view_data_set.py", "square.obj", "out"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "multi_view_data_set.py"))
    assert json.loads(Path("out/square/transforms.json").read_text())["fl_x"] == pytest.approx(560)
    assert np.array(Image.open("out/square/007.png")).shape == (512, 512, 4)
    assert 800 < np.array(Image.open("out/square/007_depth.png")).max() < 2900
