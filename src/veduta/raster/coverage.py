"""Which samples a triangle covers, found a block of sixteen pixels at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

from veduta.raster.depth_test import keep_in_layers, keep_nearest
from veduta.raster.snapping import BACK_FACE_SHIFT, Edge, Snapped, edge_of, snap, twice_area, value_at
from veduta.raster.specks import draw_specks
from veduta.raster.tiles import BLOCK, SUBPIXELS, Seen, Tile, Triangles, block_at, lane_x, lane_y
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    Double4,
    Float,
    Float4,
    Int,
    Int4,
    Mask,
    bits,
    each_bit,
    maximum,
    minimum,
)
from veduta.simd.memory import lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import clamp

GUARD_BAND = 32768.0  # pixels; within it, sub-pixel coordinates and their differences are exact as floats
MAX_PLANES = 17

_WINDOW = 4 * BLOCK  # pixels across sixteen blocks, which are tested at once
_EDGE_LIMIT = 1 << 30  # an edge value this large keeps its sign across a window, and stays within 32 bits

_Keep = Callable[[Tile, int, Mask, Seen], None]


class _Corners(Record):
    """Each edge's value at the first pixel of each block in a window, measured from the window's first pixel."""

    ab: Int
    bc: Int
    ca: Int


class _Slope(NamedTuple):
    """The key at (x, y) is x * step_x + y * step_y + offset."""

    step_x: float
    step_y: float
    offset: float
    low: float
    high: float


@kernel
def draw_opaque(tile: Tile, triangles: Triangles, lanes: int) -> None:
    _draw(tile, triangles, lanes, keep_nearest, False)


@kernel
def draw_see_through(tile: Tile, triangles: Triangles, lanes: int) -> None:
    _draw(tile, triangles, lanes, keep_in_layers, True)


@inline
def _draw(tile: Tile, triangles: Triangles, lanes: int, keep: _Keep, see_through: bool) -> None:
    snapped = local(Snapped)
    lanes &= snap(tile, triangles, snapped)
    for index in each_bit(lanes & ~draw_specks(tile, triangles, snapped, lanes, see_through)):
        at, triangle = lane(snapped, index), lane(triangles, index)
        area = twice_area(at)
        is_front = (area > 0) == tile.front_is_clockwise
        if area != 0 and not (tile.cull_front if is_front else tile.cull_back):
            slope = _key_slope(triangle.a, triangle.b, triangle.c, 0.0 if is_front else BACK_FACE_SHIFT)
            _cover(tile, at, 1 if area > 0 else -1, slope, triangle.face, keep)


@inline
def _start_of(edge: Edge[int], x: int, y: int) -> int:
    return clamp(value_at(edge, x, y), -_EDGE_LIMIT, _EDGE_LIMIT)


@inline
def _across_block(edge: Edge[int]) -> Int:
    return lane_x() * edge.step_x + lane_y() * edge.step_y


@inline
def _most_in_block(edge: Edge[int]) -> int:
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
    ab = edge_of(at.ax, at.ay, at.bx, at.by, winding)
    bc = edge_of(at.bx, at.by, at.cx, at.cy, winding)
    ca = edge_of(at.cx, at.cy, at.ax, at.ay, winding)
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
                ab_start, bc_start, ca_start = _start_of(ab, x, y), _start_of(bc, x, y), _start_of(ca, x, y)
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
