"""The options that say how a model is read and lit, which every command that draws one shares."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import click

import veduta as vd
from veduta.cli.options import root_option

if TYPE_CHECKING:
    from veduta.color import Color


class Staging(NamedTuple):
    """Each is None where it was not given. All but `root` are fields of a `Scene`."""

    root: Path | None
    background: Color | None
    ambient: float | None
    environment: vd.Environment | None
    up: str | None
    variant: str | None

    def load(self, model: Path | IO[bytes], format: str | None = None) -> vd.Scene:
        scene = vd.load(model, format=format, root=self.root)
        for name, value in self._asdict().items():
            if name != "root" and value is not None:
                setattr(scene, name, value)
        return scene


def staging_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds these options, which reach `command` as one argument, `staging`."""

    @click.option("--background", metavar="COLOR", help="A CSS name or hex colour.  [default: transparent]")
    @click.option("--ambient", type=float, metavar="X", help="Even light from all round, in place of the studio's.")
    @click.option("--environment", type=click.Path(path_type=Path), metavar="FILE",
                  help="Light the model with an HDR, EXR or ordinary panorama.")  # fmt: skip
    @click.option("--environment-rotation", type=float, default=0.0, metavar="DEGREES", help="Turn that panorama.")
    @click.option("--environment-intensity", type=float, default=1.0, metavar="X", help="A factor on its light.")
    @click.option("--show-environment", is_flag=True, help="Draw it behind the model.")
    @click.option("--up", type=click.Choice(["+x", "-x", "+y", "-y", "+z", "-z"]), metavar="AXIS",
                  help="The model's up axis, such as +z.  [default: the format's]")  # fmt: skip
    @click.option("--variant", metavar="NAME", help="Use one of the model's other sets of materials.")
    @root_option
    @wraps(command)
    def with_staging(
        environment_rotation: float, environment_intensity: float, show_environment: bool, **options: Any
    ) -> None:
        from veduta.arguments import as_non_negative
        from veduta.color import as_color

        given = {name: options.pop(name) for name in Staging._fields}
        if given["background"] is not None:
            given["background"] = as_color(given["background"], "--background")
        if given["ambient"] is not None:
            as_non_negative(given["ambient"], "--ambient")
        if (file := given["environment"]) is not None:
            given["environment"] = vd.Environment(
                file, rotation=environment_rotation, intensity=environment_intensity, background=show_environment
            )
        elif show_environment or (environment_rotation, environment_intensity) != (0, 1):
            raise click.UsageError("there is no panorama to turn, scale or show; give --environment FILE")
        command(staging=Staging(**given), **options)

    return with_staging
