"""Texture look-ups: wrap, choose a level from the footprint, filter."""

from veduta.packing.texels import MIRROR, REPEAT, Atlas, Level, bilinear, fetch_square, find_level, prefetch_square
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    Float,
    Int,
    Mask,
    Vec3,
    bits,
    floor,
    largest,
    mask_of,
    maximum,
    minimum,
    sqrt,
    where,
)
from veduta.simd.records import Record
from veduta.simd.series import rough_log2
from veduta.simd.vectors import clamp, mix

_AHEAD = 6.0  # pixels
_TAP_SPACING = 2.0  # in texels, at most; a trilinear read is about that wide
FOR_COLOR, FOR_SHAPE = 1 / 8, 1 / _TAP_SPACING  # as `thinnest`: the eye misses blur in normals and roughness far less


class Lookup(Record):
    """Where to read, how far that moves from one pixel to the next across and down, and what was read."""

    u: Float
    v: Float
    u_across: Float
    v_across: Float
    u_down: Float
    v_down: Float
    color: Vec3
    lanes: int  # that matter
    thinnest: float  # the least width for a length of 1; a thinner footprint is blurred across


@inline
def _wrap(t: Float, mode: int) -> Float:
    if mode == REPEAT:
        t -= floor(t)
    elif mode == MIRROR:
        t = 1.0 - abs(t - 2.0 * floor(t * 0.5) - 1.0)
    return clamp(t, 0.0, 1.0)  # also turns NaN into a number before it becomes an index


@inline
def _texel_center(t: Float, size: int) -> Float:
    return (minimum(floor(t * size), size - 1) + 0.5) / size


@inline
def _footprint(atlas: Atlas, at: Lookup) -> tuple[Float, Float, Mask]:
    """The squares of a pixel's length and width in texels, and whether its length runs across the picture."""
    across_x, across_y = at.u_across * atlas.width, at.v_across * atlas.height
    down_x, down_y = at.u_down * atlas.width, at.v_down * atlas.height
    across, down = across_x * across_x + across_y * across_y, down_x * down_x + down_y * down_y
    width = length = clamp(maximum(across, down), 1.0, 1e30)
    if atlas.anisotropic:
        area, least = across_x * down_y - across_y * down_x, length * (at.thinnest * at.thinnest)
        width = clamp(area * area / length, maximum(least, 1.0), length)
    return length, width, across > down


@kernel
def sample_texture(atlas: Atlas, at: Lookup) -> None:
    """Set `at.color`."""
    if not len(atlas.texels):
        atlas.was_missed[0], at.color = 1, Vec3(0.5)
        return
    length, width, is_across = _footprint(atlas, at)
    detail = 0.5 * rough_log2(width)  # the level whose texels are as wide as that (Williams 1983)
    if atlas.anisotropic:  # as on a GPU, two levels are mixed only near the change, and most pixels read one
        nearest = floor(detail + 0.5)
        detail = nearest + 2.0 * (detail - clamp(detail, nearest - 0.25, nearest + 0.25))
    detail = minimum(detail, atlas.last_level)
    level = Int(detail)
    fine, coarse = find_level(atlas, level), find_level(atlas, minimum(level + 1, atlas.last_level))
    share = detail - Float(level)
    if at.lanes & bits(length > 1.0):
        _look_ahead(atlas, fine, coarse, share, at)
    if not at.lanes & bits(length > width * (_TAP_SPACING * _TAP_SPACING)):
        at.color = _trilinear(atlas, fine, coarse, share, at.u, at.v)
        return

    # A row of reads covers a long footprint.
    taps = where(mask_of(at.lanes), floor(sqrt(length / width) / _TAP_SPACING + 0.999), 1.0)
    long_u, long_v = where(is_across, at.u_across, at.u_down), where(is_across, at.v_across, at.v_down)
    total, each = Vec3(0.0), 1.0 / taps
    for tap in range(int(largest(taps))):
        along = (tap + 0.5) * each - 0.5
        u, v = where(taps > 1.0, at.u + long_u * along, at.u), where(taps > 1.0, at.v + long_v * along, at.v)
        total += _trilinear(atlas, fine, coarse, share, u, v) * where(taps > tap, each, 0.0)
    at.color = total


@inline
def _look_ahead(atlas: Atlas, fine: Level, coarse: Level, share: Float, at: Lookup) -> None:
    """Waiting for texels can take a third of a frame, so ask now for those that the blocks below will read."""
    u, v = _wrap(at.u + at.u_down * _AHEAD, atlas.wrap_u), _wrap(at.v + at.v_down * _AHEAD, atlas.wrap_v)
    prefetch_square(atlas, fine, u, v)
    if bits(share > 0.0):
        prefetch_square(atlas, coarse, u, v)


@inline
def _trilinear(atlas: Atlas, fine: Level, coarse: Level, share: Float, u: Float, v: Float) -> Vec3:
    u, v = _wrap(u, atlas.wrap_u), _wrap(v, atlas.wrap_v)
    if atlas.nearest:
        u, v = _texel_center(u, atlas.width), _texel_center(v, atlas.height)
    if not bits(share > 0.0):
        return bilinear(fetch_square(atlas, fine, u, v))
    # Both are fetched before either is blended, so that their cache misses overlap.
    first, second = fetch_square(atlas, fine, u, v), fetch_square(atlas, coarse, u, v)
    return mix(bilinear(first), bilinear(second), share)


@inline
def texture_color(atlas: Atlas, at: Lookup) -> Vec3:
    sample_texture(atlas, at)
    return at.color
