"""Triangles that cover only a few samples, as those of a scan do. Here each lane is a triangle, not a pixel."""

from veduta.raster.depth_test import keep_in_layers, keep_nearest_sample
from veduta.raster.snapping import BACK_FACE_SHIFT, Snapped, edge_of, twice_area, value_at
from veduta.raster.tiles import SUBPIXEL_BITS, SUBPIXELS, Seen, Tile, Triangles, block_at
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    Float,
    Int,
    Mask,
    Vec3,
    bits,
    each_bit,
    float_bits,
    lane_index,
    largest,
    mask_of,
    maximum,
    minimum,
    where,
)
from veduta.simd.memory import lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import clamp

_WIDEST = 4  # pixels; a speck's samples in one plane are the bits of a square this wide
# A larger triangle is quicker by blocks. The two ways round depth differently, so the choice must rest on its corners
# alone: not on `samples`, nor on whether it is see-through.
_MOST_AREA = 4  # square pixels


class _Samples(Record):
    """One sample of each speck."""

    slot: Int
    place: Int  # its lane there
    key: Float
    face: Int


@inline
def draw_specks(tile: Tile, triangles: Triangles, at: Snapped, lanes: int, see_through: bool) -> int:
    """Draw those of `lanes` that are specks, and return them."""
    spans = maximum(_span(at.ax, at.bx, at.cx), _span(at.ay, at.by, at.cy))
    is_small = abs(twice_area(at)) <= 2 * _MOST_AREA * SUBPIXELS * SUBPIXELS
    lanes &= bits(is_small & (spans < _WIDEST * SUBPIXELS))
    if lanes:
        _draw(tile, triangles, at, lanes, see_through)
    return lanes


@inline
def _span(a: Int, b: Int, c: Int) -> Int:
    return maximum(a, maximum(b, c)) - minimum(a, minimum(b, c))


@inline
def _most_pixels(span: Int, lanes: Mask) -> int:
    return int(largest(Float(where(lanes, span, 0)))) // SUBPIXELS + 1


@kernel
def _draw(tile: Tile, triangles: Triangles, at: Snapped, lanes: int, see_through: bool) -> None:
    # Set up the edges. Their products may wrap round, but near a speck the sums are small, and so right.
    area = twice_area(at)
    winding, is_used = where(area > 0, Int(1), -1), mask_of(lanes) & (area != 0)
    ab = edge_of(at.ax, at.ay, at.bx, at.by, winding)
    bc = edge_of(at.bx, at.by, at.cx, at.cy, winding)
    ca = edge_of(at.cx, at.cy, at.ax, at.ay, winding)
    columns, rows = _most_pixels(_span(at.ax, at.bx, at.cx), is_used), _most_pixels(_span(at.ay, at.by, at.cy), is_used)
    push = where((area > 0) ^ tile.front_is_clockwise, Float(BACK_FACE_SHIFT), 0.0)

    for plane in range(len(tile.pattern)):
        # Find the samples that each covers, as bits.
        spot, covered = tile.pattern[plane], Int(0)
        left = minimum(at.ax, minimum(at.bx, at.cx)) + (SUBPIXELS - 1 - spot.x) >> SUBPIXEL_BITS
        top = minimum(at.ay, minimum(at.by, at.cy)) + (SUBPIXELS - 1 - spot.y) >> SUBPIXEL_BITS
        x, y = left * SUBPIXELS + spot.x, top * SUBPIXELS + spot.y
        ab_row, bc_row, ca_row = value_at(ab, x, y), value_at(bc, x, y), value_at(ca, x, y)
        for row in range(rows):
            ab_here, bc_here, ca_here = ab_row, bc_row, ca_row
            for column in range(columns):
                covered |= where((ab_here | bc_here | ca_here) >= 0, Int(1 << row * _WIDEST + column), 0)
                ab_here, bc_here, ca_here = ab_here + ab.step_x, bc_here + bc.step_x, ca_here + ca.step_x
            ab_row, bc_row, ca_row = ab_row + ab.step_y, bc_row + bc.step_y, ca_row + ca.step_y

        # Keep them, one of each speck at a time.
        covered = where(is_used, covered, 0)
        while bits(covered != 0):
            lowest = covered & -covered
            number = (float_bits(Float(lowest)) >> 23) - 127  # the exponent of a power of two
            _keep(tile, triangles, plane, left + (number & 3), top + (number >> 2), push, covered != 0, see_through)
            covered ^= lowest


@inline
def _keep(
    tile: Tile, triangles: Triangles, plane: int, x: Int, y: Int, push: Float, lanes: Mask, see_through: bool
) -> None:
    samples, spot = local(_Samples), tile.pattern[plane]
    key = _key_at(triangles.a, triangles.b, triangles.c, Float(x) + spot.x / SUBPIXELS, Float(y) + spot.y / SUBPIXELS)
    samples.key, samples.face = key - abs(key) * push, triangles.face
    samples.slot, samples.place = block_at(tile, x, y) * len(tile.pattern) + plane, (y & 3) << 2 | x & 3
    for index in each_bit(bits(lanes & (x >= tile.left) & (x < tile.right) & (y >= tile.top) & (y < tile.bottom))):
        one = lane(samples, index)
        if see_through:
            seen = Seen(Float(one.key), Int(tile.instance), Int(one.face))
            keep_in_layers(tile, one.slot, lane_index() == one.place, seen)
        else:
            keep_nearest_sample(tile, one.slot, one.place, one.key, one.face)


@inline
def _key_at(a: Vec3, b: Vec3, c: Vec3, x: Float, y: Float) -> Float:
    """From the corners before snapping. A speck is so small that single precision does."""
    ab, ac = b - a, c - a
    inverse = 1.0 / (ab.x * ac.y - ab.y * ac.x)
    step_x, step_y = (ab.z * ac.y - ac.z * ab.y) * inverse, (ac.z * ab.x - ab.z * ac.x) * inverse
    key = a.z + ((x - a.x) * step_x + (y - a.y) * step_y)
    return clamp(key, minimum(a.z, minimum(b.z, c.z)), maximum(a.z, maximum(b.z, c.z)))
