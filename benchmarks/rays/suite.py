"""Time casting, building and whole pictures, and check that every side finds the same distances."""

from contextlib import ExitStack
from itertools import groupby
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from benchmarks.rays.caster import Rays
from benchmarks.rays.ours import MirrorFrames, Veduta
from benchmarks.remote import Remote
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.staging import camera_path
from benchmarks.timing import take_turns

MODELS = ("bunny", "igea", "sponza")
NAMES = [*(f"rays-{model}-{job}" for model in MODELS for job in ("camera", "bounce", "build")), "rays-sponza-frame"]
TARGETS = {"camera": 2.5, "bounce": 1.1, "build": 0.5}  # casting against Open3D, building against Embree
AGREEMENT_TARGET = 99.9  # per cent; a ray that grazes an edge may pass on either side
MOST_REPEATS = 9
COUNTED_VIEWS = 3


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases and print their table."""
    title = f"Millions of rays cast, or of triangles built into a tree, a second on {settings.threads} threads"
    report = Report(title, ["case", "Veduta", "Open3D", "Embree", "ratio", "agree %"])
    for model, group in groupby(names, key=lambda name: name.split("-")[1]):
        jobs = [name.split("-")[2] for name in group]
        if queries := [job for job in jobs if job in TARGETS]:
            _compare_queries(model, queries, settings, report)
        if "frame" in jobs:
            _time_frames(model, settings, report)
    return report


def _compare_queries(model: str, jobs: list[str], settings: Settings, report: Report) -> None:
    veduta, repeats = Veduta(model), range(min(settings.frames, MOST_REPEATS))
    with ExitStack() as stack:
        peers = [
            stack.enter_context(Remote(settings.library_environment(), class_path, veduta.parts, settings.threads))
            for class_path in ("benchmarks.rays.open3d:Open3d", "benchmarks.rays.embree:Embree")
            if settings.peers
        ]
        for job in jobs:
            if job == "build":
                cells = _compare_builds(veduta, peers[1:], repeats, report)
            else:
                rays = veduta.camera_rays() if job == "camera" else veduta.bounce_rays()
                cells = _compare_casts([veduta, *peers], rays, repeats, TARGETS[job], report)
            report.row(f"rays-{model}-{job}", *cells)


def _compare_casts(
    sides: list[Veduta | Remote], rays: Rays, repeats: range, target: float, report: Report
) -> list[str]:
    for side in sides:
        side.aim(rays)
    ours, *theirs = (side.distances() for side in sides)
    rates = [rays.total / spent / 1e6 for spent in take_turns([side.time for side in sides], repeats)]
    cells = [f"{rate:.1f}" for rate in rates]
    if theirs:
        ratio, same = rates[0] / rates[1], min(agreement(ours, distances) for distances in theirs)
        cells += [f"{ratio:.2f}x", f"{same:.3f}", report.at_least(target, ratio, "x Open3D")]
        cells += [report.at_least(AGREEMENT_TARGET, same, "%"), sides[-1].entry_point()]
    return cells


def _compare_builds(veduta: Veduta, peers: list[Remote], repeats: range, report: Report) -> list[str]:
    triangles = sum(len(part.faces) for part in veduta.parts)
    times = take_turns([side.time_builds for side in (veduta, *peers)], repeats)
    ours, *theirs = (triangles / spent / 1e6 for spent in times)
    if not theirs:
        return [f"{ours:.1f}"]
    ratio = ours / theirs[0]
    verdict = report.at_least(TARGETS["build"], ratio, "x Embree")
    return [f"{ours:.1f}", "", f"{theirs[0]:.1f}", f"{ratio:.2f}x", "", verdict]


def _time_frames(model: str, settings: Settings, report: Report) -> None:
    name, frames, views = f"rays-{model}-frame", MirrorFrames(model), camera_path(model, settings.frames)
    (spent,) = take_turns([frames.time], views)
    rays = mean(frames.count_rays(view) for view in camera_path(model, COUNTED_VIEWS))
    report.row(name, f"{rays / spent / 1e6:.1f}", "", "", "", "", f"{1 / spent:.1f} frames a second at 720p")
    if settings.pictures:
        frames.draw(views[0]).save(settings.pictures / f"{name}.png")


def agreement(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    """The percentage of rays that miss on both sides, or hit at the same distance."""
    return 100 * float(np.isclose(first, second, rtol=1e-4, atol=1e-5).mean())
