"""How much of a lamp, or of the surroundings, a point can see. Every engine finds out by rays."""

from math import pi

from veduta.engines.shots import Shaded, Shot
from veduta.packing.lights import Lamp
from veduta.shading.display import brightness
from veduta.shading.hits import Hits
from veduta.shading.reflection import beam_at, lamp_on_white
from veduta.shading.sampling import BELOW_ONE, GOLDEN_TURN, by_cosine, in_disc, jitter_at, sideways
from veduta.shading.skies import sky_density, sky_light, toward_bright_sky
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    WIDTH,
    Float,
    Vec3,
    bits,
    floor,
    lane_index,
    largest,
    mask_of,
    maximum,
    minimum,
    rint,
    sqrt,
    where,
)
from veduta.simd.memory import local
from veduta.simd.vectors import TINY, clamp, dot, largest_part, length, normalize, reflect, smallest_part
from veduta.tracing.leaving import Departure, start_above
from veduta.tracing.passing import light_through
from veduta.tracing.searches import FAR

_PROBES = 3  # if this many rays from every lane agree, the lanes are not in a penumbra
_SHORT_OF_LAMP = 1.0 - 2.0**-16  # so that a lamp can sit on a surface


@kernel
def see_lamp(shot: Shot, lamp: Lamp, start: Departure, lanes: int, into: Shaded) -> None:
    """Set `into.light` to the share of the lamp that those `lanes` see."""
    to_lamp = Vec3(lamp.position - shot.world.pivot) - start.position if lamp.is_local else -lamp.direction
    rays, axis, jitter = local(Hits), normalize(to_lamp), jitter_at(start.position, shot.seed)

    count, most, first = Float(1.0), 1, Float(0.0)
    if lamp.size > 0.0:
        count, most = _rays_worth(shot, start.weight * _contrast(shot, lamp, start), 1, lanes)
        # Every other pixel first probes the disc's rim, where an edge shows soonest. The rest share out the whole disc.
        is_on_rim = (lane_index() ^ lane_index() >> 2) & 1 == 0
        first = where(is_on_rim, 0.0, floor(Float(lane_index()) * count * (1 / WIDTH)))

    seen, total = Vec3(0.0), Float(0.0)
    for index in range(most):
        # Aim at a point on the lamp's disc.
        x, y = in_disc(jitter, where(first + index < count, first + index, first + index - count), count)
        offset = to_lamp + sideways(axis, x, y) * lamp.size
        rays.direction = normalize(offset)
        rays.origin = start_above(start, rays.direction)
        end = length(offset - (rays.origin - start.position)) * _SHORT_OF_LAMP if lamp.is_local else Float(FAR)

        # Each point counts as much as it would light the surface, so the part below the horizon casts no shadow.
        weight = where(count > index, maximum(dot(rays.direction, start.normal), 0.0), 0.0)
        seen += light_through(shot.world, shot.tracer, rays, end, lanes & bits(weight > 0.0)) * weight
        total += weight
        if index + 1 == _PROBES + (most > WIDTH) and _all_agree(seen, total, lanes):
            break
    into.light = where(total > 0.0, seen / maximum(total, TINY), 1.0)


@inline
def _contrast(shot: Shot, lamp: Lamp, start: Departure) -> Float:
    """How much the grain of a lamp's shadow can show among the other lights. The eye sees about the root of light."""
    light = brightness(lamp_on_white(lamp, beam_at(shot.world, lamp, start.position), start.normal))
    return sqrt(minimum(2.0 * light / start.all_light, 1.0))


@inline
def _rays_worth(shot: Shot, weight: Float, least: int, lanes: int) -> tuple[Float, int]:
    """How many for each lane, and the most of those.

    A pixel's rays are shared among all that shows in it, so many faint layers cost little more than one surface.
    """
    count = clamp(where(mask_of(lanes), rint(shot.soft_rays * weight), 0.0), least, shot.soft_rays)
    return count, int(largest(count))


@inline
def _all_agree(seen: Vec3, total: Float, lanes: int) -> bool:
    return not lanes & bits(largest_part(seen) > 0.0) or not lanes & bits(smallest_part(seen) < total)


@kernel
def see_sky(shot: Shot, start: Departure, lanes: int, into: Shaded) -> None:
    """Set `into.light` to the share of the environment's light that arrives.

    Half the rays go where it is brightest, and half where the surface faces (Veach's balance heuristic joins them).
    """
    sky, rays, (count, most) = shot.world.sky, local(Hits), _rays_worth(shot, start.weight, 2, lanes)
    jitter, seen, total = jitter_at(start.position, shot.seed), Vec3(0.0), Float(0.0)
    for ray in range(2 * most):
        index = ray >> 1
        if ray & 1:
            x, y = in_disc(jitter, index, count)
            rays.direction = by_cosine(start.normal, x, y)
            density = sky_density(sky, rays.direction)
        else:
            ring, turn = minimum((index + jitter.ring) / count, BELOW_ONE), jitter.turn + index * GOLDEN_TURN
            rays.direction, density = toward_bright_sky(sky, ring, turn - floor(turn))
        cosine = where(dot(rays.direction, start.face_normal) > 0.0, dot(rays.direction, start.normal), 0.0)
        light = brightness(sky_light(sky, rays.direction, Float(0.0)))
        weight = where((cosine > 0.0) & (count > index), light * cosine / (density + cosine * (1.0 / pi)), 0.0)
        rays.origin = start_above(start, rays.direction)
        seen += light_through(shot.world, shot.tracer, rays, Float(FAR), lanes & bits(weight > 0.0)) * weight
        total += weight
    into.light = where(total > 0.0, seen / maximum(total, TINY), 1.0)


@kernel
def see_surroundings(shot: Shot, start: Departure, lanes: int, into: Shaded) -> None:
    """Ambient occlusion: set `into.light` to the share of the hemisphere that is open nearby."""
    rays, jitter, seen = local(Hits), jitter_at(start.position, shot.seed + 1), Vec3(0.0)
    count, most = _rays_worth(shot, start.weight, 1, lanes)
    for index in range(most):
        x, y = in_disc(jitter, index, count)
        direction = by_cosine(start.normal, x, y)
        rays.direction = where(
            dot(direction, start.face_normal) < 0.0, reflect(direction, start.face_normal), direction
        )
        rays.origin = start_above(start, rays.direction)
        seen += light_through(shot.world, shot.tracer, rays, Float(shot.occlusion_reach), lanes & bits(count > index))
    into.light = seen * (1.0 / count)
