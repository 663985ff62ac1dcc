"""Rounds triangles to the sub-pixel grid, where edge functions (Pineda 1988) are exact integers."""

from typing import Any, Generic, NamedTuple

from veduta.raster.tiles import SUBPIXEL_BITS, SUBPIXELS, Tile, Triangles
from veduta.simd.kernels import inline
from veduta.simd.lanes import (
    Float,
    Int,
    Vec3,
    Whole,
    bits,
    maximum,
    minimum,
    rint,
    rounded_product,
    where,
)
from veduta.simd.records import Record

BACK_FACE_SHIFT = 2.0**-20  # a back face is pushed away by this share of its depth, so that it loses ties
_LONG = 16  # pixels


class Snapped(Record):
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


class Edge(NamedTuple, Generic[Whole]):
    """At sub-pixel (x, y) its value is x * step_x + y * step_y + offset, and is negative outside."""

    step_x: Whole
    step_y: Whole
    offset: Whole


@inline
def _to_subpixels(corner: Vec3) -> tuple[Float, Float]:
    return rint(corner.x * SUBPIXELS), rint(corner.y * SUBPIXELS)


@inline
def snap(tile: Tile, triangles: Triangles, to: Snapped) -> int:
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
    if lanes & bits(minimum(to.right - to.left, to.bottom - to.top) > _LONG):
        winding = Float(turn > 0.0) - Float(turn < 0.0)
        lanes &= ~_shuts_out(to, ax, ay, (bx - ax) * winding, (by - ay) * winding)
        lanes &= ~_shuts_out(to, bx, by, (cx - bx) * winding, (cy - by) * winding)
        lanes &= ~_shuts_out(to, cx, cy, (ax - cx) * winding, (ay - cy) * winding)
    return lanes


@inline
def _shuts_out(box: Snapped, x: Float, y: Float, dx: Float, dy: Float) -> int:
    """The lanes where even the best corner of the pixels is outside the edge from (x, y)."""
    corner_x = Float(where(dy > 0.0, box.left, box.right + 1)) * SUBPIXELS
    corner_y = Float(where(dx > 0.0, box.bottom + 1, box.top)) * SUBPIXELS
    return bits(rounded_product(dx, corner_y - y) < rounded_product(dy, corner_x - x))


@inline
def twice_area(at: Any) -> Any:
    """Of a `Snapped`, or of one lane of it. It is positive for a clockwise triangle, as y runs down the picture."""
    return (at.bx - at.ax) * (at.cy - at.ay) - (at.by - at.ay) * (at.cx - at.ax)


@inline
def edge_of(x0: Any, y0: Any, x1: Any, y1: Any, winding: Any) -> Edge[Any]:
    """The top-left rule: a sample exactly on an edge is inside only if that is a left edge, or a level one on top."""
    step_x, step_y = (y0 - y1) * winding, (x1 - x0) * winding
    is_top_left = 2 * step_x + (step_y > 0) > 0
    return Edge(step_x, step_y, is_top_left - 1 - x0 * step_x - y0 * step_y)


@inline
def value_at(edge: Edge[Whole], x: Whole, y: Whole) -> Whole:
    """Whole pixels from here change the value by multiples of SUBPIXELS, so dividing by that keeps every sign."""
    return x * edge.step_x + y * edge.step_y + edge.offset >> SUBPIXEL_BITS
