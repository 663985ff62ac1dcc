"""When `veduta render` plays a model's animation into a video, and how."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli.viewpoint import Viewpoint
from veduta.formats.pictures.files import check_writable


def wants_video(out: Path, animation: str | None, fps: float | None, **picture_options: object) -> bool:
    """Whether `out` is a video. If so, it must be writable, and none of the `picture_options` may be given."""
    suffix, asks_for_motion = out.suffix.lower(), animation is not None or fps is not None
    if suffix not in (".gif", ".mp4") and not (suffix == ".webp" and asks_for_motion):
        if asks_for_motion:
            raise click.UsageError(
                "--animation and --fps are for a video; end the name in .gif, .webp or .mp4, or give --time"
            )
        return False
    for name, value in picture_options.items():
        if value is not None and value is not False:
            raise click.UsageError(f"--{name.replace('_', '-')} is for a single picture; leave it out for a video")
    check_writable(out)
    return True


def film(scene: vd.Scene, viewpoint: Viewpoint, name: str | None, fps: float | None, **settings: Any) -> vd.Movie:
    """The animation, as the camera options see it."""
    if fps is not None:
        settings["fps"] = fps
    if viewpoint.camera is not None:
        settings["camera"] = viewpoint.camera  # as a number, it moves with its node
    elif viewpoint.eye is not None:
        settings["camera"] = viewpoint.camera_for(scene)
    else:
        settings |= {"azimuth": viewpoint.azimuth, "elevation": viewpoint.elevation, "fov": viewpoint.fov}
    return vd.animation(scene, name=name, **settings)
