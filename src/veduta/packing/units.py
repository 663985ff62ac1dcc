"""Kernels work in float32, so every model is first brought to about the same size."""

from math import frexp, ldexp

# Around 2**20, squared cross products neither overflow nor, for a triangle 1e14 times smaller, underflow.
_SPAN_EXPONENT = 20


def working_scale(size: float) -> float:
    """The factor for something this large. It is a power of two, so it rounds nothing."""
    return ldexp(1.0, min(_SPAN_EXPONENT - frexp(size)[1], 1000))
