"""`veduta demo`"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import click

from veduta.cli.options import serving_options
from veduta.cli.terminal import show

_JOINT = click.FloatRange(-180, 180)
_out_option = click.option("-o", "--out", metavar="PATH", help="Write a picture, instead of opening the viewer.")


@click.group
def demo() -> None:
    """Show a classic scene. It needs no model.

    With -o FILE, a demo writes its picture. Without, it opens in the browser with its controls.
    """


def _demo(function: Callable[..., None]) -> click.Command:
    return demo.command()(_out_option(serving_options(function)))


def _run(name: str, out: str | None, host: str, port: int, browser: bool, **settings: Any) -> None:
    module = import_module(f"veduta.demos.{name}")
    if out is None:
        module.viewer(host=host, port=port, **settings).show(open_browser=browser)
    else:
        module.save(out, **settings)


@_demo
@click.option("-r", "--rotate", "degrees", type=float, default=0.0, metavar="DEGREES", help="Turn the triangle.")
@click.option("--axis", type=float, nargs=3, default=(0, 0, 1), metavar="X Y Z", help="About this axis.  [default: Z]")
@click.option("--explain", is_flag=True, help="Print the corners after each step, instead of opening the viewer.")
def triangle(explain: bool, **settings: Any) -> None:
    """Model, view and projection."""
    if explain:
        from veduta.demos import triangle

        for line in str(triangle.explain(settings["degrees"], settings["axis"])).splitlines():
            show(line)
    if not explain or settings["out"] is not None:
        _run("triangle", **settings)


@_demo
def box(**settings: Any) -> None:
    """A lit box in eight frames.

    PATH is a folder for the frames, a page that plays them and a contact sheet; a .png for the sheet alone; or a .gif,
    .webp or .mp4.
    """
    _run("box", **settings)


@_demo
def fly(**settings: Any) -> None:
    """A first-person camera and a textured cube."""
    _run("fly", **settings)


@_demo
@click.option("--shoulder", type=_JOINT, default=0.0, metavar="DEGREES", help="The shoulder's angle.")
@click.option("--elbow", type=_JOINT, default=0.0, metavar="DEGREES", help="The elbow's angle.")
def arm(**settings: Any) -> None:
    """Nested spaces, shaders and culling."""
    _run("arm", **settings)


@_demo
@click.option("--bounces", type=click.IntRange(0, 32), default=4, show_default=True, help="How deep reflections go.")
@click.option("--highlight", type=click.Choice(["blinn", "phong"]), default="blinn", show_default=True,
              help="From the halfway vector, or from the reflected light.")  # fmt: skip
@click.option("--mirror", type=click.Choice(["color", "surface"]), default="color", show_default=True,
              help="Weight a reflection by the mirror colour, or by the lit surface's.")  # fmt: skip
def spheres(**settings: Any) -> None:
    """Recursive ray tracing."""
    _run("spheres", **settings)
