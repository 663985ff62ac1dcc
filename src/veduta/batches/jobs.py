"""What is to be done to every model: checked once, before any is read, and described for the manifest."""

import hashlib
import json
import os
import pickle
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from veduta.arguments import as_choice, as_flag, as_number, as_size, as_text
from veduta.batches.poses import as_cameras
from veduta.batches.views import PATTERN, Orbit, as_orbit
from veduta.engines.encoding import Encoding, as_format, choose_encodings
from veduta.engines.outputs import as_outputs
from veduta.engines.rendering import render
from veduta.errors import SceneError, collect_warnings
from veduta.scene.cameras import Camera
from veduta.scene.environments import Environment
from veduta.scene.graph import Scene

SUFFIXES = {"png": ".png", "jpeg": ".jpg", "webp": ".webp", "tiff": ".tiff", "exr": ".exr", "npy": ".npy"}
_SCENE_FIELDS = ("background", "ambient", "environment", "up")
_STORAGE = ("format", "depth_scale", "quality")
_RENDER_DEFAULTS = {
    name: parameter.default
    for name, parameter in signature(render).parameters.items()
    if parameter.kind is parameter.KEYWORD_ONLY and name != "on_progress"
}


@dataclass(frozen=True)
class Job:
    """Everything but the model that decides what is in a model's folder."""

    views: Orbit | list[Camera]
    size: tuple[int, int] | None
    encodings: dict[str, Encoding]  # for each output
    normalize: bool
    lights: bool
    time: float | None
    animation: str | None
    variant: str | None
    scene_fields: dict[str, Any]
    render_options: dict[str, Any]  # only those that differ from render's defaults, so new ones outdate nothing
    root: Path | None

    @cached_property
    def description(self) -> dict[str, Any]:
        """The options as JSON values, without those that are off. `root` is left to the files that it finds."""
        views = self.views._asdict() if isinstance(self.views, Orbit) else {"cameras": _digest_of(self.views)}
        outputs = {
            name: _without_none({key: getattr(each, key) for key in _STORAGE}) for name, each in self.encodings.items()
        }
        model = {name: getattr(self, name) for name in ("size", "normalize", "lights", "time", "animation", "variant")}
        options = {"views": _without_none(views), "outputs": outputs, **_without_none(model)}
        text = json.dumps(options | self.scene_fields | self.render_options, default=_as_json, sort_keys=True)
        return dict(json.loads(text, parse_float=_plain_number))

    @cached_property
    def key(self) -> str:
        """Equal for jobs that give the same files."""
        return _sha256(json.dumps(self.description, sort_keys=True).encode())[:16]


def as_job(views: Any, options: dict[str, Any]) -> Job:
    """Check `batch`'s options. Whatever is not the batch's own is `render`'s."""
    rest = _without_none(options)
    size = as_size(rest.pop("size")) if "size" in rest else None
    root = rest.pop("root", None)
    if root is not None and not (isinstance(root, str | os.PathLike) and Path(root).is_dir()):
        raise SceneError(f"root must be an existing folder, not {root!r}")
    if "animation" in rest and "time" not in rest:
        raise SceneError("animation needs time, the moment at which to pose each model")
    outputs = as_outputs(rest.pop("outputs", "color"))
    format = as_choice(as_format(rest.pop("format", None)), "format", SUFFIXES)
    stage = Scene(**{name: rest[name] for name in _SCENE_FIELDS if name in rest})
    job = Job(
        _as_views(views, size, **{name: rest.pop(name, None) for name in ("azimuth", "elevation", "radius", "fov")}),
        size,
        choose_encodings(outputs, format, rest.pop("depth_scale", None), rest.pop("quality", None)),
        normalize=as_flag(rest.pop("normalize"), "normalize"),
        lights=as_flag(rest.pop("lights"), "lights"),
        time=as_number(rest.pop("time"), "time") if "time" in rest else None,
        animation=as_text(rest.pop("animation"), "animation") if "animation" in rest else None,
        variant=as_text(rest.pop("variant"), "variant") if "variant" in rest else None,
        scene_fields={name: getattr(stage, name) for name in _SCENE_FIELDS if rest.pop(name, None) is not None},
        render_options=_as_render_options(rest),
        root=None if root is None else Path(root).resolve(),
    )
    with collect_warnings():  # only render knows which values it takes
        render(stage, size=(16, 16), outputs=tuple(job.encodings), threads=1, on_progress=lambda _: True, **rest)
    return job


def _as_views(views: Any, size: tuple[int, int] | None, fov: Any, **placing: Any) -> Orbit | list[Camera]:
    if isinstance(views, str | Integral) and (pattern := PATTERN.fullmatch(str(views))):
        return as_orbit(pattern, fov=fov, **placing)
    cameras = as_cameras(views, size, fov)
    if given := _without_none(placing):
        raise SceneError(f"views already says where the cameras stand; leave out {' and '.join(given)}")
    return cameras


def _as_render_options(options: dict[str, Any]) -> dict[str, Any]:
    if unknown := options.keys() - _RENDER_DEFAULTS.keys():
        raise SceneError(f"neither batch nor render has an option named {min(unknown)!r}")
    return {name: value for name, value in options.items() if not _is_default(value, _RENDER_DEFAULTS[name])}


def _is_default(value: Any, default: Any) -> bool:
    # True equals 1, but they may mean different things.
    return np.isscalar(value) and value == default and isinstance(value, bool) == isinstance(default, bool)


def _digest_of(cameras: list[Camera]) -> str:
    """A camera may take its up from the scene, so it is tried in two."""
    scenes = Scene(up="+y"), Scene(up="+z")
    matrices = np.array([camera.resolve(scene).matrices() for camera in cameras for scene in scenes], np.float32)
    lenses = json.dumps([(camera.size, camera.distortion) for camera in cameras])
    return _sha256(matrices.tobytes() + lenses.encode())


def _as_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Environment):
        settings = {name: getattr(value, name) for name in ("color", "intensity", "rotation", "background")}
        return settings | {"image": value.panorama.content}
    return {"sha256": _sha256(value if isinstance(value, bytes) else pickle.dumps(value, protocol=5))}


def _plain_number(text: str) -> float:
    """2 and 2.0 are the same option."""
    return int(number) if (number := float(text)).is_integer() else number


def _without_none(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
