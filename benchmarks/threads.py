"""What a second thread gains, and how much of a frame no thread can help with."""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from unittest.mock import patch

import veduta as vd
from benchmarks.models import load_model
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.staging import View, camera_path, lit_scene
from benchmarks.timing import seconds, take_turns
from veduta.engines import shooting
from veduta.simd.pool import side_by_side

CASES = {
    "threads-raster": {},
    "threads-ray": {"engine": "ray", "samples": 1},
    "threads-path": {"engine": "path", "samples": 1},
}
NAMES = list(CASES)
GAIN_TARGET, MOST_SERIAL_PERCENT = 1.7, 3
_SIZES = {"threads-raster": (1920, 1080), "threads-ray": (960, 540), "threads-path": (480, 270)}


def run(names: list[str], settings: Settings) -> Report:
    """Time a walk through Sponza on one thread and on two."""
    report = Report("Sponza on one thread and on two", ["case", "one ms", "two ms", "ratio", "serial %"])
    scene, views = lit_scene(load_model("sponza")), camera_path("sponza", settings.frames)
    for name in names:
        draw = partial(vd.render, scene, size=_SIZES[name], outputs=("color", "depth"), **CASES[name])
        draw(views[0].camera())
        one, two = take_turns([partial(_time, partial(draw, threads=count)) for count in (1, 2)], views)
        cells, remarks = [f"{one * 1e3:.1f}", f"{two * 1e3:.1f}", f"{one / two:.2f}x", ""], []
        if name == "threads-raster":
            serial = 100 * median(_serial_share(partial(draw, view.camera(), threads=1)) for view in views)
            cells[-1], remarks = f"{serial:.1f}", [report.at_most(MOST_SERIAL_PERCENT, serial, "%")]
        report.row(name, *cells, report.at_least(GAIN_TARGET, one / two, "x"), *remarks)
    return report


def _time(draw: Callable[..., object], views: Sequence[View]) -> list[float]:
    return [seconds(draw, view.camera()) for view in views]


def _serial_share(draw: Callable[[], object]) -> float:
    shared: list[float] = []
    with patch.object(shooting, "side_by_side", lambda *arguments: shared.append(seconds(side_by_side, *arguments))):
        whole = seconds(draw)
    return 1 - sum(shared) / whole
