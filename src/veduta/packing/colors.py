"""Colours as the amounts that kernels add and multiply: linear light, unless the scene asks for stored values."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from veduta.color import Color, to_linear

Amounts = tuple[float, float, float]
_BRIGHTEST = 1e18  # a product of two still fits a float32
_ROWS_AT_ONCE = 4096  # so that the steps between stay in cache


@lru_cache(maxsize=4096)
def amounts(color: Color, linear_light: bool, factor: float = 1.0) -> Amounts:
    """The red, green and blue of one colour, times `factor`."""
    with np.errstate(over="ignore"):
        parts = to_linear(color[:3]) if linear_light else np.array(color[:3])
        red, green, blue = np.minimum(np.minimum(parts, _BRIGHTEST) * factor, _BRIGHTEST).tolist()
    return red, green, blue


def amounts_with_alpha(colors: NDArray[np.float32] | None, linear_light: bool) -> NDArray[np.float32] | None:
    """The same for rows of RGBA."""
    if colors is None or not linear_light:
        return colors
    decoded = np.empty_like(colors)
    for first in range(0, len(colors), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        decoded[rows] = to_linear(colors[rows])
        decoded[rows, 3] = colors[rows, 3]
    return decoded
