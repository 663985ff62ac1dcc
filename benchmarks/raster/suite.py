"""Time both sides on each case, and check that they drew the same picture."""

import math
from contextlib import ExitStack
from statistics import geometric_mean

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.mesa import start_llvmpipe, usable_widths
from benchmarks.raster.cases import CASES, Case
from benchmarks.raster.ours import Veduta
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import take_turns

NAMES = list(CASES)
MEAN_TARGET = 4
CASE_TARGET = 2.5
BOX_TARGETS = {256: 0.5, 1024: 1}  # the box measures the cost of a call and of pixels, and is left out of the mean
PSNR_TARGET = 35
COMPARED_VIEWS = 3


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases and print their table."""
    widths = usable_widths(settings)
    title = f"Rasterizing colour and depth: median of {settings.frames} frames on {settings.threads} threads"
    report = Report(title, ["case", "Veduta ms", "llvmpipe ms", "ratio", "PSNR dB", "Mesa, bits".rjust(16)])
    ratios = {name: _compare(CASES[name], widths, settings, report) for name in names}
    counted = [ratio for name, ratio in ratios.items() if ratio and CASES[name].model != "box"]
    if len(counted) > 1:
        mean = geometric_mean(counted)
        report.row(
            f"geometric mean of {len(counted)}", "", "", f"{mean:.2f}x", "", "", report.at_least(MEAN_TARGET, mean, "x")
        )
    return report


def _compare(case: Case, widths: list[int], settings: Settings, report: Report) -> float | None:
    """Print a case's row, and return how many times as fast as llvmpipe Veduta was."""
    with ExitStack() as stack:
        peers = [stack.enter_context(start_llvmpipe(case, settings, width)) for width in widths]
        sides = [Veduta(case), *peers]
        # Drawing these first also leaves both sides' compiling behind.
        pictures = [np.vstack([side.picture(view) for view in case.views(COMPARED_VIEWS)]) for side in sides]
        ours, *theirs = take_turns([side.time for side in sides], case.views(settings.frames))
        versions = [peer.version() for peer in peers]
    if settings.pictures:
        Image.fromarray(np.hstack(pictures[:2])).save(settings.pictures / f"{case.name}.png", compress_level=1)
    if not peers:
        report.row(case.name, f"{ours * 1e3:.2f}")
        return None

    best = int(np.argmin(theirs))
    ratio = theirs[best] / ours
    agreement = min(map(psnr, np.split(pictures[0], COMPARED_VIEWS), np.split(pictures[1 + best], COMPARED_VIEWS)))
    report.row(
        case.name,
        f"{ours * 1e3:.2f}",
        f"{theirs[best] * 1e3:.2f}",
        f"{ratio:.2f}x",
        f"{agreement:.1f}",
        f"{versions[best]}, {widths[best]}",
        report.at_least(BOX_TARGETS[case.size[0]] if case.model == "box" else CASE_TARGET, ratio, "x"),
        report.at_least(PSNR_TARGET, agreement, " dB"),
    )
    return ratio


def psnr(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> float:
    """The peak signal-to-noise ratio between two pictures, in decibels."""
    error = float(np.mean(np.square(first.astype(np.float32) - second)))
    return 10 * math.log10(255**2 / error) if error else math.inf
