"""`veduta view`"""

from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli import options


@click.command(no_args_is_help=True)
@options.model_argument
@click.option("--controls", type=click.Choice(["orbit", "fly"]), default="orbit", show_default=True,
              help="Circle the model, or move through it.")  # fmt: skip
@click.option("--speed", type=float, help="Units a second when flying.  [default: from the model's size]")
@click.option("--size", type=options.size, metavar="WxH", help="Fix the picture's size.  [default: the window's]")
@click.option("--engine", default="raster", show_default=True, metavar="NAME", help="The engine to start with.")
@click.option("--background", metavar="COLOR", help="A CSS name or hex colour.  [default: the page's]")
@options.ambient_option
@options.environment_options
@click.option("--up", type=click.Choice(["+x", "-x", "+y", "-y", "+z", "-z"]), metavar="AXIS",
              help="The model's up axis, such as +z.  [default: the format's]")  # fmt: skip
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: a free one]")
@click.option("--browser/--no-browser", default=True, help="Open the page, or only print its address.")
@options.root_option
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Threads to use.  [default: every core]")
def view(
    model: Path, background: str | None, up: str | None, browser: bool, root: Path | None, **settings: Any
) -> None:
    """Look at a model in the browser, until Ctrl+C."""
    scene = vd.load(model, root=root)
    scene.background = background or scene.background
    scene.ambient, scene.environment = settings.pop("ambient"), settings.pop("environment")
    scene.up = up or scene.up
    vd.Viewer(scene, title=model.name, **settings).show(open_browser=browser)
