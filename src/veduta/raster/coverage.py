"""Which samples a triangle covers: edge functions (Pineda 1988) in exact integers, under the top-left rule."""

from collections.abc import Callable
from typing import Any, NamedTuple

from veduta.raster.depth_test import keep_in_layers, keep_nearest
from veduta.raster.tiles import BLOCK, SUBPIXEL_BITS, SUBPIXELS, Seen, Tile, Triangles, block_at, lane_x, lane_y
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    Double4,
    Float,
    Float4,
    Int,
    Int4,
    Mask,
    Vec3,
    bits,
    each_bit,
    maximum,
    minimum,
    rint,
    rounded_product,
    where,
)
from veduta.simd.memory import lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import clamp

GUARD_BAND = 32768.0  # pixels; within it, sub-pixel coordinates and their differences are exact as floats
MAX_PLANES = 17

_WINDOW = 4 * BLOCK  # pixels across sixteen blocks, which are tested at once
_EDGE_LIMIT = 1 << 30  # an edge value this large keeps its sign across a window, and stays within 32 bits
_BACK_FACE_SHIFT = 2.0**-20  # a back face is pushed away by this share of its depth, so that it loses ties

_Keep = Callable[[Tile, int, Mask, Seen], None]


class _Snapped(Record):
    """Corners in sub-pixels, and the pixels that hold all the samples they could cover."""

    ax: Int
    ay: Int
    bx: Int
    by: Int
    cx: Int
    cy: Int
    left: Int
    top: Int
    right: Int  # inclusive
    bottom: Int


class _Corners(Record):
    """Each edge's value at the first pixel of each block in a window, measured from the window's first pixel."""

    ab: Int
    bc: Int
    ca: Int


class _Edge(NamedTuple):
    """At sub-pixel (x, y) its value is x * step_x + y * step_y + offset, and is negative outside."""

    step_x: int
    step_y: int
    offset: int


class _Slope(NamedTuple):
    """The key at (x, y) is x * step_x + y * step_y + offset."""

    step_x: float
    step_y: float
    offset: float
    low: float
    high: float


@kernel
def draw_opaque(tile: Tile, triangles: Triangles, lanes: int) -> None:
    _draw(tile, triangles, lanes, keep_nearest)


@kernel
def draw_see_through(tile: Tile, triangles: Triangles, lanes: int) -> None:
    _draw(tile, triangles, lanes, keep_in_layers)


@inline
def _draw(tile: Tile, triangles: Triangles, lanes: int, keep: _Keep) -> None:
    snapped = local(_Snapped)
    for index in each_bit(lanes & _snap(tile, triangles, snapped)):
        at, triangle = lane(snapped, index), lane(triangles, index)
        area = (at.bx - at.ax) * (at.cy - at.ay) - (at.by - at.ay) * (at.cx - at.ax)
        is_front = (area > 0) == tile.front_is_clockwise  # y runs down the picture
        if area != 0 and not (tile.cull_front if is_front else tile.cull_back):
            slope = _key_slope(triangle.a, triangle.b, triangle.c, 0.0 if is_front else _BACK_FACE_SHIFT)
            _cover(tile, at, 1 if area > 0 else -1, slope, triangle.face, keep)


@inline
def _to_subpixels(corner: Vec3) -> tuple[Float, Float]:
    return rint(corner.x * SUBPIXELS), rint(corner.y * SUBPIXELS)


@inline
def _snap(tile: Tile, triangles: Triangles, to: _Snapped) -> int:
    """Round sixteen triangles to the sub-pixel grid, and return those that may cover a sample of the tile."""
    (ax, ay), (bx, by), (cx, cy) = _to_subpixels(triangles.a), _to_subpixels(triangles.b), _to_subpixels(triangles.c)
    box = tile.pattern_box
    to.left = maximum(Int(minimum(ax, minimum(bx, cx))) + (SUBPIXELS - 1 - box.z) >> SUBPIXEL_BITS, tile.left)
    to.top = maximum(Int(minimum(ay, minimum(by, cy))) + (SUBPIXELS - 1 - box.w) >> SUBPIXEL_BITS, tile.top)
    to.right = minimum(Int(maximum(ax, maximum(bx, cx))) - box.x >> SUBPIXEL_BITS, tile.right - 1)
    to.bottom = minimum(Int(maximum(ay, maximum(by, cy))) - box.y >> SUBPIXEL_BITS, tile.bottom - 1)
    to.ax, to.ay, to.bx, to.by, to.cx, to.cy = Int(ax), Int(ay), Int(bx), Int(by), Int(cx), Int(cy)

    # Rounding can make two products equal but never swaps their order, so this culls nothing wrongly.
    turn = rounded_product(bx - ax, cy - ay) - rounded_product(by - ay, cx - ax)
    frontness = turn if tile.front_is_clockwise else -turn
    culled = bits(frontness > 0.0) * tile.cull_front | bits(frontness < 0.0) * tile.cull_back
    may_show = maximum(triangles.a.z, maximum(triangles.b.z, triangles.c.z)) >= tile.horizon
    lanes = bits((to.left <= to.right) & (to.top <= to.bottom) & may_show) & ~culled

    # A long, slanting triangle misses most of the tiles that its box meets.
    if lanes & bits(minimum(to.right - to.left, to.bottom - to.top) > _WINDOW):
        winding = Float(turn > 0.0) - Float(turn < 0.0)
        lanes &= ~_shuts_out(to, ax, ay, (bx - ax) * winding, (by - ay) * winding)
        lanes &= ~_shuts_out(to, bx, by, (cx - bx) * winding, (cy - by) * winding)
        lanes &= ~_shuts_out(to, cx, cy, (ax - cx) * winding, (ay - cy) * winding)
    return lanes


@inline
def _shuts_out(box: _Snapped, x: Float, y: Float, dx: Float, dy: Float) -> int:
    """The lanes where even the best corner of the pixels is outside the edge from (x, y)."""
    corner_x = Float(where(dy > 0.0, box.left, box.right + 1)) * SUBPIXELS
    corner_y = Float(where(dx > 0.0, box.bottom + 1, box.top)) * SUBPIXELS
    return bits(rounded_product(dx, corner_y - y) < rounded_product(dy, corner_x - x))


@inline
def _edge(x0: int, y0: int, x1: int, y1: int, winding: int) -> _Edge:
    """A sample exactly on an edge belongs to the triangle only if that is its left edge, or a level one on top."""
    step_x, step_y = (y0 - y1) * winding, (x1 - x0) * winding
    is_top_left = 2 * step_x + (step_y > 0) > 0
    return _Edge(step_x, step_y, is_top_left - 1 - x0 * step_x - y0 * step_y)


@inline
def _value_at(edge: _Edge, x: int, y: int) -> int:
    """Whole pixels from here change the value by multiples of SUBPIXELS, so dividing by that keeps every sign."""
    return clamp(x * edge.step_x + y * edge.step_y + edge.offset >> SUBPIXEL_BITS, -_EDGE_LIMIT, _EDGE_LIMIT)


@inline
def _across_block(edge: _Edge) -> Int:
    return lane_x() * edge.step_x + lane_y() * edge.step_y


@inline
def _most_in_block(edge: _Edge) -> int:
    return (BLOCK - 1) * (maximum(edge.step_x, 0) + maximum(edge.step_y, 0))


@inline
def _key_slope(a: Float4, b: Float4, c: Float4, push: float) -> _Slope:
    """From the corners before snapping, and in double precision, so depth is as good as its inputs."""
    start, ab, ac = Double4(a), Double4(b) - Double4(a), Double4(c) - Double4(a)
    inverse = 1.0 / (ab.x * ac.y - ab.y * ac.x)
    step_x, step_y = (ab.z * ac.y - ac.z * ab.y) * inverse, (ac.z * ab.x - ab.z * ac.x) * inverse
    low, high = minimum(a.z, minimum(b.z, c.z)), maximum(a.z, maximum(b.z, c.z))
    shift = push * minimum(abs(low), abs(high))
    return _Slope(step_x, step_y, start.z - shift - start.x * step_x - start.y * step_y, low - shift, high - shift)


@inline
def _cover(tile: Tile, at: Any, winding: int, slope: _Slope, face: int, keep: _Keep) -> None:
    """Walk one triangle's box: a window at a time, and in each only the blocks that the edges allow."""
    ab = _edge(at.ax, at.ay, at.bx, at.by, winding)
    bc = _edge(at.bx, at.by, at.cx, at.cy, winding)
    ca = _edge(at.cx, at.cy, at.ax, at.ay, winding)
    ab_lanes, bc_lanes, ca_lanes = _across_block(ab), _across_block(bc), _across_block(ca)
    key_lanes = Float(lane_x()) * slope.step_x + Float(lane_y()) * slope.step_y
    planes, corners = len(tile.pattern), local(_Corners)
    edge_starts, key_starts = local(Int4, MAX_PLANES), local(float, MAX_PLANES)
    corners.ab, corners.bc, corners.ca = ab_lanes * BLOCK, bc_lanes * BLOCK, ca_lanes * BLOCK

    for top in range(at.top & -BLOCK, at.bottom + 1, _WINDOW):
        for left in range(at.left & -BLOCK, at.right + 1, _WINDOW):
            # Where each plane starts, in the window's first pixel.
            ab_most = bc_most = ca_most = -_EDGE_LIMIT
            for plane in range(planes):
                spot = tile.pattern[plane]
                x, y = left * SUBPIXELS + spot.x, top * SUBPIXELS + spot.y
                ab_start, bc_start, ca_start = _value_at(ab, x, y), _value_at(bc, x, y), _value_at(ca, x, y)
                edge_starts[plane] = Int4(ab_start, bc_start, ca_start, 0)
                key_starts[plane] = (spot.x * slope.step_x + spot.y * slope.step_y) * (1 / SUBPIXELS)
                ab_most, bc_most = maximum(ab_most, ab_start), maximum(bc_most, bc_start)
                ca_most = maximum(ca_most, ca_start)

            # Or-ing values together leaves the sign bit set if any one is negative.
            outside = corners.ab + (ab_most + _most_in_block(ab)) | corners.bc + (bc_most + _most_in_block(bc))
            outside |= corners.ca + (ca_most + _most_in_block(ca))
            outside |= (at.right - left) - lane_x() * BLOCK | (at.bottom - top) - lane_y() * BLOCK

            for index in each_bit(bits(outside >= 0)):
                corner, x, y = lane(corners, index), left + BLOCK * (index & 3), top + BLOCK * (index >> 2)
                block = block_at(tile, x, y)
                ab_here, bc_here, ca_here = ab_lanes + corner.ab, bc_lanes + corner.bc, ca_lanes + corner.ca
                key_here = key_lanes + (slope.offset + x * slope.step_x + y * slope.step_y)
                for plane in range(planes):
                    start = edge_starts[plane]
                    covered = (ab_here + start.x | bc_here + start.y | ca_here + start.z) >= 0
                    # A sliver's slope is wild, and snapping lets it cover samples just outside itself.
                    key = clamp(key_here + key_starts[plane], slope.low, slope.high)
                    keep(tile, block * planes + plane, covered, Seen(key, Int(tile.instance), Int(face)))
