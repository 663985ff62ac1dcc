import subprocess
import sys

import pytest

import veduta as vd


@pytest.mark.parametrize("command", [[], ["render"], ["turntable"], ["demo", "arm"], ["info"], ["warmup"]])
def test_help_imports_no_numpy(command):
    line = [sys.executable, "-X", "importtime", "-m", "veduta", *command, "--help"]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("Usage: veduta")
    assert "click" in result.stderr
    assert "numpy" not in result.stderr


def test_version(veduta):
    assert veduta("--version").stdout == f"veduta {vd.__version__}\n"


@pytest.mark.parametrize("line", ["rendr", "--loud", "render square.obj", "info square.obj --root absent"])
def test_a_mistake_in_usage_is_one_line(veduta, line):
    result = veduta(line)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert result.stderr.startswith("Error: ")


def test_a_bare_command_shows_its_help(veduta):
    assert "Commands:" in veduta("").output
    assert "--size" in veduta("render").output


def test_warmup_compiles_the_renderer(veduta):
    result = veduta("warmup")
    assert (result.exit_code, result.stdout) == (0, "The renderer is compiled.\n")
