"""A shape's faces as the rasterizer reads them: sixteen neighbours to a cluster, sixteen clusters to a group.

A cluster holds its corners themselves rather than indices, so one is set up with plain loads. Clusters and groups
have boxes, which let a tile pass over nearly all of a mesh without looking at it.
"""

from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.packing.caching import Derived
from veduta.packing.corners import Cluster, gather_corners
from veduta.packing.shapes import PackedShape, Shape
from veduta.packing.world import Contents
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Int, Vec3, lane_index, maximum, minimum, where
from veduta.simd.memory import Array, Int32, Uniform3, gather, lane
from veduta.simd.pool import for_ranges
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, largest_lanes, smallest_lanes

_GRID = 1024  # cells along each axis of the curve that orders the faces
_FACES_FOR_A_THREAD = 1 << 14
_SLACK = 2.0**-20  # boxes grow by this share of their coordinates, to cover the rounding in tests on them


class Boxes(Record):
    center: Vec3
    half: Vec3


class Clusters(Record):
    """All of one shape's."""

    clusters: Array[Cluster]
    cluster_boxes: Array[Boxes]  # one set for each group
    group_boxes: Array[Boxes]


class ClusterTable:
    """The `Clusters` of the shapes that are to be rasterized: all of a scene's, or only its lines and points."""

    def __init__(self, contents: Contents, marks_only: bool, threads: int) -> None:
        self.marks_only = marks_only
        numbers = contents.shape_numbers[contents.mark_widths > 0] if marks_only else contents.shape_numbers
        uses = np.bincount(numbers, minlength=len(contents.shapes)).tolist()
        pairs = list(zip(contents.shapes, uses, strict=True))
        self._built = [
            _clusters.get(shape, None, partial(_build, shape, threads)) if used else _NONE for shape, used in pairs
        ]
        self.rows = Clusters.table_of(self._built)
        self.group_count = sum(_sets(_sets(len(shape.drawn))) * used for shape, used in pairs)
        self.face_count = sum(len(shape.drawn) * used for shape, used in pairs)


_NONE = Clusters()
_clusters = Derived[Clusters]()
_tables = {marks_only: Derived[ClusterTable]() for marks_only in (False, True)}


def cluster_table(contents: Contents, marks_only: bool, threads: int) -> ClusterTable:
    return _tables[marks_only].get(contents, None, lambda: ClusterTable(contents, marks_only, threads))


class _Grid(Record):
    low: Uniform3
    cells_per_unit: float


def _sets(count: int) -> int:
    return -(-count // WIDTH)


def _build(shape: PackedShape, threads: int) -> Clusters:
    count = _sets(len(shape.drawn))
    clusters = Clusters(
        clusters=Cluster.scratch(count),
        cluster_boxes=Boxes.table(_sets(count)),
        group_boxes=Boxes.table(_sets(_sets(count))),
    )
    order = _neighbours_together(shape, threads) if count > 1 else shape.drawn
    fill = partial(_fill_groups.run, shape.record, order, clusters)
    for_ranges(fill, _sets(count), _FACES_FOR_A_THREAD // WIDTH**2, threads)
    return clusters


def _neighbours_together(shape: PackedShape, threads: int) -> NDArray[Any]:
    """The faces in the order of a Z curve through their centres (Morton 1966)."""
    low, high = shape.bounds
    grid = _Grid(low=low, cells_per_unit=_GRID / max((high - low).max(), 1.0))
    # Sorting code and face as one number is several times as quick as an argsort.
    keys = np.empty(len(shape.drawn), np.int64)
    for_ranges(partial(_find_keys.run, shape.record, shape.drawn, grid, keys), len(keys), _FACES_FOR_A_THREAD, threads)
    keys.sort()
    return keys.astype(np.int32)


@inline
def _faces_from(order: Array[int], first: int) -> Int:
    """The next sixteen faces. Past the end, the last one is repeated."""
    return gather(order, minimum(first + lane_index(), len(order) - 1))


@inline
def _spread_bits(cell: Int) -> Int:
    """Ten bits, with two zeros put after each."""
    cell = (cell | cell << 16) & 0x030000FF
    cell = (cell | cell << 8) & 0x0300F00F
    cell = (cell | cell << 4) & 0x030C30C3
    return (cell | cell << 2) & 0x09249249


@kernel
def _find_keys(shape: Shape, faces: Array[Int32], grid: _Grid, keys: Array[int], start: int, end: int) -> None:
    for first in range(start, end, WIDTH):
        a, b, c = gather_corners(shape, _faces_from(faces, first))
        cell = clamp(((a + b + c) * (1 / 3) - grid.low) * grid.cells_per_unit, 0.0, _GRID - 1)
        codes = _spread_bits(Int(cell.x)) | _spread_bits(Int(cell.y)) << 1 | _spread_bits(Int(cell.z)) << 2
        for index in range(first, minimum(first + WIDTH, end)):
            keys[index] = lane(codes, index - first) << 32 | faces[index]


@inline
def _enclose(boxes: Array[Boxes], index: int, lows: Vec3, highs: Vec3) -> None:
    low, high = smallest_lanes(lows), largest_lanes(highs)
    box = lane(boxes[index // WIDTH], index % WIDTH)
    box.center, box.half = (low + high) * 0.5, (high - low) * 0.5 + (abs(low) + abs(high)) * _SLACK


@kernel
def _fill_groups(shape: Shape, order: Array[Int32], into: Clusters, start: int, end: int) -> None:
    for group in range(start, end):
        for index in range(WIDTH * group, minimum(WIDTH * (group + 1), len(into.clusters))):
            cluster, face = into.clusters[index], _faces_from(order, WIDTH * index)
            a, b, c = gather_corners(shape, face)
            cluster.a, cluster.b, cluster.c = a, b, c
            cluster.face = where(WIDTH * index + lane_index() < len(order), face, -1)
            _enclose(into.cluster_boxes, index, minimum(a, minimum(b, c)), maximum(a, maximum(b, c)))
        boxes = into.cluster_boxes[group]
        half = where(WIDTH * group + lane_index() < len(into.clusters), boxes.half, -inf)
        _enclose(into.group_boxes, group, boxes.center - half, boxes.center + half)
