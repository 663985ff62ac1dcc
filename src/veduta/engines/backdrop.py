"""The environment behind a scene, and on its matte surfaces."""

from veduta.engines.direct import sky_share
from veduta.engines.fragments import add_light
from veduta.engines.shots import Shaded, Shot, Workspace
from veduta.packing.lenses import pixel_rays
from veduta.raster.tiles import pixel_centers
from veduta.shading.hits import Surface
from veduta.shading.skies import sky_light
from veduta.simd.kernels import kernel
from veduta.simd.lanes import Float, Int, bits, maximum, where
from veduta.simd.memory import local
from veduta.simd.vectors import dot
from veduta.tracing.leaving import Departure


@kernel
def show_sky(shot: Shot, work: Workspace) -> None:
    """Fill what is left of each pixel."""
    tile, shaded = work.tile, local(Shaded)
    shaded.alpha, shaded.unlit = Float(1.0), Int(0)
    for index in range(tile.block_count):
        block = tile.blocks[index]
        rest = maximum(1.0 - work.sums[block].alpha, 0.0)
        if bits(rest > 0.0):
            x, y = pixel_centers(tile, block)
            _, direction = pixel_rays(shot.lens, x, y)
            shaded.light = sky_light(shot.world.sky, direction, Float(0.0))
            is_ray = dot(direction, direction) > 0.0  # a distorting lens may see nothing here
            shaded.light = where(is_ray, shaded.light, 0.0)
            add_light(shot, shaded, where(is_ray, rest, 0.0), work.sums[block])


@kernel
def light_by_sky(shot: Shot, surface: Surface, start: Departure, lanes: int, into: Shaded) -> None:
    """Set `into.light` to what a white matte surface returns."""
    into.light = sky_light(shot.world.sky, surface.bent_normal, Float(1.0))
    if shot.shadows:
        into.light *= sky_share(shot, start, lanes)
