"""Colours as users give them, and the sRGB curve (IEC 61966-2-1) between stored values and amounts of light."""

from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_array, as_fraction, as_non_negative, as_text, refusal
from veduta.errors import SceneError

_FORMS = "a CSS name, a hex string, or three or four numbers"
_ROUNDING = 1e-5  # computed colours stray this far outside 0 to 1


class Color(NamedTuple):
    """sRGB-encoded red, green and blue, which may exceed 1, and a straight alpha from 0 to 1."""

    r: float
    g: float
    b: float
    a: float = 1.0


BLACK = Color(0.0, 0.0, 0.0)
WHITE = Color(1.0, 1.0, 1.0)


def linear(r: float, g: float, b: float, a: float = 1.0) -> Color:
    """The colour with these linear amounts of light, which may exceed 1."""
    red, green, blue = to_srgb([as_non_negative(r, "r"), as_non_negative(g, "g"), as_non_negative(b, "b")]).tolist()
    return Color(red, green, blue, as_fraction(a, "a"))


def colormap(values: ArrayLike, cmap: str = "viridis", *, range: ArrayLike | None = None) -> NDArray[np.uint8]:
    """An RGBA colour for each number, as uint8 of shape (..., 4). NaN is transparent.

    `cmap` is a name as in Matplotlib, with "_r" to reverse it. `range` is the (low, high) that its ends stand for:
    by default the least and the greatest finite value. Values beyond it get the ends' colours.
    """
    table, numbers = _color_table(as_text(cmap, "cmap")), as_array(values, "values").astype(np.float64)
    if range is None:
        finite = numbers[np.isfinite(numbers)]
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    else:
        ends = as_array(range, "range")
        if ends.shape != (2,) or not np.isfinite(ends).all() or ends[0] == ends[1]:
            raise refusal("range", "(low, high), two different finite numbers", range)
        low, high = ends.tolist()
    steps = len(table) - 1
    places = np.clip((numbers - low) * (steps / ((high - low) or 1.0)), 0, steps - 1)
    return table.take(np.nan_to_num(places, nan=steps).astype(np.intp), axis=0)


@lru_cache(maxsize=64)
def _color_table(name: str) -> NDArray[np.uint8]:
    """256 colours, and then a transparent one."""
    from cmap import Catalog, Colormap

    try:  # a short name that several collections share would be logged as a warning
        colors = Colormap(Catalog().resolve(name.removesuffix("_r")))((np.arange(256) + 0.5) / 256)
    except (KeyError, ValueError):
        raise refusal("cmap", "a name such as 'viridis', 'turbo', 'coolwarm' or 'gray'", name) from None
    return np.asarray(np.rint(np.vstack([colors[:: -1 if name.endswith("_r") else 1], np.zeros(4)]) * 255), np.uint8)


def to_linear(encoded: ArrayLike) -> NDArray[Any]:
    """Decode sRGB values. A float32 array stays float32."""
    x: NDArray[np.floating[Any]] = np.asarray(encoded)
    return np.where(x <= 0.04045, x / 12.92, ((np.maximum(x, 0.04045) - 1) / 1.055 + 1) ** 2.4)


def to_srgb(light: ArrayLike) -> NDArray[Any]:
    """Encode linear values, without clamping. A float32 array stays float32."""
    x: NDArray[np.floating[Any]] = np.asarray(light)
    # Both curves are arranged so that 1 gives exactly 1.
    return np.where(x <= 0.0031308, x * 12.92, 1.055 * (np.maximum(x, 0.0031308) ** (1 / 2.4) - 1) + 1)


def as_color(value: Any, name: str = "color") -> Color:
    """One colour, from a CSS name, hex, floats from 0 to 1, integers from 0 to 255, or `linear`."""
    if isinstance(value, Color):
        if all(0 <= part < inf for part in value) and value.a <= 1:
            return value
        raise refusal(name, "finite and not negative, with an alpha of at most 1", tuple(value))
    if isinstance(value, str):
        return _named(value, name)
    parts = as_array(value, name) if hasattr(value, "__len__") else None
    if parts is None or parts.shape not in ((3,), (4,)):
        raise refusal(name, f"a colour: {_FORMS}", value)
    return Color(*(min(max(part, 0.0), 1.0) for part in (parts / _full_scale(value, parts, name)).tolist()))


def as_colors(values: Any, name: str = "colors") -> NDArray[np.float32]:
    """Many colours as a new (n, 4) array, from an array of shape (n, 3 or 4) or a list. One colour gives one row."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "U":
        values = values.tolist()
    if isinstance(values, (str, Color)):
        values = [values]
    if isinstance(values, (list, tuple)) and not {str, np.str_, Color}.isdisjoint(map(type, values)):
        return np.array([as_color(value, name) for value in values], np.float32)
    parts = as_array(values, name)
    if parts.shape == (0,):
        parts = parts.reshape(0, 3)
    if parts.ndim not in (1, 2) or parts.shape[-1] not in (3, 4):
        raise refusal(name, "colours, in an array of shape (n, 3) or (n, 4)", values)
    parts = np.atleast_2d(parts)
    colors = np.ones((len(parts), 4), np.float32)
    full = np.float32(_full_scale(values, parts, name))
    if parts.shape[1] == 4:
        np.divide(parts, full, out=colors)
    else:
        for column in range(3):  # NumPy is slow along short rows
            np.divide(parts[:, column], full, out=colors[:, column])
    return np.clip(colors, 0, 1, out=colors)


def _full_scale(given: Any, parts: NDArray[Any], name: str) -> int:
    """The number that stands for full strength: 255 for an integer array or for integers above 1, else 1."""
    low, high = parts.min(initial=0), parts.max(initial=0)
    full = 255 if parts.dtype.kind in "iu" and (high > 1 or _is_array(given)) else 1
    if not -_ROUNDING <= float(low) <= float(high) <= full + _ROUNDING:
        raise SceneError(
            f"{name} must be floats from 0 to 1 or integers from 0 to 255, but it holds "
            f"{(low if low < 0 else high).item()!r}; for light brighter than white, use veduta.linear"
        )
    return full


def _is_array(given: Any) -> bool:
    """Whether the numbers came in an array, or in a list of arrays, rather than as Python numbers."""
    return not isinstance(given, (list, tuple)) or any(hasattr(first, "dtype") for first in given[:1])


@lru_cache(maxsize=1024)
def _named(text: str, name: str) -> Color:
    from PIL import ImageColor

    if text.lower() == "transparent":
        return Color(0.0, 0.0, 0.0, 0.0)
    try:
        return as_color(np.array(ImageColor.getrgb(text)), name)
    except ValueError:
        raise refusal(name, f"a colour: {_FORMS}", text) from None
