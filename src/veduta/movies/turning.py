"""`turntable`: one full turn of a scene about its up axis."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from veduta.arguments import as_choice, as_integer, as_vector
from veduta.engines.frame import Frame
from veduta.engines.rendering import render
from veduta.movies.framing import steady_camera
from veduta.movies.movie import MAX_FRAMES, Movie
from veduta.scene.cameras import Camera
from veduta.scene.graph import Node, Scene, as_scene
from veduta.scene.lights import Light
from veduta.scene.poses import UP_AXES
from veduta.transform import Floats, axis_angle, compose, translate

_SECONDS_A_TURN = 3
_FASTEST_DEFAULT_FPS = 50


def turntable(
    scene: Any,
    camera: Camera | None = None,
    *,
    frames: int = 8,
    turn: str = "model",
    center: ArrayLike | None = None,
    fps: float | None = None,
    azimuth: float | None = None,
    elevation: float | None = None,
    fov: float | None = None,
    **render_options: Any,
) -> Movie:
    """A movie of one turn about the scene's up axis, through `center` (by default that of its bounds).

    `turn="model"` turns the geometry counter-clockwise under lights that stay put; `turn="camera"` walks round it.
    Without a `camera`, the view fits every frame; `azimuth`, `elevation` and `fov` are as in `Camera.framing`.
    Without `fps`, a turn takes three seconds. Other keywords go to `render`. The scene itself is not changed.
    """
    scene, frames = as_scene(scene), as_integer(frames, "frames", 1, MAX_FRAMES)
    as_choice(turn, "turn", ("model", "camera"))
    if center is None:
        center = (0, 0, 0) if scene.bounds is None else scene.bounds.mean(axis=0)
    pivot, axis = np.array(as_vector(center, "center")), UP_AXES[scene.up]
    stage, table = _on_a_table(scene)

    def turned_by(steps: int) -> Floats:
        """Made afresh from the angle, so that no error builds up."""
        return compose(pivot, axis_angle(axis, 360 * steps / frames)) @ translate(-pivot)

    def stage_at(index: int) -> Scene:
        table.matrix = turned_by(index)
        return stage

    states, size = map(stage_at, range(frames)), render_options.get("size")
    steady = steady_camera(camera, scene, states, size, azimuth=azimuth, elevation=elevation, fov=fov)

    def draw(index: int) -> Frame:
        if turn == "model":
            return render(stage_at(index), steady, **render_options)
        return render(scene, steady.placed(turned_by(-index), scene), **render_options)

    fps = min(frames / _SECONDS_A_TURN, _FASTEST_DEFAULT_FPS) if fps is None else fps
    return Movie(draw, frames, fps, smooth=render_options.get("samples") != 1)


def _on_a_table(scene: Scene) -> tuple[Scene, Node]:
    """A scene that looks the same, and the node in it that carries everything but the lights."""
    stage = copy(scene)  # for its background and other settings
    for child in stage.children:
        child.remove()
    stage.thing, stage.matrix = None, np.eye(4)
    table = stage.add()
    for node in table.add(scene).walk():
        if isinstance(node.thing, Light):
            node.thing = None
    flat = scene.flatten()
    for light, world_from_light in zip(flat.layout.lights, flat.world_from_light, strict=True):
        stage.add(light, matrix=world_from_light)
    return stage, table
