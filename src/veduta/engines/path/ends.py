"""Where paths begin, at the camera, and where they end: in the sky, or on the ground."""

from math import pi

from veduta.engines.camera_rays import begin_camera_rays
from veduta.engines.ground import meet_ground
from veduta.engines.path.jobs import (
    FOR_CHOICES,
    FOR_DIRECTION,
    FOR_LENS,
    FOR_PIXEL,
    Job,
    Paths,
    Vertex,
    random_pair,
    share_of,
)
from veduta.engines.path.lighting import Offers, collect_offers, follow_offer, offer
from veduta.engines.path.plates import add_to
from veduta.engines.path.vertices import new_vertex
from veduta.packing.lenses import pixel_rays
from veduta.packing.skies import Sky
from veduta.shading.display import brightness
from veduta.shading.hits import NOTHING, Hits
from veduta.shading.lobes import Lobes
from veduta.shading.refraction import backdrop_share
from veduta.shading.scattering import Scattered, Scatterer, scatter
from veduta.shading.skies import sky_density, sky_light
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, bits, mask_of, maximum, sqrt, where
from veduta.simd.memory import local
from veduta.simd.series import sincos
from veduta.simd.vectors import TINY, dot, normalize, smallest_part
from veduta.tracing.leaving import Departure
from veduta.tracing.scene_trees import EVERY_KIND
from veduta.tracing.searches import FAR, Search


@inline
def start_paths(job: Job, paths: Paths, x: Int, y: Int, sample: Int, rays: Hits, search: Search) -> int:
    """Set `paths`, `rays` and `search` for one sample of these pixels. Returns the lanes that have a ray."""
    lens = job.shot.lens
    paths.pixel, paths.sample, paths.depth, paths.is_view = y * lens.width + x, sample, Int(0), Int(1)
    paths.weight, paths.density, paths.medium = Vec3(1.0), Float(0.0), Int(NOTHING)
    right, down = random_pair(job, paths, FOR_PIXEL)
    begin_camera_rays(job.shot, rays, search, Float(x) + right, Float(y) + down, EVERY_KIND)
    lanes = bits(dot(rays.direction, rays.direction) > 0.0)  # a distorting lens may see nothing here
    if job.aperture > 0.0:  # rays from all over a thin lens meet at the depth that is in focus
        turn, ring = random_pair(job, paths, FOR_LENS)
        (sine, cosine), radius = sincos(turn), sqrt(ring) * job.aperture
        shift = (normalize(lens.across) * cosine + normalize(lens.down) * sine) * radius
        rays.origin, rays.direction = rays.origin + shift, rays.direction - shift * (1.0 / job.focus)
    return lanes


@kernel
def escape(job: Job, paths: Paths, lanes: int) -> None:
    """Add the light of rays that meet nothing."""
    world, plate = job.shot.world, job.plate
    is_shown, direct = job.shot.sky_is_shown, lanes & bits(paths.depth == 0)
    if direct and job.has_ground:
        _shade_ground(job, paths, direct)
    lanes &= -1 if is_shown else ~direct
    if not lanes:
        return

    light = where(paths.depth == 0, 0.0, job.ambient)
    if world.sky:
        light += _unsampled_sky(world.sky, paths.direction, paths.density)
    viewing = 0 if is_shown else lanes & bits(paths.is_view != 0)
    if viewing:
        light = _see_backdrop(job, paths, light, viewing)
    add_to(plate.light, paths.pixel, paths.weight * light, Float(paths.depth == 0), lanes)


@inline
def _unsampled_sky(sky: Sky, direction: Vec3, density: Float) -> Vec3:
    """Its light, less the share that was counted when the ray's vertex sampled it."""
    light = sky_light(sky, direction, Float(0.0))
    if not bits(density > 0.0):
        return light
    return light * where(density > 0.0, share_of(density, sky_density(sky, direction) * pi), 1.0)


@inline
def _see_backdrop(job: Job, paths: Paths, light: Vec3, lanes: int) -> Vec3:
    """Seen straight through glass is the background. What glass does not tint of it is left for `show_paths`."""
    film, row = job.shot.film, paths.pixel // job.shot.lens.width
    _, view = pixel_rays(job.shot.lens, Float(paths.pixel - row * job.shot.lens.width), Float(row))
    share = where(mask_of(lanes), backdrop_share(paths.direction, normalize(view)), 0.0)
    clear = smallest_part(paths.weight) * share
    add_to(job.plate.ground, paths.pixel, Vec3(0.0), clear, lanes)
    # Alpha has no colour, so the tint is drawn as it would look over white.
    tinted = (film.background + (1.0 - film.background_alpha)) * (share - clear / maximum(paths.weight, TINY))
    return light * (1.0 - share) + tinted


@kernel
def _shade_ground(job: Job, paths: Paths, lanes: int) -> None:
    """Light a white floor, with and without what is in the way."""
    vertex = new_vertex(local(Vertex), local(Scatterer), local(Lobes), local(Departure))
    lanes &= bits(meet_ground(job.shot, paths.origin, paths.direction, vertex.start))
    if not lanes:
        return
    scatterer, onward, offers = vertex.scatterer, local(Scattered), local(Offers)
    scatterer.lobes.normal, scatterer.lobes.matte = vertex.start.normal, Vec3(1.0)
    scatterer.has_gloss = vertex.has_highlight = False
    first, second = random_pair(job, paths, FOR_DIRECTION)
    scatter(scatterer, first, second, first, onward)

    world, (offers.number, _) = job.shot.world, random_pair(job, paths, FOR_CHOICES)
    collect_offers(job, paths, vertex, onward, offers)
    _add_shadow(job, paths, vertex, offers, lanes)

    # No path goes on from here, so what its next ray would find is offered by itself.
    light = job.ambient
    if world.sky:
        light += _unsampled_sky(world.sky, onward.direction, onward.density)
    offers.total, offers.number = Float(0.0), Float(0.0)
    offer(offers, onward.direction, Float(FAR), light, 0)
    _add_shadow(job, paths, vertex, offers, lanes)


@kernel
def _add_shadow(job: Job, paths: Paths, vertex: Vertex, offers: Offers, lanes: int) -> None:
    total, source = offers.total, offers.instance
    offers.is_lamp, offers.instance = Int(1), Int(NOTHING)  # only what is in the way matters, not an emitter's texture
    follow_offer(job, vertex, offers, lanes)
    # A glowing ball does not shade the floor from itself.
    is_far_side = (source != NOTHING) & (offers.blocker == source)
    lit = where(is_far_side, 0.0, Vec3(total - brightness(offers.light), total, 0.0))
    add_to(job.plate.ground, paths.pixel, lit + Vec3(0.0, 0.0, 0.5), Float(0.0), lanes)
