"""The arguments of `render`, once they are checked and their defaults are filled in."""

from collections.abc import Callable
from math import inf, isfinite
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from veduta.arguments import as_flag, as_integer, as_non_negative, as_positive, refusal
from veduta.engines.film import Look
from veduta.engines.patterns import POSITIONS
from veduta.errors import SceneError
from veduta.raster.tiles import MAX_TILE
from veduta.scene.graph import Scene
from veduta.scene.poses import UP_AXES
from veduta.tuples import Vector

DEFAULT_SAMPLES = 4
MAX_BOUNCES = 32
PATH_OPTIONS = ("seconds", "denoise", "aperture", "focus")
_BOUNCES = 6
_PATH_SAMPLES, _MOST_PATH_SAMPLES = 64, 1 << 24
_PATH_BOUNCES, _MOST_PATH_BOUNCES = 12, 1024


class PathSettings(NamedTuple):
    samples: int
    seconds: float
    bounces: int
    denoise: bool
    aperture: float
    focus: float
    on_progress: Callable[[Any], object] | None


class Ground(NamedTuple):
    up: Vector
    height: float  # along that, in scene units


class Settings(NamedTuple):
    size: tuple[int, int]
    outputs: tuple[str, ...]
    samples: int  # 0 if no output needs light
    threads: int
    look: Look
    engine: str = "raster"
    shadows: bool = False
    bounces: int = 0
    occlusion: bool | float = False  # or how far it reaches
    ground: Ground | None = None
    seed: int = 0
    has_glass: bool = False
    is_distorted: bool = False
    path: PathSettings | None = None  # then `samples` are only for lines and points
    tile_side: int = MAX_TILE

    @property
    def sees_by_rays(self) -> bool:
        """A distorting lens curves the edges of triangles, so they cannot be rasterized."""
        return self.engine != "raster" or self.is_distorted

    @property
    def wants_light(self) -> bool:
        return self.samples > 0 or self.path is not None

    @property
    def draws_backdrop(self) -> bool:
        """Whether the sky and the ground are stages of a tile. Paths find them by themselves."""
        return self.samples > 0 and self.path is None

    @property
    def needs_rays(self) -> bool:
        for_light = self.shadows or self.occlusion or self.ground or (self.has_glass and self.bounces)
        return self.sees_by_rays or bool(self.samples and for_light)


def as_samples(samples: Any) -> int:
    if samples is None:
        return DEFAULT_SAMPLES
    if isinstance(samples, bool) or not hasattr(samples, "__index__") or samples not in list(POSITIONS):
        raise refusal("samples", "1, 4 or 16", samples)
    return int(samples)


def as_bounces(bounces: Any) -> int:
    return as_integer(_BOUNCES if bounces is None else bounces, "bounces", 0, MAX_BOUNCES)


def as_occlusion(value: Any) -> bool | float:
    return bool(value) if isinstance(value, bool | np.bool_) else as_non_negative(value, "ambient_occlusion")


def as_ground(ground: Any, scene: Scene) -> Ground | None:
    """A floor at the given height, or for "shadow" under the scene's lowest point."""
    if ground is None:
        return None
    is_height = isinstance(ground, Real) and not isinstance(ground, bool) and isfinite(ground)
    if not is_height and not (isinstance(ground, str) and ground == "shadow"):
        raise refusal("ground", '"shadow", or the height of the floor', ground)
    up = UP_AXES[scene.up]
    if is_height:
        return Ground(up, float(ground))
    return None if scene.bounds is None else Ground(up, float((scene.bounds @ up).min()))


def as_path_settings(
    engine: str, samples: Any, bounces: Any, seconds: Any, denoise: Any, aperture: Any, focus: Any, on_progress: Any
) -> PathSettings | None:
    """Check those of `render`'s arguments. They give None for another engine."""
    if on_progress is not None and not callable(on_progress):
        raise refusal("on_progress", "a function", on_progress)
    if engine != "path":
        for name, value in zip(PATH_OPTIONS, (seconds, denoise, aperture, focus), strict=True):
            if value:
                raise SceneError(f'{name} needs engine="path" (--engine path)')
        return None
    if samples is None:
        samples = _PATH_SAMPLES if seconds is None else _MOST_PATH_SAMPLES
    if as_flag(denoise, "denoise"):
        from veduta.engines.path.denoising import denoiser

        denoiser()  # a missing extra must not be found out only after a long render
    return PathSettings(
        as_integer(samples, "samples", 1, _MOST_PATH_SAMPLES),
        inf if seconds is None else as_positive(seconds, "seconds"),
        as_integer(_PATH_BOUNCES if bounces is None else bounces, "bounces", 0, _MOST_PATH_BOUNCES),
        bool(denoise),
        as_non_negative(aperture, "aperture"),
        0.0 if focus is None else as_positive(focus, "focus"),
        on_progress,
    )
