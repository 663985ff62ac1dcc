"""Kernels work in float32, so every model is first brought to about the same size."""

from math import frexp, ldexp

import numpy as np
from numpy.typing import NDArray

FARTHEST = 1e30  # in scene units and in working ones; sums and products of such lengths still fit a float32
_FAR_FROM_ORIGIN = 16  # times its own size; nearer than that, a thing keeps its coordinates bit for bit
# Around 2**20, squared cross products neither overflow nor, for a triangle 1e14 times smaller, underflow.
_SPAN_EXPONENT = 20


def working_scale(size: float) -> float:
    """The factor for something this large. It is a power of two, so it rounds nothing."""
    return ldexp(1.0, min(_SPAN_EXPONENT - frexp(size)[1], 1000))


def working_origin(low: NDArray[np.float64], high: NDArray[np.float64]) -> NDArray[np.float64]:
    """What to measure a box from: the origin, or its own middle if float32 would blur it."""
    middle = low / 2 + high / 2
    return middle if abs(middle).max() / _FAR_FROM_ORIGIN > (high / 2 - low / 2).max() else np.zeros(3)
