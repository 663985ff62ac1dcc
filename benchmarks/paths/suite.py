"""The time that each renderer takes to reach the same error.

Error is the mean of (picture - converged)² / (converged² + 0.01) over pixels and channels, in linear radiance. Each
renderer is held to its own converged picture: the variance between pictures with different seeds is exactly the
expected squared error of one. The denominator only weighs the pixels. For that, a long render by Veduta is brought to
each renderer's own brightness, region by region.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from benchmarks.paths import scenes
from benchmarks.report import Report
from benchmarks.settings import Settings
from veduta.color import to_srgb

NAMES = [f"path-{name}" for name in scenes.NAMES]
TARGET = 2
_SEEDS = 6
_PEER_SECONDS = 1.0  # a peer gets the fewest samples, a power of 4, that take longer than this
_CONVERGED_SAMPLES = 1024
_REGIONS = 4  # across and down
_PEERS = {
    "Mitsuba": (sys.executable, "mitsuba_side", ("independent", "multijitter", "ldsampler")),
    "Cycles": (os.environ.get("VEDUTA_BLENDER", sys.executable), "cycles_side", ("light tree", "no light tree")),
}


class Point(NamedTuple):
    samples: int
    seconds: float
    error: float
    mean: Any
    sampler: str


def run(names: list[str], settings: Settings) -> Report:
    """Print a row for each scene and peer."""
    headings = ["case", "rel. MSE", "peer s", "Veduta s", "ratio", "peer M/s", "Veduta M/s", "means differ"]
    report, ratios = Report("Path tracing: time to the same error, 256x256", headings), {name: [] for name in _PEERS}
    for name in names:
        with TemporaryDirectory() as folder:
            scenes.write_scene(name.removeprefix("path-"), Path(folder))
            with _side(sys.executable, "ours", Path(folder), settings) as render:
                _, converged = render(_CONVERGED_SAMPLES, 0, "")
                theirs = {peer: _best(peer, Path(folder), settings, converged) for peer in _PEERS if settings.peers}
                ours = _curve(render, converged, [point.error for point in theirs.values()])
        for peer, point in theirs.items():
            errors, times = np.log([[each.error, each.seconds] for each in reversed(ours)]).T
            seconds = float(np.exp(np.interp(np.log(point.error), errors, times)))
            ratios[peer].append(point.seconds / seconds)
            cells = f"{point.error:.2g}", f"{point.seconds:.2f}", f"{seconds:.2f}", f"{ratios[peer][-1]:.2f}x"
            remarks = f"{point.sampler}, {point.samples} samples", report.at_least(1, ratios[peer][-1], "x")
            report.row(
                f"{name}, {peer}", *cells, _rate(point), _rate(ours[-1]), _difference(converged, point.mean), *remarks
            )
        if not theirs:
            report.row(name, f"{ours[-1].error:.2g}", "", f"{ours[-1].seconds:.2f}", "", "", _rate(ours[-1]))
        if settings.pictures:
            row = np.hstack([converged, *(point.mean for point in theirs.values())]).clip(0, 1)
            Image.fromarray(np.uint8(to_srgb(row) * 255 + 0.5)).save(settings.pictures / f"{name}.png")
    for peer, each in ratios.items():
        if len(each) == len(NAMES):
            mean = geometric_mean(each)
            report.row(
                f"geometric mean, {peer}", "", "", "", f"{mean:.2f}x", "", "", "", report.at_least(TARGET, mean, "x")
            )
    return report


def _rate(point: Point) -> str:
    return f"{point.samples * point.mean[..., 0].size / point.seconds / 1e6:.2f}"


def _region_means(picture: Any) -> Any:
    side = len(picture) // _REGIONS
    return picture.reshape(_REGIONS, side, _REGIONS, side, 3).mean(axis=(1, 3, 4), dtype=float)


def _difference(first: Any, second: Any) -> str:
    """The mean and the largest relative difference between the means of sixteen regions."""
    apart = abs(_region_means(first) / _region_means(second) - 1)
    return f"{apart.mean():.1%}, {apart.max():.1%}"


def _best(peer: str, folder: Path, settings: Settings, converged: Any) -> Point:
    """The peer with the sampler that serves it best."""
    python, module, samplers = _PEERS[peer]
    with _side(python, module, folder, settings) as render:
        samples = 4
        while min(render(samples, 0, samplers[0])[0] for _ in range(2)) < _PEER_SECONDS:
            samples *= 4
        points = [_measure(render, converged, samples, sampler) for sampler in samplers]
    return min(points, key=lambda point: point.seconds * point.error)


def _curve(render: Any, converged: Any, errors: list[float]) -> list[Point]:
    """Veduta with 1, 2, 4 ... samples, until it is below every error."""
    points = [_measure(render, converged, 1, "")]
    while points[-1].error > min(errors) if errors else points[-1].seconds < _PEER_SECONDS:
        points.append(_measure(render, converged, 2 * points[-1].samples, ""))
    return points


def _measure(render: Any, converged: Any, samples: int, sampler: str) -> Point:
    render(samples, 0, sampler)  # anything that is compiled or built is done here, untimed
    times, pictures = zip(*(render(samples, seed, sampler) for seed in range(1, _SEEDS + 1)), strict=True)
    mean, variance = np.mean(pictures, axis=0, dtype=float), np.var(pictures, axis=0, dtype=float, ddof=1)
    side = len(mean) // _REGIONS
    own = converged * np.kron(_region_means(mean) / _region_means(converged), np.ones((side, side)))[..., None]
    return Point(samples, median(times), float(np.mean(variance / (own * own + 0.01))), mean, sampler)


@contextmanager
def _side(python: str, module: str, folder: Path, settings: Settings) -> Iterator[Any]:
    reading, writing = os.pipe()  # the peers print on their standard output
    command = [python, "-m", f"benchmarks.paths.{module}", str(folder), str(settings.threads), str(writing)]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "cwd": Path(__file__).parents[2]}
    with subprocess.Popen(command, pass_fds=[writing], text=True, **options) as process, os.fdopen(reading) as answers:
        os.close(writing)
        yield partial(_ask, process, answers, folder / "picture.npy")


def _ask(process: Any, answers: Any, path: Path, *request: Any) -> tuple[float, Any]:
    print(json.dumps([*request, str(path)]), file=process.stdin, flush=True)
    if not (answer := answers.readline()):
        raise SystemExit(f"{process.args[2]} stopped; see its message above")
    return float(answer), np.load(path)
