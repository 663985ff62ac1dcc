"""The first step of a frame: list the groups that the lens can see, each with its rectangle in the picture."""

from collections.abc import Callable
from math import inf

from veduta.packing.lenses import Lens
from veduta.packing.world import World
from veduta.raster.clusters import Boxes, Cluster, Clusters
from veduta.raster.projection import PLANES, Projection, boxes_within, set_planes, set_projection, to_lens, to_picture
from veduta.raster.tiles import Tile
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, WIDTH, Double4, Float, Float4, Int, Vec3, each_bit, maximum, minimum, where
from veduta.simd.memory import Array, lane, local
from veduta.simd.records import Record


class Groups(Record):
    """Sixteen entries of the list."""

    left: Float
    top: Float
    right: Float
    bottom: Float
    instance: Int
    group: Int
    see_through: Int


class Batch(Record):
    """Everything that the rasterizer draws in one frame."""

    world: World
    lens: Lens
    shapes: Array[Clusters]
    projections: Array[Projection]  # by instance
    groups: Array[Groups]
    group_count: int
    # Left unset, and so never compiled, unless the scene needs them.
    draw_opaque: Callable[..., int]
    draw_see_through: Callable[..., int]
    draw_marks: Callable[[Tile, World, Lens, Projection, Cluster], int]


@inline
def first_lanes(count: int) -> int:
    """The lanes in use when `count` items are left."""
    return ALL_LANES >> maximum(WIDTH - count, 0)


@inline
def margin(world: World, instance: int) -> float:
    """How many pixels beyond its vertices an instance may draw, with one to spare for rounding."""
    return world.mark_widths[instance] + 1.0


@kernel
def list_groups(batch: Batch) -> int:
    """Fill `projections` and `groups`, and return the length of the list."""
    world, lens, planes, found = batch.world, batch.lens, local(Double4, PLANES), local(Groups)
    count = 0
    for number in range(len(world.instances)):
        instance, projection, extra = world.instances[number], batch.projections[number], margin(world, number)
        shape = batch.shapes[instance.shape_number]
        set_projection(projection, lens, instance)
        set_planes(planes, lens, projection, Float4(-extra, -extra, lens.width + extra, lens.height + extra))
        for index in range(len(shape.group_boxes)):
            boxes = shape.group_boxes[index]
            visible = boxes_within(planes, boxes) & first_lanes(len(shape.cluster_boxes) - WIDTH * index)
            if visible:
                _find_rectangles(lens, projection, boxes, extra, found)
            for place in each_bit(visible):
                box, entry = lane(found, place), lane(batch.groups[count // WIDTH], count % WIDTH)
                entry.left, entry.top, entry.right, entry.bottom = box.left, box.top, box.right, box.bottom
                entry.instance, entry.group, entry.see_through = number, WIDTH * index + place, instance.see_through
                count += 1
    batch.group_count = count
    return count


@inline
def _find_rectangles(lens: Lens, projection: Projection, boxes: Boxes, extra: float, into: Groups) -> None:
    low, high = Vec3(inf), Vec3(-inf)
    for corner in range(8):
        signs = Vec3((corner & 1) * 2 - 1, (corner & 2) - 1, (corner >> 2) * 2 - 1)
        seen = to_lens(projection, boxes.center + boxes.half * signs)
        pixel, behind = to_picture(lens, seen), (seen.z <= 0.0) & lens.perspective
        # A box that reaches behind the eye could be anywhere in the picture.
        low, high = minimum(where(behind, -inf, pixel), low), maximum(where(behind, inf, pixel), high)
    into.left, into.top, into.right, into.bottom = low.x - extra, low.y - extra, high.x + extra, high.y + extra
