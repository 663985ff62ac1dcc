"""Rays against boxes, by slabs (Kay and Kajiya 1986). Rounding may let a ray into a box, but never keeps it out."""

from math import inf
from typing import NamedTuple

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Float4, Mask, Vec3, maximum, minimum, where
from veduta.simd.vectors import largest_part, smallest_part

_SOONER = 1.0 - 2.0**-19  # covers the rounding here, and that in the triangle test (Ize 2013)
_FLATTEST = 1e-30  # stands for a direction's zero part


class Slabs(NamedTuple):
    """Rays that start anywhere in a small box."""

    low_origin: Vec3
    high_origin: Vec3
    inverse: Vec3  # of the direction


class Beam(NamedTuple):
    """Bounds on a whole packet of rays (Boulos and others 2006), the same in every lane."""

    low_origin: Vec3
    high_origin: Vec3
    low_inverse: Vec3  # of the least direction on each axis
    high_inverse: Vec3


@inline
def _reciprocal(x: Float) -> Float:
    return 1.0 / where(abs(x) < _FLATTEST, _FLATTEST, x)


@inline
def reciprocals(direction: Vec3) -> Vec3:
    return Vec3(_reciprocal(direction.x), _reciprocal(direction.y), _reciprocal(direction.z))


@inline
def _between(enter: Vec3, leave: Vec3, limit: Float) -> tuple[Float, Mask]:
    entry = maximum(largest_part(enter), 0.0) * _SOONER
    return entry, entry <= minimum(smallest_part(leave), limit)


@inline
def enter_boxes(rays: Slabs, low: Vec3, high: Vec3, limit: Float) -> tuple[Float, Mask]:
    """Where rays enter boxes, and whether they do. Either one ray meets sixteen boxes, or sixteen rays one."""
    at_low, at_high = (low - rays.high_origin) * rays.inverse, (high - rays.low_origin) * rays.inverse
    return _between(minimum(at_low, at_high), maximum(at_low, at_high), limit)


@inline
def reciprocals_of_one(v: Float4) -> Float4:
    x, y, z = _not_zero(v.x), _not_zero(v.y), _not_zero(v.z)
    return 1.0 / Float4(x, y, z, 1.0)


@inline
def _not_zero(x: float) -> float:
    return _FLATTEST if abs(x) < _FLATTEST else x


@inline
def beam_enters_boxes(beam: Beam, low: Vec3, high: Vec3, limit: Float) -> tuple[Float, Mask]:
    """The same for any ray of a beam."""
    at_low, at_high = (low - beam.high_origin) * beam.high_inverse, (high - beam.low_origin) * beam.low_inverse
    first, second = minimum(at_low, at_high), maximum(at_low, at_high)
    # On an axis where the beam spreads both ways, it reaches a slab at the later distance and never leaves it.
    spread = beam.low_inverse * beam.high_inverse
    x, y, z = spread.x < 0.0, spread.y < 0.0, spread.z < 0.0
    enter = Vec3(where(x, second.x, first.x), where(y, second.y, first.y), where(z, second.z, first.z))
    return _between(enter, Vec3(where(x, inf, second.x), where(y, inf, second.y), where(z, inf, second.z)), limit)
