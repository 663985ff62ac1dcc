"""Rays against boxes, by slabs (Kay and Kajiya 1986). Rounding may let a ray into a box, but never keeps it out."""

from math import inf
from typing import NamedTuple

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Mask, Vec3, maximum, minimum, where
from veduta.simd.vectors import largest_part, smallest_part

_SOONER = 1.0 - 2.0**-19  # covers the rounding here, and that in the triangle test (Ize 2013)
_LEEWAY = 1.0 - 2.0**-12  # a box that ends this much before a search starts holds nothing new
_AT_ONCE = 1e-30  # costs one instruction less than zero would
_FLATTEST = 2.0**-40  # of a direction's largest part: it stands for any smaller one, so that nothing is divided by zero


class Slabs(NamedTuple):
    """Rays that start anywhere in a small box. Each reaches coordinate c at c * inverse - offset.

    The offsets are for the box's two corners: a low side is reached soonest from the high corner.
    """

    inverse: Vec3
    low_offset: Vec3
    high_offset: Vec3


class Beam(NamedTuple):
    """Bounds on a whole packet of rays (Boulos and others 2006), the same in every lane."""

    low_origin: Vec3
    high_origin: Vec3
    low_inverse: Vec3  # of the least direction on each axis
    high_inverse: Vec3


@inline
def never_flat(direction: Vec3) -> Vec3:
    least, (x, y, z) = largest_part(abs(direction)) * _FLATTEST, (direction.x, direction.y, direction.z)
    return Vec3(where(abs(x) < least, least, x), where(abs(y) < least, least, y), where(abs(z) < least, least, z))


@inline
def _between(enter: Vec3, leave: Vec3, start: Float, limit: Float) -> tuple[Float, Mask]:
    entry = maximum(largest_part(enter), _AT_ONCE) * _SOONER
    return entry, maximum(start * _LEEWAY, entry) <= minimum(smallest_part(leave), limit)


@inline
def enter_boxes(rays: Slabs, low: Vec3, high: Vec3, start: Float, limit: Float) -> tuple[Float, Mask]:
    """Where rays enter boxes, and whether they do. Either one ray meets sixteen boxes, or sixteen rays one."""
    at_low, at_high = low * rays.inverse - rays.high_offset, high * rays.inverse - rays.low_offset
    return _between(minimum(at_low, at_high), maximum(at_low, at_high), start, limit)


@inline
def beam_enters_boxes(beam: Beam, low: Vec3, high: Vec3, start: Float, limit: Float) -> tuple[Float, Mask]:
    """The same for any ray of a beam."""
    at_low, at_high = (low - beam.high_origin) * beam.high_inverse, (high - beam.low_origin) * beam.low_inverse
    first, second = minimum(at_low, at_high), maximum(at_low, at_high)
    # On an axis where the beam spreads both ways, it reaches a slab at the later distance and never leaves it.
    spread = beam.low_inverse * beam.high_inverse
    x, y, z = spread.x < 0.0, spread.y < 0.0, spread.z < 0.0
    enter = Vec3(where(x, second.x, first.x), where(y, second.y, first.y), where(z, second.z, first.z))
    leave = Vec3(where(x, inf, second.x), where(y, inf, second.y), where(z, inf, second.z))
    return _between(enter, leave, start, limit)
