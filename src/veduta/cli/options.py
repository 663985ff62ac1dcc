"""Kinds of value, and the options that several commands share."""

import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.errors import collect_warnings


def size(text: str) -> tuple[int, int]:
    """Read "800x600", or "512" for a square."""
    match = re.fullmatch(r"([1-9]\d*)(?:[xX]([1-9]\d*))?", text)
    if not match:
        raise click.BadParameter(f"{text!r} is not a size; write it as 800x600")
    return int(match[1]), int(match[2] or match[1])


def names(text: str) -> tuple[str, ...]:
    """Read "color,depth"."""
    return tuple(name.strip() for name in text.split(","))


def span(text: str) -> tuple[float, float]:
    """Read "1.5,2.2", or "2" for both ends."""
    try:
        low, high = map(float, text.split(",") if "," in text else (text, text))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number or a range; write it as 2 or 1.5,2.2") from None
    return low, high


def joints(text: str) -> dict[str, float] | list[float]:
    """Read "elbow=45,wrist=-90", or "0,45,-90" for every joint in order."""
    entries = text.split(",")
    try:
        if "=" not in text:
            return [float(entry) for entry in entries]
        return {name.strip(): float(value) for name, value in (entry.rsplit("=", 1) for entry in entries)}
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a pose; write it as elbow=45,wrist=-90 or as 0,45,-90") from None


def point(text: str) -> tuple[float, float, float]:
    """Read "1,2.5,-3"."""
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a point; write it as 1,2.5,-3") from None
    return x, y, z


def _together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """One decorator that adds all of these options, in this order."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


model_argument = click.argument("model", type=click.Path(path_type=Path))
root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder in which the model may read textures and other files.",
)
threads_option = click.option(
    "--threads", type=click.IntRange(min=1), metavar="N", help="Threads to use.  [default: every core]"
)
elevation_option = click.option("--elevation", type=float, metavar="DEGREES", help="How far above the model to stand.")
framing_options = _together(
    click.option("--azimuth", type=float, metavar="DEGREES", help="How far round the model to stand."),
    click.option("--fov", type=float, metavar="DEGREES", help="The vertical field of view."),
)
posing_options = _together(
    click.option("--time", type=float, metavar="SECONDS", help="Pose the model at this moment.  [default: at rest]"),
    click.option("--animation", metavar="NAME", help="The animation to play.  [default: the first]"),
)
output_options = _together(
    click.option("--outputs", type=names, default="color", metavar="NAMES", help="Such as color,depth,normal."),
    click.option("--depth-scale", type=float, help="Write depth as 16-bit PNG: stored value x scale = depth."),
)
serving_options = _together(
    click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on."),
    click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: a free one]"),
    click.option("--browser/--no-browser", default=True, help="Open the page, or only print its address."),
)
# These are handed on to `vd.render` as they are.
render_options = _together(
    click.option("--size", type=size, metavar="WxH", help="Width and height in pixels.  [default: 800x600]"),
    click.option("--engine", default="raster", show_default=True, metavar="NAME", help="raster, ray or path."),
    click.option("--samples", type=int, help="Samples per pixel: 1, 4 or 16; any for path.  [default: 4, or 64]"),
    click.option("--shadows/--no-shadows", default=None, help="Cast shadows.  [default: for ray, path, --ground]"),
    click.option("--ground", type=click.Choice(["shadow"]), help="Add a floor that shows only the model's shadow."),
    click.option("--ambient-occlusion", is_flag=True, help="Darken creases and corners."),
    click.option("--bounces", type=int, help="How many times rays bounce.  [default: 6, or 12 for path]"),
    click.option("--seconds", type=float, help="For path: take samples for this long."),
    click.option("--denoise", is_flag=True, help="For path: remove the grain."),
    click.option("--aperture", type=float, default=0.0, metavar="RADIUS", help="For path: blur what is out of focus."),
    click.option("--focus", type=float, metavar="DEPTH", help="What is sharp.  [default: what is in the middle]"),
    click.option("--seed", type=int, default=0, show_default=True, help="Changes the grain."),
    click.option("--exposure", type=float, default=1.0, show_default=True, help="A factor on the light."),
    click.option("--tone-map", type=click.Choice(["auto", "neutral", "aces", "none"]), default="auto",
                 show_default=True, help="How bright light is brought into range."),
)  # fmt: skip


def check_render_options(size: tuple[int, int] | None, **options: Any) -> None:
    """Have `vd.render` judge its options before a model is read, on one pixel of an empty scene."""
    from veduta.arguments import as_size

    as_size(size or (1, 1))
    with collect_warnings():
        vd.render(vd.Scene(), size=(1, 1), outputs="object_id", **options)
