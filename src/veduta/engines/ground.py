"""A floor that shows only the shadows on it: black, and as opaque as the share of its light that is blocked."""

from veduta.engines.direct import lit_share, open_share, sky_share
from veduta.engines.film import Sums
from veduta.engines.shots import Shot, Workspace
from veduta.packing.lenses import pixel_rays
from veduta.raster.tiles import pixel_centers, sample_points
from veduta.shading.display import brightness
from veduta.shading.hits import NOTHING
from veduta.shading.reflection import beam_at, lamp_on_white, light_on_white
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
    """Darken the samples that see no surface. The ground hides nothing."""
    tile, start, together = work.tile, local(Departure), 1 if shot.shades_every_sample else shot.samples
    for index in range(tile.block_count):
        block = tile.blocks[index]
        for plane in range(0, shot.samples, together):
            x, y = sample_points(tile, block, plane) if together == 1 else pixel_centers(tile, block)
            origin, direction = pixel_rays(shot.lens, x, y)
            start.weight = _uncovered(work, block * len(tile.pattern) + plane, together) / shot.samples
            shows = meet_ground(shot, origin, direction, start) & (start.weight > 0.0)
            if bits(shows):
                alpha = shadow_alpha(shot, _darkness(shot, start, bits(shows)))
                add_shadow(shot, work.sums[block], where(shows, alpha * start.weight, 0.0))


@inline
def _uncovered(work: Workspace, first_slot: int, count: int) -> Float:
    """How many of these samples the surfaces leave for the ground."""
    total = Float(0.0)
    for slot in range(first_slot, first_slot + count):
        through = work.through[slot] if work.has_layers else Float(1.0)
        total += where(work.tile.nearest[slot].instance == NOTHING, through, 0.0)
    return total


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
    total = start.all_light = light_on_white(world, start.position, start.normal)
    blocked = world.ambient * (1.0 - open_share(shot, start, lanes))
    if shot.see_sky:
        light = sky_light(world.sky, start.normal, Float(1.0))
        total += brightness(light)
        blocked += light * (1.0 - sky_share(shot, start, lanes))
    for lamp in world.lamps:
        beam = beam_at(world, lamp, start.position)
        blocked += lamp_on_white(lamp, beam, start.normal) * (1.0 - lit_share(shot, lamp, beam, start, lanes))
    return clamp(brightness(blocked) / maximum(total, TINY), 0.0, 1.0)


@inline
def _is_cut_out(shot: Shot) -> bool:
    """Whoever lays such a picture over a photo will blend stored values, not light."""
    return shot.film.linear_light and shot.film.background_alpha == 0.0 and not shot.sky_is_shown


@inline
def shadow_alpha(shot: Shot, darkness: Float) -> Float:
    if _is_cut_out(shot):
        return where(darkness > 0.0, maximum(1.0 - power(1.0 - darkness, 1 / _GAMMA), 0.0), 0.0)
    return darkness


@inline
def add_shadow(shot: Shot, sums: Sums, alpha: Float) -> None:
    """Add black to a block. In a cut-out it must dim stored values too, or outlines get a light fringe."""
    if _is_cut_out(shot) and bits(sums.alpha * alpha > 0.0):
        sums.color *= where(alpha > 0.0, power(sums.alpha / (sums.alpha + alpha), _GAMMA - 1.0), 1.0)
    sums.alpha += alpha
