"""Builds a tree over boxes from the top down. The same builder serves a shape's faces and a scene's instances."""

from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Int, Vec3
from veduta.simd.memory import Array, Int32, lane, local, take_next
from veduta.simd.pool import new_counter, side_by_side
from veduta.simd.records import Record
from veduta.tracing.nodes import MAX_DEPTH, NO_CHILD, Node, half_area
from veduta.tracing.splitting import Item, Span, measure, split

_WORTH_SPLITTING = 0.9  # a leaf is split further if its halves have at most this share of its area
_ROOMY = 1 / 64  # or if it has this share of the tree's volume: else the walls of a room would enclose every ray in it
_BALANCE_FROM = MAX_DEPTH - 10  # from this depth on, runs are simply halved, so that no tree outgrows a walk's stack
_MOST_WAITING = WIDTH * MAX_DEPTH
_ITEMS_FOR_A_THREAD = 4000


class Topology(NamedTuple):
    nodes: NDArray[Any]
    leaves: NDArray[np.int32]  # the start and end of each one's items


class _Build(Record):
    items: Array[Item]
    leaf_bits: int  # a leaf holds up to 1 << this
    roomy_volume: float
    nodes: Array[Node]
    node_count: Array[int]
    leaves: Array[Int32]
    leaf_count: Array[int]


def build_tree(items: NDArray[Any], leaf_bits: int, threads: int) -> Topology:
    """A tree over `items`, which are reordered so that each leaf's are together."""
    count = len(items)
    # A node is either full, or holds more than a leaf could.
    nodes, leaves = Node.scratch((count // 7 if leaf_bits else count) + 1), np.empty((count, 2), np.int32)
    node_count, leaf_count, next_branch = new_counter(), new_counter(), new_counter()
    build = _Build(
        items=items, leaf_bits=leaf_bits, nodes=nodes, node_count=node_count, leaves=leaves, leaf_count=leaf_count
    )
    branches = Span.scratch(WIDTH)
    branches = branches[: _build_root.run(build, branches)]
    threads = min(threads, 1 + count // _ITEMS_FOR_A_THREAD)
    side_by_side(lambda _: _build_branches.run(build, branches, next_branch), threads)
    return Topology(nodes[: node_count[0]], leaves[: leaf_count[0]])


@kernel
def _build_root(build: _Build, branches: Array[Span]) -> int:
    whole = local(Span)
    measure(build.items, whole, 0, len(build.items))
    build.roomy_volume = _volume(whole) * _ROOMY
    whole.node, whole.depth = take_next(build.node_count), 0
    return _fill_node(build, whole, branches, 0)


@kernel
def _build_branches(build: _Build, branches: Array[Span], next_branch: Array[int]) -> None:
    waiting, span = local(Span, _MOST_WAITING), local(Span)
    while True:
        number = take_next(next_branch)
        if number >= len(branches):
            return
        count = _fill_node(build, branches[number], waiting, 0)
        while count:
            _copy_span(waiting[count - 1], span)
            count = _fill_node(build, span, waiting, count - 1)


@inline
def _volume(span: Span) -> float:
    size = span.high - span.low
    return size.x * size.y * size.z


@inline
def _copy_span(source: Span, to: Span) -> None:
    to.low, to.high, to.start, to.end = source.low, source.high, source.start, source.end
    to.node, to.depth = source.node, source.depth


@kernel
def _fill_node(build: _Build, whole: Span, waiting: Array[Span], count: int) -> int:
    """Write one node. Children that need nodes of their own are put after the `count` that wait; return the total."""
    parts, node = local(Span, WIDTH), build.nodes[whole.node]
    node.low, node.high, node.child = Vec3(inf), Vec3(inf), Int(NO_CHILD)
    for index in range(_divide(build, whole, parts)):
        part, slot = parts[index], lane(node, index)
        slot.low, slot.high = part.low, part.high
        if part.end - part.start > 1 << build.leaf_bits:
            slot.child = part.node = take_next(build.node_count)
            part.depth = whole.depth + 1
            _copy_span(part, waiting[count])
            count += 1
        else:
            leaf = take_next(build.leaf_count)
            slot.child, build.leaves[2 * leaf], build.leaves[2 * leaf + 1] = ~leaf, part.start, part.end
    return count


@inline
def _divide(build: _Build, whole: Span, parts: Array[Span]) -> int:
    """Split the part that rays meet most often, again and again, until there are sixteen or none is worth it."""
    items, size = build.items, whole.end - whole.start
    if size <= WIDTH and (build.leaf_bits == 0 or size == 0):
        for index in range(size):
            measure(items, parts[index], whole.start + index, whole.start + index + 1)
        return size

    count, settled, left, balances = 1, 0, local(Span), whole.depth >= _BALANCE_FROM
    _copy_span(whole, parts[0])
    while count < WIDTH:
        chosen = _most_in_need(build, parts, count, settled, balances)
        if chosen < 0:
            break
        part, right = parts[chosen], parts[count]
        is_split = not balances and split(items, part, build.leaf_bits, left, right) != 0
        if part.end - part.start <= 1 << build.leaf_bits:
            halves = half_area(left.low, left.high) + half_area(right.low, right.high) if is_split else inf
            is_roomy = is_split and _volume(part) > build.roomy_volume
            if not (is_roomy or halves < _WORTH_SPLITTING * half_area(part.low, part.high)):
                settled |= 1 << chosen
                continue
        elif not is_split:
            measure(items, left, part.start, (part.start + part.end) // 2)
            measure(items, right, left.end, part.end)
        _copy_span(left, part)
        count += 1
    return count


@inline
def _most_in_need(build: _Build, parts: Array[Span], count: int, settled: int, by_size: bool) -> int:
    """Parts that are too many for a leaf come before all others."""
    chosen, most, must_split = -1, -1.0, False
    for index in range(count):
        size = parts[index].end - parts[index].start
        need = float(size) if by_size else half_area(parts[index].low, parts[index].high)
        is_large = size > 1 << build.leaf_bits
        if size > 1 and not settled >> index & 1 and (need > most if is_large == must_split else is_large):
            chosen, most, must_split = index, need, is_large
    return chosen
