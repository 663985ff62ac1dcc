"""From starting a process to the bunny's PNG: the first time ever, and later beside F3D."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.mesa import mesa_environment, usable_widths
from benchmarks.report import Report
from benchmarks.settings import Settings, assets
from benchmarks.timing import seconds

NAMES = ["startup-first", "startup-later"]
FIRST_TARGET_SECONDS = 15
LATER_TARGET_RATIO = 1.5
RUNS = 7

# The library's defaults are F3D's quickest: no anti-aliasing, grid, axes or tone mapping. Veduta takes 4 samples.
F3D_SCRIPT = """
import sys, f3d
f3d.Log.set_verbose_level(f3d.Log.ERROR)
engine = f3d.Engine.create_egl()
engine.window.size = 800, 600
engine.scene.add(sys.argv[1])
engine.window.render_to_image().save(sys.argv[2])
"""


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases and print their table."""
    report = Report("Process start to the bunny's 800x600 PNG", ["case", "Veduta s", "F3D s", "ratio"])
    with TemporaryDirectory() as name:
        folder = Path(name)
        time_veduta(folder, cache="warm")  # leaves the kernels and the .pyc files behind
        if "startup-first" in names:
            first = time_veduta(folder, cache="empty")
            report.row("startup-first", f"{first:.2f}", "", "", report.at_most(FIRST_TARGET_SECONDS, first, " s"))
        if "startup-later" in names:
            _compare_later(report, folder, settings)
        if settings.pictures:
            for picture in folder.glob("*.png"):
                shutil.copy(picture, settings.pictures)
    return report


def _compare_later(report: Report, folder: Path, settings: Settings) -> None:
    mesas = [mesa_environment(settings, width) for width in usable_widths(settings)]
    for mesa in mesas:
        time_f3d(folder, mesa)  # leaves Mesa's compiled shaders and the .pyc files behind
    rounds = [[time_veduta(folder, cache="warm"), *(time_f3d(folder, mesa) for mesa in mesas)] for _ in range(RUNS)]
    ours, *theirs = map(median, zip(*rounds, strict=True))
    cells = [f"{ours:.2f}"]
    if theirs:
        ratio = min(theirs) / ours
        cells += [f"{min(theirs):.2f}", f"{ratio:.2f}x", report.at_least(LATER_TARGET_RATIO, ratio, "x")]
    report.row("startup-later", *cells)


def time_veduta(folder: Path, cache: str) -> float:
    """Seconds that `veduta render` takes, with its kernels cached in the named subfolder."""
    arguments = ["-m", "veduta", "render", _bunny(), "-o", str(folder / "startup-veduta.png"), "--size", "800x600"]
    return _time_python(arguments, folder, {"VEDUTA_CACHE_DIR": str(folder / cache)})


def time_f3d(folder: Path, mesa: dict[str, str]) -> float:
    """Seconds that F3D takes for the same job."""
    arguments = ["-c", F3D_SCRIPT, _bunny(), str(folder / "startup-f3d.png")]
    shaders = str(folder / f"shaders-{mesa['LP_NATIVE_VECTOR_WIDTH']}")
    return _time_python(arguments, folder, mesa | {"MESA_SHADER_CACHE_DISABLE": "0", "MESA_SHADER_CACHE_DIR": shaders})


def _bunny() -> str:
    return str(assets() / "bench/stanford-bunny.obj")


def _time_python(arguments: list[str], folder: Path, variables: dict[str, str]) -> float:
    # An installed library has its .pyc files. Without them, a start is several times too slow.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    environment = os.environ | bytecode | variables
    return seconds(lambda: subprocess.run([sys.executable, *arguments], env=environment, check=True))
