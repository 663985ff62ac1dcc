"""The lower level: a tree over one mesh's triangles, shared by all its instances."""

from math import frexp, inf, ldexp
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

from veduta.packing.corners import Cluster, gather_corners
from veduta.packing.shapes import PackedShape, Shape
from veduta.scene.geometry import Geometry
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    WIDTH,
    Double4,
    Float4,
    Vec3,
    bits,
    each_bit,
    float_bits,
    lane_index,
    maximum,
    minimum,
    where,
)
from veduta.simd.memory import Array, Int32, gather, lane, local, store
from veduta.simd.pool import for_each, for_ranges
from veduta.simd.vectors import TINY, dot, largest_lanes, smallest_lanes
from veduta.tracing.building import build_tree
from veduta.tracing.nodes import NO_CHILD, Node, half_area
from veduta.tracing.slivers import BEARABLE, cut_slivers
from veduta.tracing.splitting import Item, Span, measure

_LEAF_BITS = 4
_MOST_DECAY = 1.5  # a refitted tree is built anew once rays would take this much longer in it
_FACES_FOR_ALL_THREADS = 50_000
_LEAVES_FOR_A_THREAD = 2000
_TABLE_BITS = 17  # so that the table for finding copies stays in the cache
_MOST_COPIES = 16  # of one triangle. They may be see-through layers, but more would only slow rays down


class ShapeTree(NamedTuple):
    nodes: NDArray[Any]
    leaves: NDArray[Any]  # of `Cluster`
    scale: float  # from the shape's packed coordinates to the tree's
    # What a refit needs.
    order: NDArray[np.int32]  # of the faces
    runs: NDArray[np.int32]  # the start and end of each leaf in that
    cost: float  # when it was built
    has_pieces: bool = False  # of slivers


_trees: WeakKeyDictionary[Geometry, tuple[ref[PackedShape], ShapeTree]] = WeakKeyDictionary()


def shape_trees(meshes: list[tuple[Geometry, PackedShape]], threads: int) -> list[ShapeTree]:
    """The tree of each mesh. Large ones are built on all the threads, and small ones side by side."""
    found: dict[int, ShapeTree] = {}

    def find(index: int, threads: int) -> None:
        geometry, shape = meshes[index]
        known_shape, tree = _trees.get(geometry, (lambda: None, None))
        if tree is None or known_shape() is not shape:
            tree = (tree and _refitted(tree, shape, threads)) or _built(shape, threads)
            _trees[geometry] = ref(shape), tree
        found[index] = tree

    is_large = [len(shape.drawn) >= _FACES_FOR_ALL_THREADS for _, shape in meshes]
    for index in np.flatnonzero(is_large).tolist():
        find(index, threads)
    unknown = [index for index, (geometry, _) in enumerate(meshes) if geometry not in _trees]
    for_each(lambda index: find(index, 1), unknown, threads)
    for index in set(range(len(meshes))) - set(found):
        find(index, 1)
    return [found[index] for index in range(len(meshes))]


def _tree_scale(shape: PackedShape) -> float:
    """Sizes come in a few wide classes, so meshes under one transform mostly share the rays' transform too."""
    unit = float(shape.local_from_packed[0, 0])
    return ldexp(1.0, (frexp(unit)[1] + 23) % 16 - 8)


def _built(shape: PackedShape, threads: int) -> ShapeTree:
    scale, items = _tree_scale(shape), Item.scratch(len(shape.drawn))
    digests = np.empty(len(items) + WIDTH, np.int32)
    table = np.zeros(2 << min(len(items).bit_length(), _TABLE_BITS), np.int32)
    _box_faces.run(shape.record, shape.drawn, scale, items, digests)
    whole = items = items[: _drop_copies.run(shape.record, items, digests, table)]
    if len(items) > BEARABLE and _boxes_on_a_ray.run(items) > 2 * BEARABLE:
        items = cut_slivers(shape, scale, items)
    nodes, runs = build_tree(items, _LEAF_BITS, threads)
    order = np.ascontiguousarray(items["number"])
    if items is whole:
        return _fitted(shape, nodes, order, runs, threads)
    return ShapeTree(nodes, _leaves(shape, order, runs, threads), scale, order, runs, inf, has_pieces=True)


def _refitted(old: ShapeTree, shape: PackedShape, threads: int) -> ShapeTree | None:
    """The old tree round a deformed mesh's new triangles, if that is still a good tree."""
    if old.has_pieces or not len(old.order) == len(shape.drawn) == len(shape.faces) > old.order.max(initial=-1):
        return None
    tree = _fitted(shape, old.nodes, old.order, old.runs, threads)
    return tree._replace(cost=old.cost) if tree.cost <= _MOST_DECAY * old.cost else None


def _fitted(
    shape: PackedShape, links: NDArray[Any], order: NDArray[np.int32], runs: NDArray[np.int32], threads: int
) -> ShapeTree:
    """New arrays, since another thread may be tracing through the old ones."""
    nodes, leaves, cost = Node.scratch(len(links)), _leaves(shape, order, runs, threads), np.zeros(1, np.float32)
    _fit_boxes.run(links, leaves, nodes, cost)
    return ShapeTree(nodes, leaves, _tree_scale(shape), order, runs.copy(), float(cost[0]))


def _leaves(shape: PackedShape, order: NDArray[np.int32], runs: NDArray[np.int32], threads: int) -> NDArray[Any]:
    leaves, scale = Cluster.scratch(len(runs)), _tree_scale(shape)

    def fill(start: int, end: int) -> None:
        _fill_leaves.run(shape.record, order, runs[start:end], scale, leaves[start:end])

    for_ranges(fill, len(runs), _LEAVES_FOR_A_THREAD, threads)
    return leaves


@kernel
def _box_faces(shape: Shape, faces: Array[Int32], scale: float, items: Array[Item], digests: Array[Int32]) -> None:
    boxes = local(Node)
    for first in range(0, len(faces), WIDTH):
        a, b, c = gather_corners(shape, gather(faces, minimum(first + lane_index(), len(faces) - 1)))
        boxes.low, boxes.high = minimum(a, minimum(b, c)) * scale, maximum(a, maximum(b, c)) * scale
        store(digests, first, float_bits(dot(a + b * 1.37 + c * 2.71, Vec3(1.0, 4.33, 7.19))))
        for index in range(first, minimum(first + WIDTH, len(faces))):
            item, box = items[index], lane(boxes, index - first)
            item.low, item.high, item.number = box.low, box.high, faces[index]


@kernel
def _boxes_on_a_ray(items: Array[Item]) -> int:
    """How many of them a random ray through the box round them all enters."""
    whole, area = local(Span), Double4(0.0)
    measure(items, whole, 0, len(items))
    for item in items:
        area += half_area(item.low, item.high)
    return int(minimum(area.x / maximum(half_area(whole.low, whole.high), TINY), len(items)))


@kernel
def _drop_copies(shape: Shape, items: Array[Item], digests: Array[Int32], table: Array[Int32]) -> int:
    """No tree can part copies of one triangle, and the first wins every tie anyway. Return how many items are left.

    A slot of the table is two numbers: the latest face that fell in it, and how often that was seen.
    """
    kept = 0
    for index in range(len(items)):
        low, high, face = items[index].low, items[index].high, items[index].number
        slot = digests[index] * 0x5851F42D4C957F2D >> 32 & len(table) - 2
        count = table[slot + 1] + 1 if table[slot + 1] and _is_same(shape, table[slot], face) else 1
        table[slot], table[slot + 1] = face, count
        if count <= _MOST_COPIES:
            items[kept].low, items[kept].high, items[kept].number = low, high, face
            kept += 1
    return kept


@inline
def _is_same(shape: Shape, one: int, other: int) -> bool:
    p, q, at = shape.faces[one], shape.faces[other], shape.positions
    apart = abs(at[p.x] - at[q.x]) + abs(at[p.y] - at[q.y]) + abs(at[p.z] - at[q.z])
    return apart.x + apart.y + apart.z == 0.0


@kernel
def _fill_leaves(shape: Shape, order: Array[Int32], runs: Array[Int32], scale: float, leaves: Array[Cluster]) -> None:
    for index in range(len(leaves)):
        leaf, places, end = leaves[index], runs[2 * index] + lane_index(), runs[2 * index + 1]
        face = gather(order, minimum(places, end - 1))
        a, b, c = gather_corners(shape, face)
        leaf.a, leaf.b, leaf.c, leaf.face = a * scale, b * scale, c * scale, where(places < end, face, -1)


@kernel
def _fit_boxes(links: Array[Node], leaves: Array[Cluster], nodes: Array[Node], cost: Array[float]) -> None:
    """Copy the links, and find every box from the leaves up. The cost is the boxes' area, over the whole tree's."""
    area = 0.0
    for step in range(len(nodes)):
        node = nodes[len(nodes) - 1 - step]
        node.low, node.high, node.child = Vec3(inf), Vec3(inf), links[len(nodes) - 1 - step].child
        for index in each_bit(bits(node.child != NO_CHILD)):
            slot = lane(node, index)
            slot.low, slot.high = (
                box_of_node(nodes[slot.child]) if slot.child >= 0 else _box_of_leaf(leaves[~slot.child])
            )
            area += half_area(slot.low, slot.high)
    low, high = box_of_node(nodes[0])
    cost[0] = area / half_area(low, high)


@inline
def box_of_node(node: Node) -> tuple[Float4, Float4]:
    return smallest_lanes(node.low), largest_lanes(where(node.child != NO_CHILD, node.high, -inf))


@inline
def _box_of_leaf(leaf: Cluster) -> tuple[Float4, Float4]:
    low, high = minimum(leaf.a, minimum(leaf.b, leaf.c)), maximum(leaf.a, maximum(leaf.b, leaf.c))
    return smallest_lanes(low), largest_lanes(high)
