"""Whether memory stays flat over a long run. The cycle collector is off, so nothing may wait for it."""

import gc
import os
from collections.abc import Callable
from pathlib import Path

import veduta as vd
from benchmarks.remote import Remote
from benchmarks.report import Report
from benchmarks.settings import Settings

NAMES = ["memory-frames", "memory-scenes"]
_ROUNDS = dict(zip(NAMES, (100_000, 2_000), strict=True))
_MOST_GROWTH = 20  # MB; what the allocator holds back varies by about one scene


def run(names: list[str], settings: Settings) -> Report:
    """Run each case in a process of its own."""
    report = Report("Resident MB after a tenth of the run, and at its end", ["case", "rounds", "early", "end"])
    for name in names:
        with Remote({}, "benchmarks.memory:Case", name) as case:
            early, end = case.repeat(_ROUNDS[name] // 10), case.repeat(_ROUNDS[name] * 9 // 10)
        verdict = report.at_most(_MOST_GROWTH, end - early, " MB more")
        report.row(name, f"{_ROUNDS[name]:,}", f"{early:.1f}", f"{end:.1f}", verdict)
    return report


class Case:
    """Small frames of one turning scene, or a new scene of about 250,000 triangles for each frame."""

    def __init__(self, name: str) -> None:
        gc.disable()
        self._ball, self._scene = vd.sphere(segments=500), vd.Scene()
        self._ring = self._scene.add(vd.torus())
        self._step: Callable[[], object] = self._next_frame if name == "memory-frames" else self._next_scene

    def repeat(self, rounds: int) -> float:
        """Take some steps, and return the megabytes in use."""
        for _ in range(rounds):
            self._step()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _next_frame(self) -> vd.Frame:
        self._ring.rotate(vd.axis_angle((1, 1, 0), 1))
        return vd.render(self._scene, size=(64, 64), outputs=("color", "depth"))

    def _next_scene(self) -> vd.Frame:
        scene = vd.Scene()
        scene.add().add(vd.Mesh(self._ball.vertices, self._ball.faces))
        return vd.render(scene, size=(64, 64), outputs=("color", "depth"))
