"""A shape's faces as the rasterizer reads them: sixteen neighbours to a cluster, sixteen clusters to a group.

A cluster holds its corners themselves rather than indices, so one is set up with plain loads. Clusters and groups
have boxes, which let a tile pass over nearly all of a mesh without looking at it.
"""

from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.packing.caching import Derived
from veduta.packing.shapes import PackedShape, Shape
from veduta.packing.world import Contents
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float4, Int, Vec3, lane_index, largest, maximum, minimum, smallest, where
from veduta.simd.memory import Array, Int32, Uniform3, gather, lane
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, gather_xyz

_GRID = 1024  # cells along each axis of the curve that orders the faces
_SLACK = 2.0**-20  # boxes grow by this share of their coordinates, to cover the rounding in tests on them


class Cluster(Record):
    a: Vec3
    b: Vec3
    c: Vec3
    face: Int  # -1 in the lanes that a last cluster has left over


class Boxes(Record):
    center: Vec3
    half: Vec3


class Clusters(Record):
    """All of one shape's."""

    clusters: Array[Cluster]
    cluster_boxes: Array[Boxes]  # one set for each group
    group_boxes: Array[Boxes]


class ClusterTable:
    """The `Clusters` of every shape in a scene."""

    def __init__(self, contents: Contents) -> None:
        self._built = [_clusters.get(shape, None, lambda s=shape: _build(s)) for shape in contents.shapes]  # type: ignore[misc]
        self.rows = Clusters.table_of(self._built)
        groups = np.array([_sets(_sets(len(shape.drawn))) for shape in contents.shapes], np.int64)
        self.group_count = int(groups.take(contents.shape_numbers).sum())  # over all instances
        self.face_count = sum(len(shape.drawn) for shape in contents.shapes)


_clusters = Derived[Clusters]()
_tables = Derived[ClusterTable]()


def cluster_table(contents: Contents) -> ClusterTable:
    return _tables.get(contents, None, lambda: ClusterTable(contents))


class _Grid(Record):
    low: Uniform3
    cells_per_unit: float


def _sets(count: int) -> int:
    return -(-count // WIDTH)


def _build(shape: PackedShape) -> Clusters:
    count = _sets(len(shape.drawn))
    clusters = Clusters(
        clusters=Cluster.scratch(count),
        cluster_boxes=Boxes.table(_sets(count)),
        group_boxes=Boxes.table(_sets(_sets(count))),
    )
    _fill_clusters.run(shape.record, _neighbours_together(shape) if count > 1 else shape.drawn, clusters)
    return clusters


def _neighbours_together(shape: PackedShape) -> NDArray[Any]:
    """The faces in the order of a Z curve through their centres (Morton 1966)."""
    low, high = shape.bounds
    grid = _Grid(low=low, cells_per_unit=_GRID / max((high - low).max(), 1.0))
    codes = np.empty(_sets(len(shape.drawn)) * WIDTH, np.int32)
    _find_codes.run(shape.record, shape.drawn, grid, codes)
    # Sorting code and face as one number is several times as quick as an argsort.
    return np.sort(codes[: len(shape.drawn)].astype(np.int64) << 32 | shape.drawn).astype(np.int32)


@inline
def _faces_from(order: Array[int], first: int) -> Int:
    """The next sixteen faces. Past the end, the last one is repeated."""
    return gather(order, minimum(first + lane_index(), len(order) - 1))


@inline
def _corners(shape: Shape, face: Int) -> tuple[Vec3, Vec3, Vec3]:
    i, j, k, _ = gather(shape.faces, face)
    return gather_xyz(shape.positions, i), gather_xyz(shape.positions, j), gather_xyz(shape.positions, k)


@inline
def _spread_bits(cell: Int) -> Int:
    """Ten bits, with two zeros put after each."""
    cell = (cell | cell << 16) & 0x030000FF
    cell = (cell | cell << 8) & 0x0300F00F
    cell = (cell | cell << 4) & 0x030C30C3
    return (cell | cell << 2) & 0x09249249


@kernel
def _find_codes(shape: Shape, faces: Array[Int32], grid: _Grid, codes: Array[Int]) -> None:
    for index in range(len(codes)):
        a, b, c = _corners(shape, _faces_from(faces, WIDTH * index))
        cell = clamp(((a + b + c) * (1 / 3) - grid.low) * grid.cells_per_unit, 0.0, _GRID - 1)
        codes[index] = _spread_bits(Int(cell.x)) | _spread_bits(Int(cell.y)) << 1 | _spread_bits(Int(cell.z)) << 2


@inline
def _enclose(boxes: Array[Boxes], index: int, lows: Vec3, highs: Vec3) -> None:
    low = Float4(smallest(lows.x), smallest(lows.y), smallest(lows.z), 0.0)
    high = Float4(largest(highs.x), largest(highs.y), largest(highs.z), 0.0)
    box = lane(boxes[index // WIDTH], index % WIDTH)
    box.center, box.half = (low + high) * 0.5, (high - low) * 0.5 + (abs(low) + abs(high)) * _SLACK


@kernel
def _fill_clusters(shape: Shape, order: Array[Int32], into: Clusters) -> None:
    for index in range(len(into.clusters)):
        cluster, face = into.clusters[index], _faces_from(order, WIDTH * index)
        a, b, c = _corners(shape, face)
        cluster.a, cluster.b, cluster.c = a, b, c
        cluster.face = where(WIDTH * index + lane_index() < len(order), face, -1)
        _enclose(into.cluster_boxes, index, minimum(a, minimum(b, c)), maximum(a, maximum(b, c)))
    for group in range(len(into.cluster_boxes)):
        boxes = into.cluster_boxes[group]
        half = where(WIDTH * group + lane_index() < len(into.clusters), boxes.half, -inf)
        _enclose(into.group_boxes, group, boxes.center - half, boxes.center + half)
