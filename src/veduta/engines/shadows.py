"""How much of a lamp, or of the surroundings, a point can see. Every engine finds out by rays."""

from math import pi

from veduta.engines.shots import Shaded, Shot
from veduta.packing.lights import Lamp
from veduta.shading.display import brightness
from veduta.shading.hits import Hits
from veduta.shading.sampling import GOLDEN_TURN, by_cosine, in_disc, jitter_at, sideways
from veduta.shading.skies import sky_density, sky_light, toward_bright_sky
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float, Vec3, bits, floor, lane_index, maximum, where
from veduta.simd.memory import local
from veduta.simd.vectors import TINY, dot, largest_part, length, normalize, reflect, smallest_part
from veduta.tracing.leaving import Departure, start_above
from veduta.tracing.passing import light_through
from veduta.tracing.searches import FAR

_PROBES = 3  # if this many rays from every lane agree, the lanes are not in a penumbra
_SHORT_OF_LAMP = 1.0 - 2.0**-16  # so that a lamp can sit on a surface


@kernel
def see_lamp(shot: Shot, lamp: Lamp, start: Departure, lanes: int, into: Shaded) -> None:
    """Set `into.light` to the share of the lamp that those `lanes` see."""
    rays, count = local(Hits), shot.soft_samples if lamp.size > 0.0 else 1
    to_lamp = Vec3(lamp.position - shot.world.pivot) - start.position if lamp.is_local else -lamp.direction
    axis, jitter = normalize(to_lamp), jitter_at(start.position, shot.seed)
    seen, total = Vec3(0.0), Float(0.0)
    # Each lane starts at another point, so that between them their probes cover the whole disc.
    first = floor(Float(lane_index()) * (count / WIDTH))
    for index in range(count):
        # Aim at a point on the lamp's disc.
        x, y = in_disc(jitter, where(first + index < count, first + index, first + index - count), count)
        offset = to_lamp + sideways(axis, x, y) * lamp.size
        rays.direction = normalize(offset)
        rays.origin = start_above(start, rays.direction)
        end = length(offset - (rays.origin - start.position)) * _SHORT_OF_LAMP if lamp.is_local else Float(FAR)

        # Each point counts as much as it would light the surface, so the part below the horizon casts no shadow.
        weight = maximum(dot(rays.direction, start.normal), 0.0)
        seen += light_through(shot.world, shot.tracer, rays, end, lanes & bits(weight > 0.0)) * weight
        total += weight
        if index + 1 == _PROBES and _all_agree(seen, total, lanes):
            break
    into.light = where(total > 0.0, seen / maximum(total, TINY), 1.0)


@inline
def _all_agree(seen: Vec3, total: Float, lanes: int) -> bool:
    return not lanes & bits(largest_part(seen) > 0.0) or not lanes & bits(smallest_part(seen) < total)


@kernel
def see_sky(shot: Shot, start: Departure, lanes: int, into: Shaded) -> None:
    """Set `into.light` to the share of the environment's light that arrives.

    Half the rays go where it is brightest, and half where the surface faces (Veach's balance heuristic joins them).
    """
    sky, rays, count = shot.world.sky, local(Hits), shot.soft_samples
    jitter, seen, total = jitter_at(start.position, shot.seed), Vec3(0.0), Float(0.0)
    for ray in range(2 * count):
        index = ray >> 1
        if ray & 1:
            x, y = in_disc(jitter, index, count)
            rays.direction = by_cosine(start.normal, x, y)
            density = sky_density(sky, rays.direction)
        else:
            turn = jitter.turn + index * GOLDEN_TURN
            rays.direction, density = toward_bright_sky(sky, (index + jitter.ring) / count, turn - floor(turn))
        cosine = where(dot(rays.direction, start.face_normal) > 0.0, dot(rays.direction, start.normal), 0.0)
        light = brightness(sky_light(sky, rays.direction, Float(0.0)))
        weight = where(cosine > 0.0, light * cosine / (density + cosine * (1.0 / pi)), 0.0)
        rays.origin = start_above(start, rays.direction)
        seen += light_through(shot.world, shot.tracer, rays, Float(FAR), lanes & bits(weight > 0.0)) * weight
        total += weight
    into.light = where(total > 0.0, seen / maximum(total, TINY), 1.0)


@kernel
def see_surroundings(shot: Shot, start: Departure, lanes: int, into: Shaded) -> None:
    """Ambient occlusion: set `into.light` to the share of the hemisphere that is open nearby."""
    rays, jitter, seen = local(Hits), jitter_at(start.position, shot.seed + 1), Vec3(0.0)
    for index in range(shot.soft_samples):
        x, y = in_disc(jitter, index, shot.soft_samples)
        direction = by_cosine(start.normal, x, y)
        rays.direction = where(
            dot(direction, start.face_normal) < 0.0, reflect(direction, start.face_normal), direction
        )
        rays.origin = start_above(start, rays.direction)
        seen += light_through(shot.world, shot.tracer, rays, Float(shot.occlusion_reach), lanes)
    into.light = seen * (1.0 / shot.soft_samples)
