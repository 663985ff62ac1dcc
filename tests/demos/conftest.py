import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from veduta.cli.app import main


@pytest.fixture
def demo(tmp_path, monkeypatch):
    """Runs `veduta demo` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, f"demo {line}", catch_exceptions=False)


@pytest.fixture
def picture(demo):
    """The RGB pixels, as plain integers, that a demo writes with -o."""

    def run(line):
        result = demo(f"{line} -o out.png")
        assert (result.exit_code, result.output) == (0, "")
        with Image.open("out.png") as file:
            return np.array(file.convert("RGB")).astype(int)

    return run
