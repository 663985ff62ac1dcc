import pytest
from click.testing import CliRunner
from PIL import Image

from veduta.cli.app import main

SQUARE = """\
mtllib square.mtl
v -1 -1 0
v 1 -1 0
v 1 1 0
v -1 1 0
vt 0 0
usemtl paint
f 1/1 2/1 3/1 4/1
"""


@pytest.fixture
def veduta(tmp_path, monkeypatch):
    """Runs a command line in a folder that holds square.obj: red, two units wide and facing +Z."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "square.obj").write_text(SQUARE)
    (tmp_path / "square.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd square.png\n")
    Image.new("RGB", (4, 2), "red").save(tmp_path / "square.png")
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)
