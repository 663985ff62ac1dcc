import signal
import subprocess
import sys
from inspect import signature

import pytest

import veduta as vd
from veduta.cli.app import main


@pytest.mark.parametrize("command", [[], ["render"], ["turntable"], ["demo", "arm"], ["info"], ["warmup"]])
def test_help_imports_no_numpy(command):
    line = [sys.executable, "-X", "importtime", "-m", "veduta", *command, "--help"]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("Usage: veduta")
    assert "click" in result.stderr
    assert "numpy" not in result.stderr


@pytest.mark.parametrize("command", ["render", "turntable", "batch"])
def test_a_command_has_every_option_of_render(command):
    wanted = signature(vd.render).parameters.keys() - {"scene", "camera", "outputs", "on_progress"}
    assert {option.name for option in main.commands[command].params} >= wanted


@pytest.mark.parametrize("line", ["render square.obj -o a.png", "turntable square.obj -o a.gif", "info square.obj"])
def test_ctrl_c_gives_the_shells_status(veduta, monkeypatch, line):
    monkeypatch.setattr(vd, "load", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    result = veduta(line)
    assert (result.exit_code, result.stderr) == (130, "Stopped.\n")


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
