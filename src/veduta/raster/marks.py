"""Lines and points, which are sized in pixels. Each becomes two triangles in the picture, or a square."""

from veduta.packing.corners import Cluster
from veduta.packing.lenses import Lens
from veduta.packing.shapes import DOTS, END_JOINT, JOINED_FROM, START_JOINT, TRIANGLES
from veduta.packing.world import Instance, World
from veduta.raster.coverage import GUARD_BAND
from veduta.raster.depth_test import keep_nearest
from veduta.raster.projection import PLANES, Projection, exactly_in_picture, set_planes, to_lens, to_picture
from veduta.raster.tiles import BLOCK, SUBPIXEL_BITS, SUBPIXELS, Seen, Tile, Triangles, block_at, lane_x, lane_y
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    ALL_LANES,
    Double4,
    Float,
    Float4,
    Int,
    Vec3,
    bits,
    each_bit,
    maximum,
    minimum,
    rint,
    sqrt,
    where,
)
from veduta.simd.memory import Array, gather, lane, local
from veduta.simd.records import Record
from veduta.simd.series import sincos
from veduta.simd.vectors import TINY, clamp, cross, dot, dot4

_REACH = GUARD_BAND - 8192.0  # leaves room for the widest mark
_STEEPEST = 3.0  # a mark stays whole on surfaces that recede up to this many pixels' length for each pixel across
_MOST_LIFT = 0.05  # of the depth


class _Segments(Record):
    a: Vec3
    b: Vec3


class _Squares(Record):
    """Their sides are in sub-pixels."""

    left: Int
    top: Int
    right: Int
    bottom: Int
    key: Float


@inline
def lifted(lens: Lens, key: Float, width: Float) -> Float:
    """A mark is drawn a little nearer than it is, so that it shows whole on the surface that it lies on."""
    return key * (1.0 + _lift(lens, width)) if lens.perspective else key + _lift(lens, width)


@inline
def lowered(lens: Lens, key: Float, width: Float) -> Float:
    """The reverse of `lifted`."""
    return key / (1.0 + _lift(lens, width)) if lens.perspective else key - _lift(lens, width)


@inline
def _lift(lens: Lens, width: Float) -> Float:
    lift = where(width > 0.0, (0.5 * width + 1.0) * (_STEEPEST * lens.pixel_size), 0.0)
    return minimum(lift, _MOST_LIFT if lens.perspective else 1e30)  # an infinite one could not be taken off again


@kernel
def draw_marks(tile: Tile, world: World, lens: Lens, projection: Projection, cluster: Cluster) -> None:
    """Draw a cluster's points, its segments, or its triangles' edges."""
    instance, width = world.instances[tile.instance], world.mark_widths[tile.instance]
    planes, ends, kind = local(Double4, PLANES), local(Vec3, 4), instance.shape.kind
    window = Float4(-_REACH, -_REACH, _REACH, _REACH)
    set_planes(planes, lens, projection, window)
    ends[0], ends[1], ends[2], ends[3] = cluster.a, cluster.b, cluster.c, cluster.a
    lanes = unculled(tile, lens, instance, projection, cluster)
    for edge in range(3 if kind == TRIANGLES else 1):
        p, q, inside = visible_part(lens, projection, planes, window, ends[edge], ends[edge + 1], lanes)
        if kind == DOTS and not instance.see_through:
            _fill_squares(tile, placed(lens, p, width), width, cluster, inside)
        elif kind == DOTS:
            draw_dots(tile, placed(lens, p, width), width, cluster, inside)
        else:
            p, q, side = stroke(placed(lens, p, width), placed(lens, q, width), width)
            draw_quads(tile, p, q, side, side, cluster, inside)
            if width >= JOINED_FROM:
                at_start, at_end = joints_of(instance, cluster)
                draw_cap(tile, p, -side, width, cluster, inside & at_start)
                draw_cap(tile, q, side, width, cluster, inside & at_end)


@inline
def unculled(tile: Tile, lens: Lens, instance: Instance, projection: Projection, cluster: Cluster) -> int:
    """The lanes to draw. Edges are culled with their triangles, before the divide, so that needs no clipping."""
    used = bits(cluster.face >= 0)
    if instance.shape.kind != TRIANGLES:
        return used
    a = to_lens(projection, cluster.a)
    normal = cross(to_lens(projection, cluster.b) - a, to_lens(projection, cluster.c) - a)
    turn = dot(normal, a) if lens.perspective else normal.z
    front = bits(turn > 0.0 if tile.front_is_clockwise else turn < 0.0)
    return used & ~(front * instance.finish.cull_front | ~front * instance.finish.cull_back)


@inline
def visible_part(
    lens: Lens, projection: Projection, planes: Array[Double4], window: Float4, a: Vec3, b: Vec3, lanes: int
) -> tuple[Vec3, Vec3, int]:
    """The ends in the picture of what lies within a window's planes, and those of `lanes` that have such a part."""
    given, seen = local(_Segments), local(_Segments)
    start, end = to_lens(projection, a), to_lens(projection, b)
    given.a, given.b, seen.a, seen.b = a, b, to_picture(lens, start), to_picture(lens, end)
    low, high = minimum(seen.a, seen.b), maximum(seen.a, seen.b)
    in_window = (low.x >= window.x) & (low.y >= window.y) & (high.x <= window.z) & (high.y <= window.w)
    in_range = (minimum(start.z, end.z) >= lens.safe_near) & (maximum(start.z, end.z) <= lens.safe_far)

    # The rest are cut one by one, in double precision, since a line may be a million times longer than the part seen.
    for index in each_bit(lanes & ~bits(in_range & in_window)):
        whole, part, to_point = lane(given, index), lane(seen, index), Double4(0.0, 0.0, 0.0, 1.0)
        first, last, is_seen = _clip(planes, Double4(whole.a) + to_point, Double4(whole.b) + to_point)
        part.a, part.b = exactly_in_picture(lens, projection, first), exactly_in_picture(lens, projection, last)
        if not is_seen:
            lanes ^= 1 << index
    return seen.a, seen.b, lanes


@inline
def _clip(planes: Array[Double4], a: Double4, b: Double4) -> tuple[Double4, Double4, bool]:
    """The part of a segment within the planes, and whether there is one."""
    for index in range(PLANES):
        at_a, at_b = dot4(planes[index], a), dot4(planes[index], b)
        if not (at_a >= 0.0 or at_b >= 0.0):
            return a, b, False
        if at_a < 0.0:
            a = b + (a - b) * (at_b / (at_b - at_a))
        elif at_b < 0.0:
            b = a + (b - a) * (at_a / (at_a - at_b))
    return a, b, True


@inline
def placed(lens: Lens, pixel: Vec3, width: float) -> Vec3:
    return Vec3(clamp(pixel.x, -_REACH, _REACH), clamp(pixel.y, -_REACH, _REACH), lifted(lens, pixel.z, Float(width)))


@inline
def stroke(p: Vec3, q: Vec3, width: float) -> tuple[Vec3, Vec3, Vec3]:
    """A segment's ends, and the step from there to one long side."""
    dx, dy = q.x - p.x, q.y - p.y
    if width > 1.0:
        return p, q, Vec3(-dy, dx, 0.0) * (0.5 * width / sqrt(maximum(dx * dx + dy * dy, TINY)))

    # A thin line has one pixel in each column, or in each row if it is steep. Slid back by half a pixel, it takes its
    # first pixel and leaves its last to the next segment, like the diamond-exit rule.
    is_steep = abs(dy) > abs(dx)
    back = Vec3(dx, dy, 0.0) * (0.5 / maximum(maximum(abs(dx), abs(dy)), TINY))
    return p - back, q - back, Vec3(Float(is_steep), Float(~is_steep), 0.0) * (0.5 * width)


@inline
def joints_of(instance: Instance, cluster: Cluster) -> tuple[int, int]:
    """The lanes whose start is to be rounded, and those whose end is. Each corner of a triangle ends one edge."""
    if instance.shape.kind == TRIANGLES:
        return 0, ALL_LANES
    _, _, _, joints = gather(instance.shape.faces, maximum(cluster.face, 0))
    return bits(joints & START_JOINT != 0), bits(joints & END_JOINT != 0)


@inline
def draw_cap(tile: Tile, end: Vec3, side: Vec3, width: float, cluster: Cluster, lanes: int) -> None:
    """Half a disc beyond a segment's end, as a stack of trapezoids that stays within a quarter pixel of it."""
    count, ahead, last, last_side = 1 + int(sqrt(0.4 * width)), Vec3(side.y, -side.x, 0.0), end, side
    for step in range(count if lanes else 0):
        sine, cosine = sincos(Float((step + 1) / (4 * count + 2)))
        middle, half = end + ahead * sine, side * cosine
        draw_quads(tile, last, middle, last_side, half, cluster, lanes)
        last, last_side = middle, half


@inline
def draw_dots(tile: Tile, center: Vec3, width: float, cluster: Cluster, lanes: int) -> None:
    along, side = Vec3(0.5 * width, 0.0, 0.0), Vec3(0.0, 0.5 * width, 0.0)
    draw_quads(tile, center - along, center + along, side, side, cluster, lanes)


@inline
def _fill_squares(tile: Tile, center: Vec3, width: float, cluster: Cluster, lanes: int) -> None:
    """Cover the samples that `draw_dots` would, without setting up triangles."""
    squares, low, high = local(_Squares), (center - 0.5 * width) * SUBPIXELS, (center + 0.5 * width) * SUBPIXELS
    squares.left = maximum(Int(rint(low.x)), tile.left * SUBPIXELS)
    squares.top = maximum(Int(rint(low.y)), tile.top * SUBPIXELS)
    squares.right = minimum(Int(rint(high.x)), tile.right * SUBPIXELS)
    squares.bottom = minimum(Int(rint(high.y)), tile.bottom * SUBPIXELS)
    squares.key, planes = center.z, len(tile.pattern)
    may_show = (squares.left < squares.right) & (squares.top < squares.bottom) & (center.z >= tile.horizon)
    for index in each_bit(lanes & bits(may_show)):
        square = lane(squares, index)
        seen = Seen(Float(square.key), Int(tile.instance), Int(lane(cluster, index).face))
        for top in range(square.top >> SUBPIXEL_BITS & -BLOCK, (square.bottom - 1 >> SUBPIXEL_BITS) + 1, BLOCK):
            for left in range(square.left >> SUBPIXEL_BITS & -BLOCK, (square.right - 1 >> SUBPIXEL_BITS) + 1, BLOCK):
                for plane in range(planes):
                    spot = tile.pattern[plane]
                    x, y = (left + lane_x()) * SUBPIXELS + spot.x, (top + lane_y()) * SUBPIXELS + spot.y
                    covered = (x >= square.left) & (x < square.right) & (y >= square.top) & (y < square.bottom)
                    keep_nearest(tile, block_at(tile, left, top) * planes + plane, covered, seen)


@inline
def draw_quads(tile: Tile, p: Vec3, q: Vec3, p_side: Vec3, q_side: Vec3, cluster: Cluster, lanes: int) -> None:
    half = local(Triangles)
    half.a, half.b, half.c, half.face = p - p_side, q + q_side, q - q_side, cluster.face
    tile.draw(tile, half, lanes)
    half.c = p + p_side
    tile.draw(tile, half, lanes)
