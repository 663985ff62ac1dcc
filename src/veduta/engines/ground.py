"""A floor that shows only the shadows on it: black, and as opaque as the share of its light that is blocked."""

from veduta.engines.direct import lit_share, open_share, sky_share
from veduta.engines.shots import Shot, Workspace
from veduta.packing.lenses import pixel_rays
from veduta.raster.tiles import sample_points
from veduta.shading.hits import NOTHING
from veduta.shading.reflection import beam_at
from veduta.shading.skies import sky_light
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, bits, maximum, where
from veduta.simd.memory import local
from veduta.simd.series import power
from veduta.simd.vectors import TINY, clamp, dot
from veduta.tracing.leaving import Departure

_GAMMA = 2.2


@kernel
def shade_ground(shot: Shot, work: Workspace) -> None:
    """Darken the samples that see no surface. The ground is below everything, so it hides nothing."""
    tile, up, start = work.tile, shot.ground_up, local(Departure)
    start.normal, start.face_normal, start.gap, start.bulge = up, up, Float(0.0), Float(0.0)
    for index in range(tile.block_count):
        block = tile.blocks[index]
        for plane in range(shot.samples):
            slot = block * len(tile.pattern) + plane
            x, y = sample_points(tile, block, plane)
            origin, direction = pixel_rays(shot.lens, x, y)
            distance = (shot.ground_height - dot(origin, up)) / dot(direction, up)
            is_ahead = (dot(direction, up) < 0.0) & ((distance > 0.0) | (not shot.lens.perspective))
            shows = is_ahead & (tile.nearest[slot].instance == NOTHING)
            if bits(shows):
                start.position = origin + direction * distance
                share = work.through[slot] if work.has_layers else Float(1.0)
                work.sums[block].alpha += where(shows, _darkness(shot, start, bits(shows)) * share / shot.samples, 0.0)


@inline
def _brightness(light: Vec3) -> Float:
    return dot(light, Vec3(0.2126, 0.7152, 0.0722))


@inline
def _darkness(shot: Shot, start: Departure, lanes: int) -> Float:
    world = shot.world
    total, blocked = _brightness(world.ambient), _brightness(world.ambient * (1.0 - open_share(shot, start, lanes)))
    if shot.see_sky:
        light = sky_light(world.sky, start.normal, Float(1.0))
        total += _brightness(light)
        blocked += _brightness(light * (1.0 - sky_share(shot, start, lanes)))
    for index in range(len(world.lamps)):
        lamp = world.lamps[index]
        beam = beam_at(world, lamp, start.position)
        light = lamp.diffuse * (maximum(dot(start.normal, beam.to_light), 0.0) * beam.strength)
        total += _brightness(light)
        blocked += _brightness(light * (1.0 - lit_share(shot, lamp, beam, start, lanes)))
    darkness = clamp(blocked / maximum(total, TINY), 0.0, 1.0)
    if shot.film.linear_light and shot.film.background_alpha == 0.0 and not shot.show_sky:
        # Whoever lays this over a photo will blend stored values, not light.
        return where(darkness > 0.0, maximum(1.0 - power(1.0 - darkness, 1 / _GAMMA), 0.0), 0.0)
    return darkness
