"""`veduta turntable`"""

from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.render_command import render

_FOLDER_FRAMES, _VIDEO_FRAMES = 8, 75
_AS_IN_RENDER = (
    "size engine samples shadows ground ambient_occlusion bounces seconds denoise aperture focus seed "
    "background exposure tone_map azimuth elevation fov up variant root threads"
)


@click.command(no_args_is_help=True)
@options.model_argument
@click.option("-o", "--out", required=True, type=click.Path(readable=False), metavar="OUT",
              help="A folder; a .gif, .webp or .mp4; or a .png or .jpg for the contact sheet alone.")  # fmt: skip
@click.option("--frames", type=click.IntRange(min=1), metavar="N",
              help=f"Frames in the turn.  [default: {_FOLDER_FRAMES}, or {_VIDEO_FRAMES} in a video]")  # fmt: skip
@click.option("--fps", type=float, help="Frames a second.  [default: a turn in three seconds]")
@click.option("--turn", type=click.Choice(["model", "camera"]), default="model", show_default=True,
              help="Turn the model under its lights, or walk round both.")  # fmt: skip
@options.ambient_option
@options.environment_options
@click.option("--quality", type=int, help="From 1 to 100, for MP4, WebP and JPEG.")
def turntable(
    model: Path,
    out: str,
    frames: int | None,
    quality: int | None,
    background: str | None,
    ambient: float | None,
    environment: "vd.Environment | None",
    up: str | None,
    variant: str | None,
    root: Path | None,
    **settings: Any,
) -> None:
    """Render one full turn of a model, as a video or a folder.

    A folder gets the frames, a contact sheet, and an index.html that plays them and can be dragged.
    """
    from veduta.cli.destinations import protect_textures
    from veduta.color import as_color
    from veduta.movies.folders import SHEET, frame_names
    from veduta.movies.movie import kind_of

    kind = kind_of(out)
    frames = frames or (_VIDEO_FRAMES if kind == "video" else _FOLDER_FRAMES)
    backdrop = None if background is None else as_color(background, "--background")

    scene = vd.load(model, root=root)
    scene.variant, scene.ambient, scene.environment = variant, ambient, environment
    scene.background = backdrop or scene.background
    scene.up = up or scene.up
    movie = vd.turntable(scene, frames=frames, **settings)
    files = [Path(out, name) for name in (SHEET, *frame_names(frames))] if kind == "folder" else [Path(out)]
    protect_textures(scene, files)
    movie.save(out, quality=quality)


turntable.params += [option for option in render.params if option.name in _AS_IN_RENDER.split()]
