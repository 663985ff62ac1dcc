"""`veduta turntable`"""

from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli import options
from veduta.cli.staging import Staging, staging_options

_FOLDER_FRAMES, _VIDEO_FRAMES = 8, 75


@click.command(no_args_is_help=True)
@options.model_argument
@click.option("-o", "--out", required=True, type=click.Path(readable=False), metavar="OUT",
              help="A folder; a .gif, .webp or .mp4; or a .png or .jpg for the contact sheet alone.")  # fmt: skip
@click.option("--frames", type=click.IntRange(min=1), metavar="N",
              help=f"Frames in the turn.  [default: {_FOLDER_FRAMES}, or {_VIDEO_FRAMES} in a video]")  # fmt: skip
@click.option("--fps", type=float, help="Frames a second.  [default: a turn in three seconds]")
@click.option("--turn", type=click.Choice(["model", "camera"]), default="model", show_default=True,
              help="Turn the model under its lights, or walk round both.")  # fmt: skip
@click.option("--quality", type=int, help="From 1 to 100, for MP4, WebP and JPEG.")
@options.render_options
@staging_options
@options.framing_options
@options.elevation_option
@options.threads_option
def turntable(
    model: Path, out: str, frames: int | None, quality: int | None, staging: Staging, **settings: Any
) -> None:
    """Render one full turn of a model, as a video or a folder.

    A folder gets the frames, a contact sheet, and an index.html that plays them and can be dragged.
    """
    from veduta.cli.destinations import protect_textures
    from veduta.movies.folders import SHEET, frame_names
    from veduta.movies.movie import kind_of
    from veduta.movies.video import encoder_for

    kind = kind_of(out)
    frames = frames or (_VIDEO_FRAMES if kind == "video" else _FOLDER_FRAMES)
    if kind == "video":
        encoder_for(Path(out), settings["fps"], quality)

    scene = staging.load(model)
    movie = vd.turntable(scene, frames=frames, **settings)
    files = [Path(out, name) for name in (SHEET, *frame_names(frames))] if kind == "folder" else [Path(out)]
    protect_textures(scene, files)
    movie.save(out, quality=quality)
