"""Makes a picture of a plate, through the same film as the other engines."""

from veduta.engines.film import displayed
from veduta.engines.ground import add_shadow, shadow_alpha
from veduta.engines.path.plates import TILE
from veduta.engines.shots import Shaded, Shot, Workspace
from veduta.raster.tiles import block_x, block_y, lane_x, lane_y
from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Double4, Float, Float4, Int, Vec3, bits, maximum, minimum
from veduta.simd.memory import Array, gather, lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp, largest_part


class _Means(Record):
    pixel: Int
    xyz: Vec3
    w: Float


@kernel
def show_paths(shot: Shot, work: Workspace) -> None:
    """Fill what lines and points have left of each pixel."""
    tile, plate, film, lens, means = work.tile, shot.plate, shot.film, shot.lens, local(_Means)
    for index in range(tile.block_count):
        block = tile.blocks[index]
        x, y, sums = block_x(tile, block), block_y(tile, block), work.sums[block]
        means.pixel = minimum(y + lane_y(), lens.height - 1) * lens.width + minimum(x + lane_x(), lens.width - 1)
        each = 1.0 / maximum(plate.counts[y // TILE * plate.columns + x // TILE], 1)
        light, covered = _read(plate.light, means, each)
        plain, plain_covered = _read(plate.plain, means, each)
        ground, cleared = _read(plate.ground, means, each)

        # A bright reflection on clear glass needs some alpha to carry it.
        covered = clamp(maximum(covered - cleared, largest_part(light)), 0.0, covered)
        darkness = clamp(ground.x / maximum(ground.y, TINY), 0.0, 1.0)
        shadow = shadow_alpha(shot, darkness) * ground.z
        if shot.sky_is_shown:
            light, shadow = light * (1.0 - shadow), Float(0.0)
        rest = maximum(1.0 - sums.alpha, 0.0)
        color = displayed(film, light / maximum(covered, TINY), covered < 0.0) * covered
        sums.color += (color + minimum(plain, Vec3(plain_covered))) * rest
        sums.alpha += (covered + plain_covered) * rest
        add_shadow(shot, sums, shadow * rest)
        if len(film.radiance):
            sums.radiance += (light + plain) * rest


@inline
def _read(sums: Array[Double4], means: _Means, each: float) -> tuple[Vec3, Float]:
    for index in range(WIDTH):
        one = lane(means, index)
        mean = Float4(sums[one.pixel] * each)
        one.xyz, one.w = mean, mean.w
    return means.xyz, means.w


@kernel
def shade_marks(shot: Shot, hits: Hits, lanes: int, into: Shaded) -> None:
    """Lines and points have no size in space, so no path meets them. They are drawn over the paths' picture."""
    widths = gather(shot.world.mark_widths, maximum(hits.instance, 0))
    shot.shade_directly(shot, hits, lanes & bits((hits.instance != NOTHING) & (widths > 0.0)), into)
