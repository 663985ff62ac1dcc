"""Arguments and kinds of value that commands share."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import veduta as vd

model_argument = click.argument("model", type=click.Path(path_type=Path))
root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder in which the model may read textures and other files.",
)
ambient_option = click.option(
    "--ambient", type=click.FloatRange(min=0), metavar="X", help="Even light from all round, in place of the studio's."
)


def environment_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds four options, which reach `command` as one `Environment` or None."""

    @click.option("--environment", type=click.Path(path_type=Path), metavar="FILE",
                  help="Light the model with an HDR, EXR or ordinary panorama.")  # fmt: skip
    @click.option("--environment-rotation", type=float, default=0.0, metavar="DEGREES", help="Turn that panorama.")
    @click.option("--environment-intensity", type=float, default=1.0, metavar="X", help="A factor on its light.")
    @click.option("--show-environment", is_flag=True, help="Draw it behind the model.")
    @wraps(command)
    def with_environment(environment: Path | None, show_environment: bool, **others: Any) -> None:
        rotation, intensity = others.pop("environment_rotation"), others.pop("environment_intensity")
        if environment is None:
            if show_environment or (rotation, intensity) != (0, 1):
                raise click.UsageError("there is no panorama to turn, scale or show; give --environment FILE")
            return command(environment=None, **others)
        made = vd.Environment(environment, rotation=rotation, intensity=intensity, background=show_environment)
        return command(environment=made, **others)

    return with_environment


def size(text: str) -> tuple[int, int]:
    """Read "800x600", or "512" for a square."""
    match = re.fullmatch(r"([1-9]\d*)(?:[xX]([1-9]\d*))?", text)
    if not match:
        raise click.BadParameter(f"{text!r} is not a size; write it as 800x600")
    return int(match[1]), int(match[2] or match[1])


def joints(text: str) -> dict[str, float] | list[float]:
    """Read "elbow=45,wrist=-90", or "0,45,-90" for every joint in order."""
    entries = [entry.rpartition("=") for entry in text.split(",")]
    try:
        values = [float(value) for _, _, value in entries]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a pose; write it as elbow=45,wrist=-90 or as 0,45,-90") from None
    return dict(zip((name.strip() for name, _, _ in entries), values, strict=True)) if "=" in text else values


def point(text: str) -> tuple[float, float, float]:
    """Read "1,2.5,-3"."""
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a point; write it as 1,2.5,-3") from None
    return x, y, z
