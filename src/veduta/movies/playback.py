"""`animation`: a scene's keyframes, played from start to end."""

from copy import copy
from numbers import Integral
from typing import Any

from veduta.arguments import as_integer
from veduta.engines.frame import Frame
from veduta.engines.rendering import render
from veduta.engines.settings import as_ground
from veduta.errors import SceneError
from veduta.movies.framing import steady_camera
from veduta.movies.movie import MAX_FRAMES, Movie, as_fps
from veduta.scene.animations import Animation, playing
from veduta.scene.cameras import Camera
from veduta.scene.graph import Scene, as_scene


def animation(
    scene: Any,
    camera: Camera | int | None = None,
    *,
    name: str | Animation | None = None,
    fps: float = 25.0,
    azimuth: float | None = None,
    elevation: float | None = None,
    fov: float | None = None,
    **render_options: Any,
) -> Movie:
    """A movie of what `scene.animate` plays for `name`. Frame k is at k / fps seconds, and the movie loops cleanly.

    Without a `camera`, the view holds still and fits every frame, as in `turntable`. A number stands for that one of
    `scene.cameras`, which moves as its node does. Other keywords go to `render`. The scene itself is not changed.
    """
    stage, fps = copy(as_scene(scene)), as_fps(fps)
    clips = playing(stage, name)
    if not clips:
        raise SceneError("the model has no animation; a turntable makes a movie of a still one")
    seconds = max(clip.duration for clip in clips)
    if seconds * fps > MAX_FRAMES:
        raise SceneError(f"{seconds:g} seconds at {fps:g} fps would be over {MAX_FRAMES:,} frames; lower the fps")
    frames = max(round(seconds * fps), 1)

    def stage_at(index: int) -> Scene:
        stage.animate(index / fps, name)
        return stage

    number = None
    if isinstance(camera, Integral):
        if not stage.cameras:
            raise SceneError(f"the model has no camera {camera}; give a Camera, or leave it out")
        number = as_integer(camera, "camera", 0, len(stage.cameras) - 1)
        camera = stage.cameras[number]
    states, size = map(stage_at, range(frames)), render_options.get("size")
    steady = steady_camera(camera, stage, states, size, azimuth=azimuth, elevation=elevation, fov=fov)

    if render_options.get("ground") == "shadow":  # the floor must not follow a jump
        floors = [as_ground("shadow", stage_at(index)) for index in range(frames)]
        render_options["ground"] = min((floor.height for floor in floors if floor), default="shadow")

    def draw(index: int) -> Frame:
        return render(stage_at(index), steady if number is None else stage.cameras[number], **render_options)

    return Movie(draw, frames, fps, smooth=render_options.get("samples") != 1)
