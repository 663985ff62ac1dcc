"""When `veduta render` plays a model's animation into a video, and how."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import veduta as vd
from veduta.cli.destinations import Storage
from veduta.cli.viewpoint import Viewpoint
from veduta.formats.pictures.files import check_writable


def wants_video(out: Path, time: float | None, animation: str | None, fps: float | None) -> bool:
    """Whether `out` is a video. A .webp can be either, so there the options decide."""
    suffix, asks_for_motion = out.suffix.lower(), fps is not None or (animation is not None and time is None)
    if suffix in (".gif", ".mp4") or (suffix == ".webp" and asks_for_motion):
        return True
    if fps is not None:
        raise click.UsageError("--fps is for a video; end the name in .gif, .webp or .mp4")
    if asks_for_motion:
        raise click.UsageError("--animation needs --time, or a video: a name that ends in .gif, .webp or .mp4")
    return False


def check_video(out: Path, storage: Storage, time: float | None, fps: float | None) -> None:
    """Refuse a video that could not be written, and options that it would ignore."""
    from veduta.movies.video import encoder_for

    for_a_picture = {
        "--outputs": storage.outputs != ("color",),
        "--time": time is not None,
        "--format": storage.format is not None,
        "--depth-scale": storage.depth_scale is not None,
        "--preview": storage.preview,
    }
    for option, is_given in for_a_picture.items():
        if is_given:
            raise click.UsageError(f"{option} is for a single picture; leave it out for a video")
    encoder_for(out, fps, storage.quality)
    check_writable(out)


def film(scene: vd.Scene, viewpoint: Viewpoint, name: str | None, fps: float | None, **settings: Any) -> vd.Movie:
    """The animation, as the camera options see it."""
    if fps is not None:
        settings["fps"] = fps
    if viewpoint.camera is not None or viewpoint.eye is not None:
        camera = viewpoint.camera_for(scene)  # which also refuses a number that the model lacks
        settings["camera"] = camera if viewpoint.camera is None else viewpoint.camera  # a number moves with its node
    else:
        settings |= {"azimuth": viewpoint.azimuth, "elevation": viewpoint.elevation, "fov": viewpoint.fov}
    return vd.animation(scene, name=name, **settings)
