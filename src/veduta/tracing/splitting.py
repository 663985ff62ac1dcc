"""Divides a run of boxes in two by the surface area heuristic (SAH), over bins (Wald 2007)."""

from math import inf
from typing import NamedTuple

from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float4, Int4, maximum, minimum
from veduta.simd.memory import Array, Int32, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp, dot4
from veduta.tracing.nodes import half_area

_BINS = 32
_ALL_BINS = 3 * _BINS
_ENOUGH_TO_JUDGE = 2048  # of a longer run, only about this many items are binned


class Item(Record):
    """Something with a box: a face, or a part of an instance."""

    low: Float4
    high: Float4
    number: Int32


class Span(Record):
    """A run of items, and the box round them."""

    low: Float4
    high: Float4
    start: Int32
    end: Int32
    node: Int32  # that is to hold them
    depth: Int32


class _Bin(Record):
    low: Float4
    high: Float4
    count: int


class _Grid(NamedTuple):
    """Bins go by twice an item's centre."""

    first: Float4
    per_unit: Float4
    bins: int


@inline
def measure(items: Array[Item], span: Span, start: int, end: int) -> None:
    """Make `span` stand for these items."""
    low, high = Float4(inf), Float4(-inf)
    for index in range(start, end):
        low, high = minimum(low, items[index].low), maximum(high, items[index].high)
    span.low, span.high, span.start, span.end = low, high, start, end


@kernel
def split(items: Array[Item], whole: Span, leaf_bits: int, left: Span, right: Span) -> int:
    """Reorder the items of `whole` into `left` and `right`. Return 0 if their centres cannot be told apart."""
    start, end, bins = whole.start, whole.end, local(_Bin, _ALL_BINS)
    step = (end - start) // _ENOUGH_TO_JUDGE | 1
    grid = _fill_bins(items, start, end, step, bins)
    axis, cut = _cheapest_cut(bins, grid.bins, step, leaf_bits)
    if cut < 0:
        return 0

    # Swapping every time, needed or not, leaves no branch to mispredict.
    along, middle = Float4(axis == 0, axis == 1, axis == 2, 0.0), start
    first, per_unit = dot4(grid.first, along), dot4(grid.per_unit, along)
    for index in range(start, end):
        item, other = items[index], items[middle]
        low, high, number = item.low, item.high, item.number
        item.low, item.high, item.number = other.low, other.high, other.number
        other.low, other.high, other.number = low, high, number
        middle += (dot4(low + high, along) - first) * per_unit < cut
    measure(items, left, start, middle)
    measure(items, right, middle, end)
    return start < middle < end


@inline
def _fill_bins(items: Array[Item], start: int, end: int, step: int, bins: Array[_Bin]) -> _Grid:
    first, last, count = Float4(inf), Float4(-inf), minimum(8 + (end - start >> 3), _BINS)
    for index in range(start, end, step):
        center = items[index].low + items[index].high
        first, last = minimum(first, center), maximum(last, center)
    for index in range(3 * count):
        bins[index].low, bins[index].high, bins[index].count = Float4(inf), Float4(-inf), 0

    per_unit = count / maximum(last - first, TINY)
    for index in range(start, end, step):
        low, high = items[index].low, items[index].high
        places = Int4(clamp((low + high - first) * per_unit, 0.0, count - 1))
        _add(bins[places.x], low, high)
        _add(bins[count + places.y], low, high)
        _add(bins[2 * count + places.z], low, high)
    return _Grid(first, per_unit, count)


@inline
def _add(into: _Bin, low: Float4, high: Float4) -> None:
    into.low, into.high, into.count = minimum(into.low, low), maximum(into.high, high), into.count + 1


@inline
def _cost(low: Float4, high: Float4, count: int, leaf_bits: int) -> float:
    """A leaf takes as long to test whether it is full or not, so items count by the leaf. NaN if there are none."""
    return half_area(low, high) * (count + (1 << leaf_bits) - 1 >> leaf_bits)


@inline
def _cheapest_cut(bins: Array[_Bin], size: int, step: int, leaf_bits: int) -> tuple[int, int]:
    """The axis, and the first of its bins to go to the right; or -1."""
    best_axis, best_cut, least, right_costs = 0, -1, inf, local(float, _BINS)
    for axis in range(3):
        low, high, count = Float4(inf), Float4(-inf), 0
        for back in range(1, size):
            one = bins[axis * size + size - back]
            low, high, count = minimum(low, one.low), maximum(high, one.high), count + one.count * step
            right_costs[size - back] = _cost(low, high, count, leaf_bits)
        low, high, count = Float4(inf), Float4(-inf), 0
        for cut in range(1, size):
            one = bins[axis * size + cut - 1]
            low, high, count = minimum(low, one.low), maximum(high, one.high), count + one.count * step
            cost = _cost(low, high, count, leaf_bits) + right_costs[cut]
            best_axis, best_cut, least = (axis, cut, cost) if cost < least else (best_axis, best_cut, least)
    return best_axis, best_cut
