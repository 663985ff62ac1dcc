"""`veduta view`"""

from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.staging import Staging, staging_options


@click.command(no_args_is_help=True)
@options.model_argument
@click.option("--controls", type=click.Choice(["orbit", "fly"]), default="orbit", show_default=True,
              help="Circle the model, or move through it.")  # fmt: skip
@click.option("--speed", type=float, help="Units a second when flying.  [default: from the model's size]")
@click.option("--size", type=options.size, metavar="WxH", help="Fix the picture's size.  [default: the window's]")
@click.option("--engine", default="raster", show_default=True, metavar="NAME", help="The engine to start with.")
@staging_options
@options.serving_options
@options.threads_option
def view(model: Path, staging: Staging, browser: bool, **settings: Any) -> None:
    """Look at a model in the browser, until Ctrl+C."""
    vd.Viewer(staging.load(model), title=model.name, **settings).show(open_browser=browser)
