"""A floor that shows only the shadows on it: black, and as opaque as the share of its light that is blocked."""

from veduta.engines.direct import lit_share, open_share, sky_share
from veduta.engines.shots import Shot, Workspace
from veduta.packing.lenses import pixel_rays
from veduta.raster.tiles import sample_points
from veduta.shading.display import brightness
from veduta.shading.hits import NOTHING
from veduta.shading.reflection import beam_at
from veduta.shading.skies import sky_light
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Mask, Vec3, bits, maximum, where
from veduta.simd.memory import local
from veduta.simd.series import power
from veduta.simd.vectors import TINY, clamp, dot
from veduta.tracing.leaving import Departure

_GAMMA = 2.2


@kernel
def shade_ground(shot: Shot, work: Workspace) -> None:
    """Darken the samples that see no surface. The ground is below everything, so it hides nothing."""
    tile, start = work.tile, local(Departure)
    for index in range(tile.block_count):
        block = tile.blocks[index]
        for plane in range(shot.samples):
            slot = block * len(tile.pattern) + plane
            x, y = sample_points(tile, block, plane)
            origin, direction = pixel_rays(shot.lens, x, y)
            shows = meet_ground(shot, origin, direction, start) & (tile.nearest[slot].instance == NOTHING)
            if bits(shows):
                alpha = shadow_alpha(shot, _darkness(shot, start, bits(shows)))
                share = work.through[slot] if work.has_layers else Float(1.0)
                work.sums[block].alpha += where(shows, alpha * share / shot.samples, 0.0)


@inline
def meet_ground(shot: Shot, origin: Vec3, direction: Vec3, start: Departure) -> Mask:
    """Which camera rays come down on it. `start` is set to where."""
    up = shot.ground_up
    distance = (shot.ground_height - dot(origin, up)) / dot(direction, up)
    start.position, start.normal, start.face_normal = origin + direction * distance, up, up
    start.gap = start.bulge = Float(0.0)
    return (dot(direction, up) < 0.0) & ((distance > 0.0) | (not shot.lens.perspective))


@inline
def _darkness(shot: Shot, start: Departure, lanes: int) -> Float:
    world = shot.world
    total, blocked = brightness(world.ambient), brightness(world.ambient * (1.0 - open_share(shot, start, lanes)))
    if shot.see_sky:
        light = sky_light(world.sky, start.normal, Float(1.0))
        total += brightness(light)
        blocked += brightness(light * (1.0 - sky_share(shot, start, lanes)))
    for index in range(len(world.lamps)):
        lamp = world.lamps[index]
        beam = beam_at(world, lamp, start.position)
        light = lamp.diffuse * (maximum(dot(start.normal, beam.to_light), 0.0) * beam.strength)
        total += brightness(light)
        blocked += brightness(light * (1.0 - lit_share(shot, lamp, beam, start, lanes)))
    return clamp(blocked / maximum(total, TINY), 0.0, 1.0)


@inline
def shadow_alpha(shot: Shot, darkness: Float) -> Float:
    if shot.film.linear_light and shot.film.background_alpha == 0.0 and not shot.sky_is_shown:
        # Whoever lays this over a photo will blend stored values, not light.
        return where(darkness > 0.0, maximum(1.0 - power(1.0 - darkness, 1 / _GAMMA), 0.0), 0.0)
    return darkness
