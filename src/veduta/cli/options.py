"""Arguments and kinds of value that commands share."""

import re
from pathlib import Path

import click

model_argument = click.argument("model", type=click.Path(path_type=Path))
root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder in which the model may read textures and other files.",
)


def size(text: str) -> tuple[int, int]:
    """Read "800x600", or "512" for a square."""
    match = re.fullmatch(r"([1-9]\d*)(?:[xX]([1-9]\d*))?", text)
    if not match:
        raise click.BadParameter(f"{text!r} is not a size; write it as 800x600")
    return int(match[1]), int(match[2] or match[1])


def point(text: str) -> tuple[float, float, float]:
    """Read "1,2.5,-3"."""
    try:
        x, y, z = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a point; write it as 1,2.5,-3") from None
    return x, y, z
