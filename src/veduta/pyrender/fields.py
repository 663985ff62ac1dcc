"""What the classes of this package share: checked fields, pyrender's rule for colours, and measures of a box."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_array, refusal
from veduta.scene.tracking import Check, Field, T, optional

Floats = NDArray[np.floating[Any]]


class Checked:
    """The owner of some `Field`s. Unlike Veduta's own objects it takes any other attribute too, as subclasses need."""

    revision = 0

    def _store(self, name: str, value: Any) -> None:
        vars(self).update({name: value, "revision": self.revision + 1})


class Named(Checked):
    name = Field(optional(lambda value, _: str(value)))


def defaulting(check: Check[T], default: Any) -> Check[T]:
    """A check that reads None as `default`."""
    return lambda value, name: check(default if value is None else value, name)


def as_color_rows(value: Any, name: str, channels: int) -> NDArray[np.float32]:
    """Integers count to 255 and floats to 1, whatever their size. Missing channels are 1, and spare ones dropped."""
    given = as_array(value, name)
    if given.ndim not in (1, 2):
        raise refusal(name, "a colour, or a row of channels for each vertex", value)
    colors = np.ones((*given.shape[:-1], channels), np.float32)
    colors[..., : given.shape[-1]] = given[..., :channels] / np.float32(255 if given.dtype.kind in "iu" else 1)
    return colors


def color_of(channels: int, default: float) -> Check[NDArray[np.float32]]:
    """A check for one colour. A single number fills every channel."""

    def check(value: Any, name: str) -> NDArray[np.float32]:
        parts = as_array(value, name).squeeze()
        if parts.ndim > 1 or not np.isfinite(parts).all():
            raise refusal(name, f"a finite number, or up to {channels} of them", value)
        return as_color_rows(parts if parts.ndim else parts.repeat(channels), name, channels)

    return defaulting(check, default)


class Bounded:
    """Something that takes up room."""

    @property
    def bounds(self) -> Floats:
        """The low and high corner of a box round it."""
        points = [each for each in self._outline() if len(each)] or [np.zeros((1, 3))]
        return np.array([np.min([p.min(axis=0) for p in points], 0), np.max([p.max(axis=0) for p in points], 0)])

    @property
    def centroid(self) -> Floats:
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def extents(self) -> Floats:
        return np.asarray(np.ptp(self.bounds, axis=0))

    @property
    def scale(self) -> float:
        """The length of the box's diagonal."""
        return float(np.linalg.norm(self.extents))

    def _outline(self) -> Iterable[Floats]:
        """Arrays of points that its box must hold."""
        raise NotImplementedError


def box_corners(bounds: Floats, poses: Floats) -> Floats:
    """The corners of a box at each of some poses, as one list of points."""
    corners = np.array(list(product(*bounds.T)))
    return np.asarray(corners @ poses[:, :3, :3].mT + poses[:, None, :3, 3]).reshape(-1, 3)
