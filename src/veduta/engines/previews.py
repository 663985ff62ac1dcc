"""Turning any output into RGB pixels to look at."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_srgb
from veduta.formats.pictures.compositing import over_color, to_bytes

Pixels = NDArray[np.uint8]

_DARKEST = 0.2  # what is seen must stand out from the black of what is not
# Steps by the powers of 1/g, where g^4 = g + 1, spread consecutive ids evenly through the colour cube.
_COLOR_STEP = 1.2207440846057596 ** -np.arange(1.0, 4.0)


def make_preview(output: str, values: NDArray[Any]) -> Pixels:
    """The (H, W, 3) picture of one output."""
    return _PREVIEWS[output](values)


def _depth(depth: NDArray[np.float32]) -> Pixels:
    seen = depth != 0
    grey = np.zeros(depth.shape, np.uint8)
    grey[seen] = to_bytes(1 - (1 - _DARKEST) * _stretched(depth[seen]))
    return np.stack([grey] * 3, axis=-1)


def _position(position: NDArray[np.float32]) -> Pixels:
    seen = position.any(axis=-1)
    pixels = np.zeros(position.shape, np.uint8)
    pixels[seen] = to_bytes(_DARKEST + (1 - _DARKEST) * _stretched(position[seen]))
    return pixels


def _stretched(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Move and scale each column to run from 0 to 1; a constant one becomes 0."""
    if not len(values):
        return values
    span = np.ptp(values, axis=0)
    return np.asarray((values - values.min(axis=0)) / np.where(span > 0, span, 1))


def _normal(normal: NDArray[np.float32]) -> Pixels:
    return to_bytes((normal + 1) / 2 * normal.any(axis=-1, keepdims=True))


def _light(linear: NDArray[np.float32]) -> Pixels:
    return to_bytes(to_srgb(np.clip(linear, 0, 1)))


def _uv(uv: NDArray[np.float32]) -> Pixels:
    repeated = np.where((uv < 0) | (uv > 1), uv % 1, uv)
    return to_bytes(np.pad(repeated, [(0, 0), (0, 0), (0, 1)]))


def _ids(ids: NDArray[np.int32], nothing: int) -> Pixels:
    spread = (0.5 + ids[..., None] * _COLOR_STEP) % 1
    return to_bytes((_DARKEST + (1 - _DARKEST) * spread) * (ids != nothing)[..., None])


_PREVIEWS: dict[str, Callable[[Any], Pixels]] = {
    "color": lambda color: over_color(color, "white"),
    "radiance": _light,
    "depth": _depth,
    "distance": _depth,
    "normal": _normal,
    "camera_normal": _normal,
    "position": _position,
    "albedo": _light,
    "uv": _uv,
    "barycentric": to_bytes,
    "object_id": lambda ids: _ids(ids, nothing=0),
    "face_id": lambda ids: _ids(ids, nothing=-1),
}
