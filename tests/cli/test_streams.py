import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import veduta as vd
from veduta.cli.app import main

CORNERS = "0 0 0\n2 0 0\n0 1 1\n"
MODELS = {
    "stl": b"solid".ljust(80) + b"\1\0\0\0" + np.array(f"0 0 0 {CORNERS}".split(), "<f4").tobytes() + b"\0\0",
    "obj": b"mtllib lost.mtl\nv 0 0 0\nv 2 0 0\nv 0 1 1\nusemtl paint\nf 1 2 3\n",
    "off": f"OFF\n3 1 0\n{CORNERS}3 0 1 2\n".encode(),
}


def piped(data, line=""):
    return CliRunner().invoke(main, f"render - -o - {line}", input=data, catch_exceptions=False)


@pytest.mark.filterwarnings("ignore::veduta.VedutaWarning")
@pytest.mark.parametrize("format", MODELS)
def test_standard_output_gets_the_picture_and_nothing_else(format, tmp_path):
    line = [sys.executable, "-m", "veduta", "render", "-", "-o", "-", "--size", "32"]
    result = subprocess.run(line, input=MODELS[format], capture_output=True, check=True, cwd=tmp_path)
    assert result.stdout == vd.render(vd.load(MODELS[format], format=format), size=(32, 32)).encode()
    assert (b"lost.mtl" in result.stderr) == (format == "obj")
    assert not list(tmp_path.iterdir())


def test_both_formats_can_be_named():
    result = piped(CORNERS, "--model-format xyz --format npz --outputs depth,face_id --size 32")
    assert set(np.load(io.BytesIO(result.stdout_bytes))["face_id"].flat) == {-1, 0, 1, 2}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "the content is none of"),
        ("--outputs color,depth", "takes one file"),
        ("--format bmp", "cannot write the format"),
        ("--model-format max", "format must be one of"),
        ("--engine cycles", "engine must be"),
        ("--samples 3", "samples must be"),
        ("--bounces 99", "bounces must be"),
        ("--exposure -1", "exposure must be"),
        ("--fov 200", "fov must be"),
        ("--size 99999", "size must be"),
    ],
)
def test_a_wrong_option_is_reported_ahead_of_a_wrong_model(line, message):
    result = piped(b"no model", line)
    assert (result.exit_code, result.stdout_bytes) == (1, b"")
    assert message in result.stderr


def test_the_documented_thumbnailer_entry_works(veduta):
    page = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    fields = {"%i": "square.obj", "%o": "no suffix", "%s": "48"}
    words = shlex.split(re.search(r"^Exec=veduta (.*)", page, re.MULTILINE)[1])
    assert veduta([fields.get(word, word) for word in words]).exit_code == 0
    with Image.open("no suffix") as picture:
        assert (picture.format, picture.size, picture.getpixel((0, 0))[3]) == ("PNG", (48, 48), 0)
