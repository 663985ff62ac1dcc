import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.raster.suite import psnr
from benchmarks.rays.suite import agreement
from benchmarks.remote import Remote
from benchmarks.report import Report


def benchmarks(*arguments):
    line = [sys.executable, "-m", "benchmarks", *arguments]
    return subprocess.run(line, capture_output=True, text=True, cwd=Path(__file__).parents[2])


def test_cases_are_chosen_by_parts_of_their_names():
    chosen = benchmarks("--list", "helmet*x4", "igea-build").stdout.split()
    assert chosen == ["raster-helmet-512-x4", "raster-helmet-1080p-x4", "rays-igea-build"]
    assert "no case matches 'teapot'" in benchmarks("teapot").stderr


@pytest.mark.usefixtures("assets")
def test_a_case_runs_without_peers():
    result = benchmarks("box-256-x1", "--no-peers", "--frames", "1")
    assert (result.returncode, result.stderr) == (0, "")
    assert "raster-box-256-x1" in result.stdout


def test_psnr():
    black = np.zeros((4, 4, 3), np.uint8)
    assert psnr(black, black + 1) == pytest.approx(48.13, abs=0.01)
    assert psnr(black, black) == np.inf


def test_misses_agree_only_with_misses():
    assert agreement(np.array([1, np.inf, 2, 3]), np.array([1.00001, np.inf, np.inf, 3.1])) == 50


def test_one_missed_target_marks_the_report():
    report = Report("title", ["case"])
    assert (report.at_most(15, 15, " s"), report.missed) == ("[at most 15 s: met]", False)
    assert (report.at_least(2, 1.9, "x"), report.missed) == ("[at least 2x: MISSED]", True)


def test_a_remote_object_sees_its_own_environment():
    with Remote({"FLAVOUR": "plum"}, "os:environ.copy") as environment:
        assert environment.get("FLAVOUR") == "plum"
