"""Next-event estimation: the light that reaches a vertex straight from a source.

Each kind of source offers a direction, with the light that it would bring if nothing were in the way. That is cheap and
a shadow ray is not, so one offer is kept, in proportion to its light, and stands for them all (Talbot 2005).
"""

from math import pi

from veduta.engines.path.emitters import find_glow
from veduta.engines.path.jobs import FOR_LIGHT, Job, Paths, Vertex, random_pair, share_of
from veduta.packing.lights import Lamp
from veduta.shading.display import brightness
from veduta.shading.hits import NOTHING, Hits
from veduta.shading.reflection import beam_at, highlight
from veduta.shading.sampling import choose, in_cone, in_triangle
from veduta.shading.scattering import Scattered, respond
from veduta.shading.skies import sky_light, toward_bright_sky
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, bits, mask_of, maximum, minimum, sqrt, where
from veduta.simd.memory import gather, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp, cross, dot, length, normalize
from veduta.tracing.leaving import start_above
from veduta.tracing.passing import light_through
from veduta.tracing.searches import FAR

_SHORT = 1.0 - 2.0**-14  # of the way to a source, so that a shadow ray does not meet the source itself
_ROUNDING = 2.0**-19  # of the scene's size


class Offers(Record):
    """The offer that is kept so far."""

    direction: Vec3
    distance: Float
    light: Vec3
    instance: Int  # of a glowing triangle, or NOTHING
    face: Int
    mean_glow: Vec3  # what that triangle was taken to emit
    is_lamp: Int
    blocker: Int  # an instance that its shadow ray met, or NOTHING
    total: Float  # the brightness of all offers
    number: Float  # from 0 to 1; it decides between them


@inline
def offer(offers: Offers, direction: Vec3, distance: Float, light: Vec3, is_lamp: int) -> Int:
    """Keep it with the chance of its share so far, and return 1 where it was kept."""
    amount = maximum(brightness(light), 0.0)
    offers.total += amount
    chance = amount / maximum(offers.total, TINY)
    is_kept = offers.number < chance
    offers.number = where(is_kept, offers.number / chance, (offers.number - chance) / maximum(1.0 - chance, TINY))
    offers.direction, offers.light = where(is_kept, direction, offers.direction), where(is_kept, light, offers.light)
    offers.distance, offers.is_lamp = where(is_kept, distance, offers.distance), where(is_kept, is_lamp, offers.is_lamp)
    offers.instance = where(is_kept, NOTHING, offers.instance)
    return Int(is_kept)


@kernel
def collect_offers(job: Job, paths: Paths, vertex: Vertex, onward: Scattered, offers: Offers) -> None:
    """`offers.number` must be set. `onward` is the path's next ray, which may find the same light by itself."""
    world, (first, second) = job.shot.world, random_pair(job, paths, FOR_LIGHT)
    offers.direction, offers.light, offers.instance = vertex.start.normal, Vec3(0.0), Int(NOTHING)
    offers.total, offers.distance, offers.is_lamp = Float(0.0), Float(0.0), Int(0)
    for lamp in job.lamps:
        _offer_lamp(job, lamp, vertex, onward, first, second, offers)
    if world.sky:
        direction, density = toward_bright_sky(world.sky, first, second)
        matte, gloss, rival = respond(vertex.scatterer, direction)
        light = (matte + gloss) * sky_light(world.sky, direction, Float(0.0))
        offer(offers, direction, Float(FAR), light * _per_density(density * pi, rival), 0)
    if len(job.emitters.glows):
        _offer_triangle(job, vertex, first, second, offers)


@inline
def _per_density(density: Float, rival: Float) -> Float:
    return where(density > 0.0, share_of(density, rival) / density, 0.0)


@inline
def _offer_lamp(
    job: Job, lamp: Lamp, vertex: Vertex, onward: Scattered, first: Float, second: Float, offers: Offers
) -> None:
    world, start = job.shot.world, vertex.start
    beam = beam_at(world, lamp, start.position)
    distance = length(Vec3(lamp.position - world.pivot) - start.position) if lamp.is_local else Float(FAR)
    distance = maximum(distance - lamp.size, 0.0) * _SHORT
    direction, strength, density = beam.to_light, beam.strength, Float(FAR)
    if lamp.size > 0.0:
        # A ball or a disc fills a cone of directions. The next ray may be in it too, and then sees the lamp.
        squared = beam.radius * beam.radius
        squared = clamp(squared if lamp.is_local else squared / (1.0 + squared), 1e-12, 1.0)  # the sine of its angle
        drop = squared / (1.0 + sqrt(1.0 - squared))  # 1 less the cosine
        direction, density = in_cone(beam.to_light, drop, first, second), 0.5 / drop
        miss = onward.direction - beam.to_light
        is_seen = (dot(miss, miss) < 2.0 * drop) & (onward.density > 0.0)
        seen = onward.weight * lamp.diffuse * (strength / squared * share_of(onward.density, density))
        offer(offers, onward.direction, distance, where(is_seen, seen, 0.0), 1)
        strength *= 2.0 * drop / squared
    matte, gloss, rival = respond(vertex.scatterer, direction)
    light = (matte * lamp.diffuse + gloss * lamp.specular) * share_of(density, rival)
    if vertex.has_highlight:
        lobes = vertex.scatterer.lobes
        shine = highlight(lobes.normal, lobes.to_eye, direction, vertex.is_blinn != 0, vertex.shininess)
        light += vertex.highlight * lamp.specular * shine
    offer(offers, direction, distance, light * strength, 1)


@inline
def _offer_triangle(job: Job, vertex: Vertex, first: Float, second: Float, offers: Offers) -> None:
    emitters = job.emitters
    row, first, _ = choose(emitters.running, Int(0), len(emitters.running) - 1, first)
    row, (b, c) = minimum(row, len(emitters.glows) - 1), in_triangle(first, second)
    x, y, z, instance = gather(emitters.corners, row)
    bx, by, bz, face = gather(emitters.sides_b, row)
    cx, cy, cz, side = gather(emitters.sides_c, row)
    red, green, blue, by_area = gather(emitters.glows, row)
    side_b, side_c, glow = Vec3(bx, by, bz), Vec3(cx, cy, cz), Vec3(red, green, blue)

    offset = (
        Vec3(x, y, z) + side_b * b + side_c * c + Vec3(emitters.center - job.shot.world.pivot) - vertex.start.position
    )
    direction, squared = normalize(offset), dot(offset, offset)
    cosine = -dot(direction, normalize(cross(side_b, side_c)))
    cosine = where(side == 0.0, abs(cosine), cosine * side)
    density = where(cosine > 1e-6, by_area * squared * pi / cosine, 0.0)
    matte, gloss, rival = respond(vertex.scatterer, direction)
    light = (matte + gloss) * glow * _per_density(density, rival)
    distance = sqrt(squared) * _SHORT - (job.shot.tracer.size + length(vertex.start.position)) * _ROUNDING / cosine
    is_kept = offer(offers, direction, distance, light, 0) != 0
    offers.instance, offers.face, offers.mean_glow = where(is_kept, Int(instance), NOTHING), Int(face), glow


@kernel
def follow_offer(job: Job, vertex: Vertex, offers: Offers, lanes: int) -> None:
    """Leave in `offers.light` the estimate of all that arrives, and zero outside `lanes`."""
    shot, rays, amount = job.shot, local(Hits), brightness(offers.light)
    lanes &= bits(amount > 0.0)
    light = where(mask_of(lanes), offers.light * (offers.total / amount), 0.0)
    rays.instance = Int(NOTHING)
    if lanes:
        rays.origin, rays.direction = start_above(vertex.start, offers.direction), offers.direction
        end = offers.distance - dot(rays.origin - vertex.start.position, rays.direction)
        # No path can find a lamp through glass, so its light is let straight through instead.
        light *= light_through(shot.world, shot.tracer, rays, end, lanes, bits(offers.is_lamp != 0))
    offers.blocker = rays.instance
    varied = bits((offers.instance != NOTHING) & (brightness(light) > 0.0))
    if varied and job.emitters.is_varied:
        glow = local(Vec3, 1)
        rays.origin, rays.instance, rays.face = vertex.start.position, offers.instance, offers.face
        find_glow(shot.world, rays, varied, glow)
        light *= where(mask_of(varied), glow[0] / maximum(offers.mean_glow, TINY), 1.0)
    offers.light = light
