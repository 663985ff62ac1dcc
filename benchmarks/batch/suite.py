"""`veduta batch` beside a pyrender script, each from the start of its process to its last PNG."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.batch.cases import AZIMUTH, ELEVATION, FOV, RADIUS, SIDE, VIEWS, models
from benchmarks.mesa import usable_widths
from benchmarks.pyrender_peer import start_pyrender
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import seconds

NAMES = ["batch"]


def run(names: list[str], settings: Settings) -> Report:
    """Time the one case. Kernels are compiled beforehand, and pyrender gets the better of its vector widths."""
    widths = usable_widths(settings)
    title = f"{VIEWS} views at {SIDE}² of each of {len(models())} models, as PNGs on disk"
    report = Report(title, ["case", "Veduta s", *(["pyrender s", "ratio"] if widths else [])])
    _veduta("warmup")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = seconds(_ours, folder / "veduta")
        peers = [seconds(_pyrender, folder / f"pyrender-{width}", settings, width) for width in widths]
        for side in folder.iterdir():
            if len(list(side.glob("*/*.png"))) != VIEWS * len(models()):
                raise SystemExit(f"{side.name} did not write every picture")
        if settings.pictures:
            shutil.copytree(folder, settings.pictures / names[0], dirs_exist_ok=True)
    ratio = min(peers, default=0) / ours
    against = [f"{min(peers):.2f}", f"{ratio:.1f}", report.at_least(5, ratio, "x")] if peers else []
    report.row(names[0], f"{ours:.2f}", *against)
    return report


def _ours(out: Path) -> None:
    options = {"views": VIEWS, "size": SIDE, "azimuth": AZIMUTH, "elevation": ELEVATION, "radius": RADIUS, "fov": FOV}
    _veduta("batch", *models(), "-o", out, "--normalize", *(f"--{name}={value}" for name, value in options.items()))


def _veduta(*arguments: str | Path) -> None:
    finished = subprocess.run([sys.executable, "-m", "veduta", *arguments], capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(finished.stderr)


def _pyrender(out: Path, settings: Settings, width: int) -> None:
    with start_pyrender(settings, "benchmarks.batch.script:Script", vector_width=width) as script:
        script.draw(models(), out)
