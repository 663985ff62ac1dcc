"""Texture look-ups: wrap, choose a level from the footprint, filter."""

from veduta.packing.texels import MIRROR, REPEAT, Atlas, bilinear, fetch_square, find_level
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, bits, floor, maximum, minimum
from veduta.simd.records import Record
from veduta.simd.series import rough_log2
from veduta.simd.vectors import clamp, mix


class Lookup(Record):
    """Where to read, how far that moves from one pixel to the next across and down, and what was read."""

    u: Float
    v: Float
    u_across: Float
    v_across: Float
    u_down: Float
    v_down: Float
    color: Vec3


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
def _squared_texels(atlas: Atlas, du: Float, dv: Float) -> Float:
    x, y = du * atlas.width, dv * atlas.height
    return x * x + y * y


@kernel
def sample_texture(atlas: Atlas, at: Lookup) -> None:
    """Set `at.color`."""
    u, v = _wrap(at.u, atlas.wrap_u), _wrap(at.v, atlas.wrap_v)
    if atlas.nearest:
        u, v = _texel_center(u, atlas.width), _texel_center(v, atlas.height)

    # The right level is the one whose texels are as large as the longer side of the footprint (Williams 1983).
    longest = maximum(_squared_texels(atlas, at.u_across, at.v_across), _squared_texels(atlas, at.u_down, at.v_down))
    detail = clamp(0.5 * rough_log2(longest), 0.0, atlas.last_level)
    level = Int(detail)
    share = detail - Float(level)
    if bits(share > 0.0):
        # Both are fetched before either is blended, so that their cache misses overlap.
        fine_level, coarse_level = find_level(atlas, level), find_level(atlas, minimum(level + 1, atlas.last_level))
        fine, coarse = fetch_square(atlas, fine_level, u, v), fetch_square(atlas, coarse_level, u, v)
        at.color = mix(bilinear(fine), bilinear(coarse), share)
    else:
        at.color = bilinear(fetch_square(atlas, find_level(atlas, level), u, v))


@inline
def texture_color(atlas: Atlas, at: Lookup) -> Vec3:
    sample_texture(atlas, at)
    return at.color
