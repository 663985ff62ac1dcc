"""`veduta batch`"""

import os
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.staging import Staging, staging_options
from veduta.cli.terminal import INTERRUPTED, show
from veduta.errors import collect_warnings

if TYPE_CHECKING:
    from veduta.batches.manifest import Result

_MOST_LISTED = 10


@click.command(no_args_is_help=True)
@click.argument("inputs", nargs=-1)
@click.option("-o", "--out", required=True, type=click.Path(readable=False), metavar="FOLDER",
              help="Gets a folder for each model, manifest.json and index.html.")  # fmt: skip
@click.option("--list", "listing", type=click.File("rb"), metavar="FILE",
              help="Read more inputs from this file, one a line; - is standard input.")  # fmt: skip
@click.option("--views", default="ring:8", show_default=True, metavar="VIEWS",
              help="ring:N, sphere:N, random:N, or a .json or .npy of poses.")  # fmt: skip
@click.option("--elevation", type=options.span, metavar="LOW[,HIGH]",
              help="Degrees above the model.  [default: 20 for a ring, else -90,90]")  # fmt: skip
@click.option("--radius", type=options.span, metavar="LOW[,HIGH]",
              help="The distance from the model's centre.  [default: so that it fits]")  # fmt: skip
@options.framing_options
@click.option("--normalize", is_flag=True, help="Centre each model, and scale its longest side to 1.")
@click.option("--lights", is_flag=True, help="Keep the models' own lights.")
@options.render_options
@staging_options
@options.posing_options
@options.output_options
@click.option("--format", default="png", show_default=True, metavar="NAME", help="png, jpg, webp, tiff, exr or npy.")
@click.option("--quality", type=int, help="From 1 to 100, for JPEG and WebP.  [default: 90, lossless]")
@click.option("--workers", type=click.IntRange(min=1), metavar="N", help="Models at once.  [default: one a core]")
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Threads for each model.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up on a model that takes longer.")
@click.option("--scheduler", "executor", metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://head:8786.")
@click.option("--progress/--no-progress", default=None, help="Show a progress bar.  [default: on a terminal]")
def batch(inputs: tuple[str, ...], out: str, listing: IO[bytes] | None, staging: Staging, **settings: Any) -> None:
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
            done = vd.batch(inputs, out, **staging._asdict(), **settings)
    except KeyboardInterrupt:
        show("Stopped. The same command finishes the rest.", err=True)
        raise SystemExit(INTERRUPTED) from None
    _list("Warning", [(result, warning) for result in done.rendered for warning in result.warnings], done.gallery)
    _list("Failed", [(result, str(result.error)) for result in done.failed], done.gallery)
    show(f"{done}: {done.gallery}")
    raise SystemExit(1 if done.failed else 0)


def _list(heading: str, remarks: "list[tuple[Result, str]]", gallery: Path) -> None:
    for result, remark in remarks[:_MOST_LISTED]:
        show(f"{heading}: {result.name}: {remark}", err=True)
    if len(remarks) > _MOST_LISTED:
        show(f"{heading}: {len(remarks) - _MOST_LISTED:,} more, which {gallery} shows", err=True)
