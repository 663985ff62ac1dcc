"""The rays that leave mirrors and glass, for `whitted`."""

from veduta.engines.shots import Shot
from veduta.packing.materials import Finish
from veduta.packing.world import Instance
from veduta.shading.hits import Hits, Surface
from veduta.shading.lobes import Lobes
from veduta.shading.microfacets import visible_facet
from veduta.shading.reflection import surroundings
from veduta.shading.refraction import backdrop_share, refract, sheet_frost, through_sheet
from veduta.shading.sampling import GOLDEN_TURN, jitter_at
from veduta.shading.skies import sky_light
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, bits, maximum, minimum, sqrt, where
from veduta.simd.memory import local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, dot, largest_part, length, mix, normalize, reflect
from veduta.tracing.leaving import Departure, start_toward
from veduta.tracing.searches import FAINT, Search


class Heading(Record):
    """Where sixteen rays go, and the share of their light that reaches the eye."""

    weight: Vec3
    beyond: Vec3  # what they see if they meet nothing
    backdrop: Float  # how much of that is the picture's background, which may be transparent
    absorption: Vec3  # of the glass that they are in,
    thickness: Float  # and how far that goes if it turns out to have no far side
    direction: Vec3
    spread: Float  # how much faster their footprints grow from here on


class Branch(Heading):
    rays: Hits
    search: Search
    lanes: int
    bounces: int  # that are left
    is_refracted: bool


class Bounce(Record):
    """A surface that rays are about to leave."""

    view: Vec3  # the direction from the camera that it all began with
    pixel_share: Float  # that the first ray stands for
    light: Vec3  # its own
    weight: Vec3
    hits: Hits
    surface: Surface
    lobes: Lobes
    start: Departure
    mirrored: Branch
    refracted: Branch
    attempt: int  # frosted glass is tried several times, for its mean
    attempts: int


@kernel
def bounce_off(shot: Shot, instance: Instance, bounce: Bounce) -> None:
    """Add to the branches `mirrored` and `refracted`."""
    hits, mirrored, refracted = bounce.hits, _new_heading(local(Heading)), _new_heading(local(Heading))
    if instance.finish.physical:
        normal = _physical_fork(shot, instance, bounce, mirrored, refracted)
    else:
        normal = _classic_fork(shot, instance.finish, bounce, mirrored, refracted)
    _send(bounce.mirrored, bounce, mirrored, reflect(hits.across, normal), reflect(hits.down, normal))
    if instance.finish.transmission > 0.0:
        _look_behind_glass(shot, instance.finish, bounce.view, refracted)
        _send(bounce.refracted, bounce, refracted, hits.across, hits.down)


@inline
def _new_heading(heading: Heading) -> Heading:
    heading.absorption = Vec3(0.0)
    heading.backdrop = heading.thickness = heading.spread = Float(0.0)
    return heading


@inline
def _sound_normal(arriving: Vec3, normal: Vec3, face_normal: Vec3) -> Vec3:
    """A smooth normal can lean away from the ray, or send its reflection into the face."""
    is_sound = (dot(reflect(arriving, normal), face_normal) > 0.0) & (dot(arriving, normal) < 0.0)
    return where(is_sound, normal, face_normal)


@inline
def _classic_fork(shot: Shot, finish: Finish, bounce: Bounce, mirrored: Heading, refracted: Heading) -> Vec3:
    """Set both headings, and return the normal that they bounced off."""
    surface, arriving = bounce.surface, normalize(bounce.hits.direction)
    normal = _sound_normal(arriving, surface.bent_normal, bounce.start.face_normal)
    mirrored.weight = minimum(bounce.light, 1.0) if finish.mirrors_surface else finish.mirror
    if finish.transmission > 0.0:
        ratio = where(surface.is_front != 0, Float(1.0 / finish.ior), finish.ior)
        refracted.direction, reflectance = refract(arriving, normal, ratio)
        glass = (1.0 - minimum(mirrored.weight, 1.0)) * finish.transmission  # it gets only what the mirror leaves
        mirrored.weight += glass * reflectance
        refracted.weight = surface.albedo * glass * (1.0 - reflectance)
    mirrored.direction, mirrored.beyond = reflect(arriving, normal), shot.film.background
    if shot.light_by_sky:
        mirrored.beyond = sky_light(shot.world.sky, mirrored.direction, Float(0.0))
    return normal


@inline
def _physical_fork(shot: Shot, instance: Instance, bounce: Bounce, mirrored: Heading, refracted: Heading) -> Vec3:
    finish, surface, lobes, arriving = instance.finish, bounce.surface, bounce.lobes, -bounce.lobes.to_eye
    normal = _sound_normal(arriving, lobes.normal, bounce.start.face_normal)
    mirrored.direction, mirrored.weight, mirrored.beyond = reflect(arriving, normal), lobes.traced, lobes.beyond
    mirrored.spread = alpha = surface.roughness * surface.roughness
    if finish.transmission == 0.0:
        return normal

    # Go through one of the facets.
    jitter = jitter_at(surface.position, shot.seed)
    first, second = jitter.turn + bounce.attempt * GOLDEN_TURN, (bounce.attempt + jitter.ring) / bounce.attempts
    blur = sheet_frost(alpha, finish.ior)
    alpha = alpha if finish.is_solid else blur
    facet = where(alpha > 0.0, visible_facet(normal, lobes.to_eye, alpha, first, second), normal)
    refracted.weight, refracted.spread = lobes.passed, 0.5 * blur
    if not finish.is_solid:
        refracted.direction = through_sheet(arriving, normal, facet)
        return normal

    is_inside = surface.is_front == 0
    ratio = where(is_inside, finish.ior, Float(1.0 / finish.ior))
    refracted.direction, reflectance = refract(arriving, facet, ratio)
    refracted.weight = where(is_inside, lobes.clear * (1.0 - reflectance), lobes.passed)
    mirrored.weight = where(is_inside, Vec3(reflectance), mirrored.weight)
    mirrored.absorption = where(is_inside, finish.absorption, 0.0)
    refracted.absorption = where(is_inside, 0.0, finish.absorption)
    mirrored.thickness = refracted.thickness = surface.thickness * instance.stretch
    return normal


@inline
def _look_behind_glass(shot: Shot, finish: Finish, view: Vec3, heading: Heading) -> None:
    heading.backdrop, heading.beyond = Float(not shot.sky_is_shown), shot.film.background
    if finish.physical or shot.sky_is_shown:
        heading.backdrop *= backdrop_share(heading.direction, view)
        room = surroundings(shot.world, heading.direction, sqrt(heading.spread) * 0.5)
        heading.beyond = mix(room, heading.beyond, heading.backdrop)


@inline
def _send(to: Branch, bounce: Bounce, heading: Heading, across: Vec3, down: Vec3) -> None:
    """Add rays to a branch. Their footprints go on from their size here, and a curved mirror spreads them."""
    hits, start, rays, weight = bounce.hits, bounce.start, to.rays, bounce.weight * heading.weight
    mask, speed = largest_part(weight) > FAINT, maximum(length(hits.direction), TINY)
    width = hits.width + hits.growth * length(start.position - hits.origin) / speed
    curvature = 0.0 if to.is_refracted else bounce.surface.curvature
    to.weight, to.lanes = where(mask, weight, to.weight), to.lanes | bits(mask)
    to.beyond, to.absorption = where(mask, heading.beyond, to.beyond), where(mask, heading.absorption, to.absorption)
    to.thickness, to.backdrop = where(mask, heading.thickness, to.thickness), where(mask, heading.backdrop, to.backdrop)
    rays.origin = where(mask, start_toward(start, heading.direction), rays.origin)
    rays.direction = where(mask, heading.direction, rays.direction)
    rays.across, rays.down = where(mask, across, rays.across), where(mask, down, rays.down)
    rays.width = where(mask, width, rays.width)
    rays.growth = where(mask, hits.growth / speed + 2.0 * curvature * width + heading.spread, rays.growth)
