"""The first step of a frame: list the groups that the lens can see, each with its rectangle in the picture."""

from collections.abc import Callable
from math import inf
from typing import Any

import numpy as np

from veduta.packing.corners import Cluster
from veduta.packing.lenses import Lens
from veduta.packing.world import World
from veduta.raster.clusters import Boxes, Clusters
from veduta.raster.marks import lifted
from veduta.raster.projection import PLANES, Projection, boxes_within, set_planes, set_projection, to_lens, to_picture
from veduta.raster.tiles import Tile
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    ALL_LANES,
    WIDTH,
    Double4,
    Float,
    Float4,
    Int,
    Vec3,
    each_bit,
    lane_index,
    maximum,
    minimum,
    where,
)
from veduta.simd.memory import Array, lane, local
from veduta.simd.records import Record


class Groups(Record):
    """Sixteen entries of the list."""

    left: Float
    top: Float
    right: Float
    bottom: Float
    key: Float  # of its nearest point
    instance: Int
    group: Int
    see_through: Int


class Batch(Record):
    """Everything that the rasterizer draws in one frame."""

    world: World
    lens: Lens
    shapes: Array[Clusters]
    marks_only: bool
    projections: Array[Projection]  # by instance
    groups: Array[Groups]
    group_count: int
    # Left unset, and so never compiled, unless the scene needs them.
    draw_opaque: Callable[..., int]
    draw_see_through: Callable[..., int]
    draw_marks: Callable[[Tile, World, Lens, Projection, Cluster], int]
    straighten_window: Callable[[Tile, Lens, float], int]
    widest_margin: float


@inline
def first_lanes(count: int) -> int:
    """The lanes in use when `count` items are left."""
    return ALL_LANES >> maximum(WIDTH - count, 0)


@inline
def margin(world: World, instance: int) -> float:
    """How many pixels beyond its vertices an instance may draw, with one to spare for rounding."""
    return world.mark_widths[instance] + 1.0


@inline
def widened(window: Float4, extra: float) -> Float4:
    return window + Float4(-extra, -extra, extra, extra)


def list_groups(batch: Batch, most: int) -> None:
    """Fill `projections` and `groups`. Near groups come first, so that they can hide the others from a tile."""
    unsorted, keys = Groups.scratch(most // WIDTH + 1), np.empty(most, np.float32)
    count = _find_groups.run(batch, unsorted, keys)
    batch.set(groups=Groups.scratch(count // WIDTH + 1), group_count=count)
    _reorder.run(unsorted, np.argsort(-keys[:count]), batch)


@inline
def entry_of(groups: Array[Groups], index: int) -> Any:
    return lane(groups[index // WIDTH], index % WIDTH)


@inline
def _copy(source: Any, to: Any) -> None:
    to.left, to.top, to.right, to.bottom, to.key = source.left, source.top, source.right, source.bottom, source.key
    to.instance, to.group, to.see_through = source.instance, source.group, source.see_through


@kernel
def _find_groups(batch: Batch, groups: Array[Groups], keys: Array[float]) -> int:
    world, lens, planes, found = batch.world, batch.lens, local(Double4, PLANES), local(Groups)
    count = 0
    for number in range(len(world.instances)):
        if batch.marks_only and world.mark_widths[number] == 0.0:
            continue
        instance, projection, extra = world.instances[number], batch.projections[number], margin(world, number)
        shape = batch.shapes[instance.shape_number]
        set_projection(projection, lens, instance)
        set_planes(planes, lens, projection, widened(lens.window, extra))
        found.instance, found.see_through = Int(number), Int(instance.see_through)
        for index in range(len(shape.group_boxes)):
            boxes, found.group = shape.group_boxes[index], WIDTH * index + lane_index()
            visible = boxes_within(planes, boxes) & first_lanes(len(shape.cluster_boxes) - WIDTH * index)
            if visible:
                _find_extents(lens, projection, boxes, world.mark_widths[number], extra, found)
            for place in each_bit(visible):
                _copy(lane(found, place), entry_of(groups, count))
                keys[count] = lane(found, place).key
                count += 1
    return count


@inline
def _find_extents(
    lens: Lens, projection: Projection, boxes: Boxes, mark_width: float, extra: float, into: Groups
) -> None:
    low, high = Vec3(inf), Vec3(-inf)
    for corner in range(8):
        signs = Vec3((corner & 1) * 2 - 1, (corner & 2) - 1, (corner >> 2) * 2 - 1)
        seen = to_lens(projection, boxes.center + boxes.half * signs)
        pixel, behind = to_picture(lens, seen), (seen.z <= 0.0) & lens.perspective
        # A box that reaches behind the eye could be anywhere in the picture.
        low, high = minimum(where(behind, -inf, pixel), low), maximum(where(behind, inf, pixel), high)
    into.left, into.top, into.right, into.bottom = low.x - extra, low.y - extra, high.x + extra, high.y + extra
    into.key = lifted(lens, high.z, Float(mark_width))


@kernel
def _reorder(groups: Array[Groups], order: Array[int], batch: Batch) -> None:
    for index in range(len(order)):
        _copy(entry_of(groups, order[index]), entry_of(batch.groups, index))
