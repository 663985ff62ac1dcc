"""The children of a node that a ray has yet to visit.

A queue holds their entry distances in lanes, as integers with the lane's number in the lowest bits. The least one is
both the nearest child and its distance, so nothing is ever sorted.
"""

from veduta.simd.kernels import inline
from veduta.simd.lanes import WIDTH, Float, Int, Mask, float_bits, lane_index, smallest, where

EMPTY = (1 << 31) - 1


@inline
def queue_of(entry: Float, enters: Mask) -> Int:
    return where(enters, float_bits(entry) & -WIDTH | lane_index(), EMPTY)


@inline
def last_wanted(limit: Float) -> Int:
    """The largest entry that is not beyond `limit`. Floats that are not negative order as their bits do."""
    return float_bits(limit) | WIDTH - 1


@inline
def take_nearest(queue: Int) -> tuple[int, Int]:
    """The nearest entry, and the queue without it."""
    nearest = smallest(queue)
    return nearest, where(queue == nearest, EMPTY, queue)
