"""`veduta batch`"""

import os
from inspect import signature
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

import veduta as vd
from veduta.cli.options import ambient_option, environment_options
from veduta.cli.render_command import render
from veduta.cli.terminal import show
from veduta.cli.viewpoint import Viewpoint
from veduta.errors import collect_warnings

if TYPE_CHECKING:
    from veduta.batches.manifest import Result

_AS_IN_RENDER = "outputs background azimuth fov up time animation variant depth_scale quality root"
_MOST_LISTED = 10
_INTERRUPTED = 130  # what a shell reports for a program that Ctrl-C ended


def span(text: str) -> tuple[float, float]:
    """Read "1.5,2.2", or "2" for both ends."""
    try:
        low, high = map(float, text.split(",") if "," in text else (text, text))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number or a range; write it as 2 or 1.5,2.2") from None
    return low, high


@click.command(no_args_is_help=True)
@click.argument("inputs", nargs=-1)
@click.option("-o", "--out", required=True, type=click.Path(readable=False), metavar="FOLDER",
              help="Gets a folder for each model, manifest.json and index.html.")  # fmt: skip
@click.option("--list", "listing", type=click.File("rb"), metavar="FILE",
              help="Read more inputs from this file, one a line; - is standard input.")  # fmt: skip
@click.option("--views", default="ring:8", show_default=True, metavar="VIEWS",
              help="ring:N, sphere:N, random:N, or a .json or .npy of poses.")  # fmt: skip
@click.option("--elevation", type=span, metavar="LOW[,HIGH]",
              help="Degrees above the model.  [default: 20 for a ring, else -90,90]")  # fmt: skip
@click.option("--radius", type=span, metavar="LOW[,HIGH]",
              help="The distance from the model's centre.  [default: so that it fits]")  # fmt: skip
@click.option("--normalize", is_flag=True, help="Centre each model, and scale its longest side to 1.")
@click.option("--lights", is_flag=True, help="Keep the models' own lights.")
@ambient_option
@environment_options
@click.option("--format", default="png", show_default=True, metavar="NAME", help="png, jpg, webp, tiff, exr or npy.")
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Models at once.  [default: one a core]")
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Threads for each model.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up on a model that takes longer.")
@click.option("--scheduler", "executor", metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://head:8786.")
@click.option("--progress/--no-progress", default=None, help="Show a progress bar.  [default: on a terminal]")
def batch(inputs: tuple[str, ...], out: str, listing: IO[bytes] | None, outputs: str, **options: Any) -> None:
    """Render many models from many views.

    Each model gets its pictures and a transforms.json.

    INPUTS are files, folders or quoted glob patterns. The same command again does only what is missing or has changed.
    The exit status is 1 if any model failed.
    """
    if listing:
        lines = listing.read().removeprefix(b"\xef\xbb\xbf").splitlines()
        inputs += tuple(os.fsdecode(line) for line in lines if line.strip())
    elif not inputs:
        raise click.UsageError("name some models, folders or patterns, or give --list")
    try:
        with collect_warnings():  # the summary says more
            done = vd.batch(inputs, out, outputs=[name.strip() for name in outputs.split(",")], **options)
    except KeyboardInterrupt:
        show("Stopped. The same command finishes the rest.", err=True)
        raise SystemExit(_INTERRUPTED) from None
    _list("Warning", [(result, warning) for result in done.rendered for warning in result.warnings], done.gallery)
    _list("Failed", [(result, str(result.error)) for result in done.failed], done.gallery)
    show(f"{done}: {done.gallery}")
    raise SystemExit(1 if done.failed else 0)


def _list(heading: str, remarks: "list[tuple[Result, str]]", gallery: Path) -> None:
    for result, remark in remarks[:_MOST_LISTED]:
        show(f"{heading}: {result.name}: {remark}", err=True)
    if len(remarks) > _MOST_LISTED:
        show(f"{heading}: {len(remarks) - _MOST_LISTED:,} more, which {gallery} shows", err=True)


def _shared_options() -> list[click.Parameter]:
    """Some that `veduta render` handles itself, and all that it hands on to `vd.render`."""
    assert render.callback
    not_handed_on = {*signature(render.callback).parameters, *Viewpoint._fields, *(own.name for own in batch.params)}
    return [each for each in render.params if each.name in _AS_IN_RENDER.split() or each.name not in not_handed_on]


batch.params += _shared_options()
