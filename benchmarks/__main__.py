"""The benchmarks' command line."""

import os
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import click

from benchmarks import fidelity, memory, overlay, pbr, readers, shaders, startup, threads, turntable, viewer
from benchmarks.batch import suite as batch
from benchmarks.interfaces import drop_in
from benchmarks.interfaces import suite as interfaces
from benchmarks.paths import suite as paths
from benchmarks.raster import suite as raster
from benchmarks.rays import suite as rays
from benchmarks.scale import suite as scale
from benchmarks.settings import Settings, assets

# A suite is a module with `NAMES`, its cases, and `run(names, settings)`, which prints and returns a `Report`.
SUITES = [
    raster,
    pbr,
    rays,
    paths,
    overlay,
    shaders,
    startup,
    threads,
    turntable,
    viewer,
    fidelity,
    readers,
    memory,
    scale,
    interfaces,
    drop_in,
    batch,
]
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Print the names of the cases and stop.")
@click.option("--peers/--no-peers", default=True, help="Time the peers too, or Veduta alone.")
@click.option("--mesa", "prefix", type=FOLDER, envvar="VEDUTA_MESA", show_envvar=True,
              help="A conda prefix holding Mesa and Embree.  [default: the system's libraries]")  # fmt: skip
@click.option("--threads", type=click.IntRange(min=1), default=lambda: len(os.sched_getaffinity(0)),
              envvar="VEDUTA_THREADS", help="Threads for every side.  [default: every core]")  # fmt: skip
@click.option("--frames", type=click.IntRange(min=1), default=30, show_default=True, help="Timed frames per case.")
@click.option("--pictures", type=click.Path(file_okay=False, path_type=Path), help="Save each side's pictures here.")
def main(patterns: tuple[str, ...], only_list: bool, **options: Any) -> None:
    """Run the cases whose names contain any of PATTERNS (wildcards work), or all but the growth-* cases.

    The models are read from VEDUTA_ASSETS. The exit status is 1 if a target is missed.
    """
    chosen = _matching(patterns or ("*",))
    if not (patterns or only_list):
        chosen = [name for name in chosen if name not in readers.SLOW_NAMES]
    if only_list:
        click.echo("\n".join(chosen))
        return
    if not (assets() / "bench").is_dir():
        raise click.ClickException(f"there are no models in {assets()}; set VEDUTA_ASSETS to their folder")
    settings = Settings(**options)
    if settings.pictures:
        settings.pictures.mkdir(parents=True, exist_ok=True)
    os.environ["VEDUTA_THREADS"] = str(settings.threads)

    work = [(suite, [name for name in chosen if name in suite.NAMES]) for suite in SUITES]
    reports = [suite.run(names, settings) for suite, names in work if names]
    sys.exit(any(report.missed for report in reports))


def _matching(patterns: tuple[str, ...]) -> list[str]:
    names = [name for suite in SUITES for name in suite.NAMES]
    chosen = set()
    for pattern in patterns:
        matches = [name for name in names if fnmatch(name, f"*{pattern}*")]
        if not matches:
            raise click.UsageError(f"no case matches {pattern!r}; --list shows their names")
        chosen.update(matches)
    return [name for name in names if name in chosen]


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
