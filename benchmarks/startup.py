"""From starting a process to a model's PNG: the first time ever, and later beside F3D."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.mesa import mesa_environment, usable_widths
from benchmarks.report import Report
from benchmarks.settings import Settings, assets

BUNNY, HELMET, SPONZA = "stanford-bunny.obj", "DamagedHelmet.glb", "sponza/Sponza.gltf"
# Each first picture's model and options, and the most seconds that it may take.
FIRST = {
    "startup-first": (BUNNY, [], 10),
    "startup-first-pbr": (HELMET, [], 10),
    "startup-first-ray": (HELMET, ["--engine", "ray"], 20),
    "startup-first-path": (HELMET, ["--engine", "path", "--samples", "1"], 20),
}
LATER = {"startup-bunny": (BUNNY, 2), "startup-sponza": (SPONZA, 3)}  # and the least ratio to F3D
BARE = {"startup-import": ["-c", "import veduta"], "startup-help": ["-m", "veduta", "--help"]}
NAMES = [*BARE, *FIRST, *LATER]
BARE_SECONDS, MOST_MEGABYTES = 0.15, 700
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
# A child inherits its parent's peak memory, so a small process in between starts it.
_MEASURING_SCRIPT = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases and print their table."""
    report = Report("Process start to an 800x600 PNG", ["case", "Veduta s", "MB", "F3D s", "MB", "ratio"])
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _veduta(folder, HELMET, "warm")  # leaves the .pyc files behind
        for name in names:
            if name in LATER:
                _compare_later(name, report, folder, settings)
                continue
            if name in BARE:
                cost, limit = _middle([_python(BARE[name], folder, {}) for _ in range(RUNS)]), BARE_SECONDS
            else:
                model, options, limit = FIRST[name]
                cost = _veduta(folder, model, name, *options)
            report.row(name, *_cells(cost), "", "", "", report.at_most(limit, cost.seconds, " s"))
        if settings.pictures:
            for picture in folder.glob("*.png"):
                shutil.copy(picture, settings.pictures)
    return report


def _compare_later(name: str, report: Report, folder: Path, settings: Settings) -> None:
    model, target = LATER[name]
    mesas = [mesa_environment(settings, width) for width in usable_widths(settings)]
    # The first round leaves each side's compiled code behind.
    rounds = [[_veduta(folder, model, "warm"), *(_f3d(folder, model, mesa) for mesa in mesas)] for _ in range(RUNS + 1)]
    ours, *theirs = map(_middle, zip(*rounds[1:], strict=True))
    cells = ["", "", ""]
    if theirs:
        ratio = min(theirs).seconds / ours.seconds
        cells = [*_cells(min(theirs)), f"{ratio:.2f}x", report.at_least(target, ratio, "x")]
    report.row(name, *_cells(ours), *cells, report.at_most(MOST_MEGABYTES, ours.megabytes, " MB"))


def _middle(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def _cells(cost: Cost) -> tuple[str, str]:
    return f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"


def _veduta(folder: Path, model: str, cache: str, *options: str) -> Cost:
    """`veduta render`, with its kernels cached in the named subfolder."""
    files = [str(assets() / "bench" / model), "-o", str(folder / f"startup-{Path(model).stem}-veduta.png")]
    return _python(["-m", "veduta", "render", *files, *options], folder, {"VEDUTA_CACHE_DIR": str(folder / cache)})


def _f3d(folder: Path, model: str, mesa: dict[str, str]) -> Cost:
    files = [str(assets() / "bench" / model), str(folder / f"startup-{Path(model).stem}-f3d.png")]
    shaders = str(folder / f"shaders-{mesa['LP_NATIVE_VECTOR_WIDTH']}")
    cache = {"MESA_SHADER_CACHE_DISABLE": "0", "MESA_SHADER_CACHE_DIR": shaders}
    return _python(["-c", F3D_SCRIPT, *files], folder, mesa | cache)


def _python(arguments: list[str], folder: Path, variables: dict[str, str]) -> Cost:
    # An installed library has its .pyc files. Without them, a start is several times too slow.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
    command = [sys.executable, "-c", _MEASURING_SCRIPT, *arguments]
    printed = subprocess.check_output(command, env=os.environ | bytecode | variables, text=True)
    return Cost(*map(float, printed.split()[-2:]))
