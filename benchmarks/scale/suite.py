"""Runs each case at its size and at a tenth of it, in a process of its own."""

import time
from functools import partial
from pathlib import Path

import numpy as np

import veduta as vd
from benchmarks.readers import peak_bytes
from benchmarks.remote import Remote
from benchmarks.report import Report
from benchmarks.scale.cases import CASES, Step
from benchmarks.settings import Settings

_RUNS = {f"scale-{name}": (name, "raster") for name in CASES}
_RUNS |= {f"scale-ray-{name}": (name, "ray") for name, case in CASES.items() if case.with_rays}
_RUNS |= {
    f"scale-path-{name}": (name, "path") for name in ("instances", "materials", "lights", "scan", "blended", "glass")
}
NAMES = list(_RUNS)
_MOST_GROWTH = 13  # about tenfold: a sort, and data that has outgrown the caches, add a little
_LEAST = (5.0, 5.0, 4.0)  # growth is measured from no less: below these, the allocator's luck decides
_STEADY_SECONDS = 0.1
_OPTIONS = {"raster": {"size": (1280, 720)}, "ray": {"size": (640, 360)}, "path": {"size": (320, 180), "samples": 4}}


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases."""
    title = "CPU time and peak memory, each with its growth from a tenth of the size"
    report = Report(title, ["case", "size".rjust(21), "first ms", "growth", "steady ms", "growth", "MB", "growth"])
    for name in names:
        case = CASES[_RUNS[name][0]]
        with Remote({}, "benchmarks.scale.suite:Meter", *_RUNS[name]) as meter:
            small, large = meter.measure(case.size // 10), meter.measure(case.size)
        growths = np.divide(large, np.maximum(small, _LEAST))
        cells = [cell for pair in zip(large, growths, strict=True) for cell in (f"{pair[0]:,.1f}", f"{pair[1]:.1f}x")]
        verdict = report.at_most(_MOST_GROWTH, growths.max(), "x")
        report.row(name.removeprefix("scale-"), f"{case.size:,} {case.unit}", *cells, verdict)
    return report


class Meter:
    """One case, with its kernels loaded."""

    def __init__(self, name: str, engine: str) -> None:
        self._build = partial(CASES[name].build, partial(vd.render, engine=engine, **_OPTIONS[engine]))
        self._build(max(CASES[name].size // 100, 2))()
        self._resting = _reset_peak()

    def measure(self, size: int) -> tuple[float, float, float]:
        """The milliseconds of the first step and of the quickest later one, and the megabytes, scene included.

        The scene is made twice, since a virtual machine can take seconds to provide memory that it has never used.
        """
        (first, later, megabytes), (first_again, later_again, _) = self._measure(size), self._measure(size)
        return min(first, first_again), min(later, later_again), megabytes

    def _measure(self, size: int) -> tuple[float, float, float]:
        step = self._build(size)
        first, later = _cpu_seconds(step), [_cpu_seconds(step)]
        while sum(later) < _STEADY_SECONDS:
            later.append(_cpu_seconds(step))
        return first * 1000, min(later) * 1000, (peak_bytes() - self._resting) / 1e6


def _reset_peak() -> int:
    Path("/proc/self/clear_refs").write_text("5")
    return peak_bytes()


def _cpu_seconds(step: Step) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start
