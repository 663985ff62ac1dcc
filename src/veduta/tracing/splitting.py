"""Divides a run of boxes in two by the surface area heuristic (SAH), over bins (Wald 2007)."""

from math import inf

from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float4, Int4, maximum, minimum
from veduta.simd.memory import Array, Int32, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp
from veduta.tracing.nodes import half_area

_BINS = 16
_ALL_BINS = 3 * _BINS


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


@inline
def _enclose(span: Span, low: Float4, high: Float4) -> None:
    span.low, span.high = minimum(span.low, low), maximum(span.high, high)


@inline
def _empty(span: Span) -> None:
    span.low, span.high, span.end = Float4(inf), Float4(-inf), 0


@inline
def measure(items: Array[Item], span: Span, start: int, end: int) -> None:
    """Make `span` stand for these items."""
    low, high = Float4(inf), Float4(-inf)
    for index in range(start, end):
        low, high = minimum(low, items[index].low), maximum(high, items[index].high)
    span.low, span.high, span.start, span.end = low, high, start, end


@inline
def copy_item(source: Item, to: Item) -> None:
    to.low, to.high, to.number = source.low, source.high, source.number


@inline
def _bins_of(item: Item, first: Float4, per_unit: Float4) -> Int4:
    return Int4(clamp((item.low + item.high - first) * per_unit, 0.0, _BINS - 1))


@inline
def _along(bins: Int4, axis: int) -> int:
    return bins.x if axis == 0 else bins.y if axis == 1 else bins.z


@kernel
def split(items: Array[Item], whole: Span, leaf_bits: int, left: Span, right: Span) -> int:
    """Reorder the items of `whole` into `left` and `right`. Return 0, doing nothing, if their centres coincide."""
    start, end = whole.start, whole.end

    # Count the items into bins along each axis, by twice their centres.
    first, last = Float4(inf), Float4(-inf)
    for index in range(start, end):
        center = items[index].low + items[index].high
        first, last = minimum(first, center), maximum(last, center)
    per_unit, bins = _BINS / maximum(last - first, TINY), local(Span, _ALL_BINS)
    for index in range(_ALL_BINS):
        _empty(bins[index])
    for index in range(start, end):
        item = items[index]
        places = _bins_of(item, first, per_unit)
        _add(bins[places.x], item.low, item.high)
        _add(bins[_BINS + places.y], item.low, item.high)
        _add(bins[2 * _BINS + places.z], item.low, item.high)

    cut = _cheapest_cut(bins, leaf_bits)
    if cut < 0:
        return 0

    # Swapping every time, needed or not, leaves no branch to mispredict.
    axis, middle, held = cut // _BINS, start, local(Item)
    for index in range(start, end):
        copy_item(items[index], held)
        copy_item(items[middle], items[index])
        copy_item(held, items[middle])
        middle += _along(_bins_of(held, first, per_unit), axis) < cut % _BINS
    _empty(left)
    _empty(right)
    for index in range(axis * _BINS, (axis + 1) * _BINS):
        _enclose(left if index < cut else right, bins[index].low, bins[index].high)
    left.start, left.end, right.start, right.end = start, middle, middle, end
    return 1


@inline
def _add(into: Span, low: Float4, high: Float4) -> None:
    _enclose(into, low, high)
    into.end += 1


@inline
def _cost(low: Float4, high: Float4, count: int, leaf_bits: int) -> float:
    """A leaf takes as long to test whether it is full or not, so items count by the leaf."""
    return half_area(low, high) * (count + (1 << leaf_bits) - 1 >> leaf_bits) if count else inf


@inline
def _cheapest_cut(bins: Array[Span], leaf_bits: int) -> int:
    """The first bin to go to the right, or -1."""
    best, least, right_costs = -1, inf, local(float, _BINS)
    for base in range(0, _ALL_BINS, _BINS):
        low, high, count = Float4(inf), Float4(-inf), 0
        for step in range(1, _BINS):
            one = bins[base + _BINS - step]
            low, high, count = minimum(low, one.low), maximum(high, one.high), count + one.end
            right_costs[_BINS - step] = _cost(low, high, count, leaf_bits)
        low, high, count = Float4(inf), Float4(-inf), 0
        for cut in range(1, _BINS):
            one = bins[base + cut - 1]
            low, high, count = minimum(low, one.low), maximum(high, one.high), count + one.end
            cost = _cost(low, high, count, leaf_bits) + right_costs[cut]
            best, least = (base + cut, cost) if cost < least else (best, least)
    return best
