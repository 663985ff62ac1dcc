"""Each interface gets a process of its own, and is timed from its start."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces.files import FILES
from benchmarks.interfaces.viewing import time_viewer
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import seconds

_CASES = {f"interfaces-{name}": (name, (1280, 720)) for name in FILES}
_CASES |= {"interfaces-8k": ("materials", (7680, 4320)), "interfaces-64": ("box", (64, 64))}
NAMES = list(_CASES)
_VIEWS = {"interfaces-64": 1000}  # in a batch; others have 8
_SCRIPT = "import sys, veduta as vd; vd.render(vd.load(sys.argv[1]), size={}).save(sys.argv[2])"
_MOST_OVERHEAD = 1.25  # of the command line, over the API
_RUNS = 3


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases. Each time is the least of three, and the viewer is run once."""
    headings = ["case", "script s", "command s", "batch s", "views", "viewer s", "orbit ms", "click ms"]
    report = Report("From a file to PNGs, or to the viewer's page", headings)
    _python("-m", "veduta", "warmup")
    for name in names:
        (model, size), views = _CASES[name], _VIEWS.get(name, 8)
        with TemporaryDirectory() as scratch:
            folder, sized = Path(scratch), f"--size={size[0]}x{size[1]}"
            path, picture = FILES[model](folder), (settings.pictures or folder) / f"{name}.png"
            runs = [
                [
                    _python("-c", _SCRIPT.format(size), path, picture),
                    _python("-m", "veduta", "render", path, sized, "-o", picture),
                    _python("-m", "veduta", "batch", path, sized, f"--views={views}", "-o", folder / f"batch-{run}"),
                ]
                for run in range(_RUNS)
            ]
            first, orbit, click = time_viewer(path, size)
        script, command, batch = map(min, zip(*runs, strict=True))
        cells = [f"{script:.2f}", f"{command:.2f}", f"{batch:.2f}", f"{views}", f"{first:.2f}"]
        verdict = report.at_most(_MOST_OVERHEAD, command / script, "x")
        report.row(name, *cells, f"{orbit * 1e3:.0f}", f"{click * 1e3:.0f}", verdict)
    return report


def _python(*arguments: str | Path) -> float:
    return seconds(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True))
