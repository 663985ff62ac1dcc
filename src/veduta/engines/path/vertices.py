"""Turns hits on any mix of instances and materials into one set of lobes, so that the rest is done in full lanes."""

from math import pi

from veduta.engines.path.emitters import DARK
from veduta.engines.path.jobs import Job, Paths, Vertex, share_of
from veduta.engines.shots import Shaded, start_footprints
from veduta.packing.materials import Finish
from veduta.packing.world import Instance, World
from veduta.shading.albedos import LEAST_COSINE
from veduta.shading.hits import NOTHING, Hits, Surface, next_run, set_no_footprint
from veduta.shading.lobes import Lobes, facing, find_lobes
from veduta.shading.microfacets import SMOOTHEST
from veduta.shading.refraction import sheet_frost, transmittance
from veduta.shading.scattering import Scatterer, weigh_lobes
from veduta.shading.surfaces import find_surface, paint_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, first_bit, mask_of, maximum, minimum, where
from veduta.simd.memory import Array, as_floats, gather, lane, local
from veduta.simd.vectors import TINY, dot, largest_part, length, mix, normalize
from veduta.tracing.leaving import Departure, set_departure


@inline
def new_vertex(vertex: Vertex, scatterer: Scatterer, lobes: Lobes, start: Departure) -> Vertex:
    vertex.scatterer, scatterer.lobes, vertex.start = scatterer, lobes, start
    return vertex


@kernel
def find_vertex(job: Job, paths: Paths, lanes: int, vertex: Vertex) -> None:
    """Fill those `lanes` of `vertex`."""
    hits, scatterer = local(Hits), vertex.scatterer
    hits.origin, hits.direction, hits.instance, hits.face = paths.origin, paths.direction, paths.instance, paths.face
    number, run = next_run(hits, lanes)
    _find_on_instance(job, paths, hits, number, run, vertex)
    lanes &= ~run
    while lanes:
        number, run = next_run(hits, lanes)
        other = new_vertex(local(Vertex), local(Scatterer), local(Lobes), local(Departure))
        _find_on_instance(job, paths, hits, number, run, other)
        _merge(vertex, other, mask_of(run))
        lanes &= ~run
    weigh_lobes(scatterer)


@inline
def _merge(vertex: Vertex, other: Vertex, lanes: Mask) -> None:
    mine, theirs = vertex.scatterer, other.scatterer
    _blend(as_floats(vertex), as_floats(other), lanes)
    _blend(as_floats(mine), as_floats(theirs), lanes)
    _blend(as_floats(mine.lobes), as_floats(theirs.lobes), lanes)
    _blend(as_floats(vertex.start), as_floats(other.start), lanes)
    vertex.has_highlight |= other.has_highlight
    mine.has_gloss |= theirs.has_gloss
    mine.has_glass |= theirs.has_glass
    mine.lobes.is_coated |= theirs.lobes.is_coated


@inline
def _blend(mine: Array[Float], theirs: Array[Float], lanes: Mask) -> None:
    for index in range(len(mine)):
        mine[index] = where(lanes, theirs[index], mine[index])


@kernel
def _find_on_instance(job: Job, paths: Paths, hits: Hits, number: int, lanes: int, vertex: Vertex) -> None:
    shot, surface, lobes = job.shot, local(Surface), vertex.scatterer.lobes
    instance = shot.world.instances[number]
    finish = instance.finish

    # Samples do the filtering here. Only a wireframe's ink needs to know the size of a pixel.
    set_no_footprint(hits)
    if finish.ink_width > 0.0:
        start_footprints(shot.lens, hits)
        hits.width, hits.growth = where(paths.depth == 0, hits.width, 0.0), where(paths.depth == 0, hits.growth, 0.0)
    find_surface(shot.world, instance, hits, lanes, surface)
    paint_surface(instance, hits, lanes, surface)
    set_departure(vertex.start, shot.tracer.members[number], surface)

    lobes.to_eye, vertex.albedo, vertex.tint = -normalize(hits.direction), surface.albedo, Vec3(1.0)
    vertex.is_unlit, vertex.has_highlight = Int(not finish.lit), finish.glossy
    vertex.highlight, vertex.shininess, vertex.is_blinn = finish.specular, Float(finish.shininess), Int(finish.blinn)
    if finish.physical:
        _physical_lobes(job, finish, surface, vertex.scatterer)
    else:
        _classic_lobes(finish, surface, vertex.scatterer)
    if job.has_coats and not lobes.is_coated:
        lobes.coat_normal, lobes.coat_roughness, lobes.sheen_roughness = lobes.normal, Float(1.0), Float(1.0)
        lobes.coat = lobes.coat_mirrored = Float(0.0)
        lobes.sheen = lobes.sheen_scattered = Vec3(0.0)

    vertex.emission = Vec3(0.0)
    if job.emitters.firsts[number] != DARK:
        vertex.emission = _emission(job, paths, hits, number, lanes, surface, vertex)
    vertex.medium_beyond = paths.medium
    if finish.is_solid or lanes & bits(paths.medium != NOTHING):
        _absorb(shot.world, paths, number, lanes, surface, vertex)
    if finish.ink_width > 0.0:
        vertex.emission = mix(vertex.emission, finish.ink, surface.ink)
        vertex.tint *= 1.0 - surface.ink


@kernel
def _absorb(world: World, paths: Paths, number: int, lanes: int, surface: Surface, vertex: Vertex) -> None:
    """Tint the rays that came through glass: to its own far side, or to something within it."""
    finish, distance = world.instances[number].finish, length(surface.position - paths.origin) * world.unit
    if finish.is_solid:
        is_leaving = surface.is_front == 0
        vertex.tint = transmittance(finish.absorption, where(is_leaving, distance, 0.0))
        entered = Int(number) if bits(largest_part(finish.absorption) > 0.0) else paths.medium
        vertex.medium_beyond = where(is_leaving, where(paths.medium == number, NOTHING, paths.medium), entered)
        lanes &= ~bits(is_leaving)
    lanes &= bits(paths.medium != NOTHING)
    while lanes:
        medium = lane(paths, first_bit(lanes)).medium
        glass, run = world.instances[medium], lanes & bits(paths.medium == medium)
        within = minimum(distance, glass.finish.thickness * glass.stretch)  # an open mesh has no far side
        vertex.tint = where(mask_of(run), transmittance(glass.finish.absorption, within), vertex.tint)
        lanes &= ~run
    vertex.emission *= vertex.tint


@inline
def _physical_lobes(job: Job, finish: Finish, surface: Surface, scatterer: Scatterer) -> None:
    lobes, alpha = scatterer.lobes, surface.roughness * surface.roughness
    lobes.passed = Vec3(0.0)
    find_lobes(job.shot.world.albedos, finish, surface, lobes)
    scatterer.has_gloss, scatterer.has_glass = finish.has_gloss, finish.transmission > 0.0
    scatterer.ratio, scatterer.frost, scatterer.splits = Float(0.0), sheet_frost(alpha, finish.ior), Int(0)
    if finish.is_solid:  # from within, its surface is a bare boundary
        is_inside = surface.is_front == 0
        scatterer.ratio = where(is_inside, finish.ior, Float(1.0 / finish.ior))
        scatterer.frost, scatterer.splits = alpha, Int(is_inside)
        lobes.passed = where(is_inside, lobes.clear, lobes.passed)
        lobes.head_on, lobes.grazing = where(is_inside, 0.0, lobes.head_on), where(is_inside, 0.0, lobes.grazing)
        lobes.mirrored, lobes.scattered = where(is_inside, 0.0, lobes.mirrored), where(is_inside, 0.0, lobes.scattered)


@inline
def _classic_lobes(finish: Finish, surface: Surface, scatterer: Scatterer) -> None:
    """A mirror takes its share first, then glass, so that no light is made."""
    lobes = scatterer.lobes
    mirror = minimum(surface.albedo if finish.mirrors_surface else finish.mirror, 1.0)
    body = surface.albedo * (1.0 - mirror) * Float(finish.lit and not bool(finish.program))
    lobes.normal, lobes.n_v = surface.bent_normal, maximum(dot(surface.bent_normal, lobes.to_eye), LEAST_COSINE)
    if finish.bounces_light:
        lobes.normal = facing(surface.bent_normal, lobes.to_eye)
    lobes.matte, lobes.passed = body * (1.0 - finish.transmission), body * finish.transmission
    lobes.head_on = lobes.grazing = lobes.mirrored = mirror
    lobes.roughness, lobes.scattered, lobes.is_coated = Float(SMOOTHEST**0.5), Vec3(0.0), False
    scatterer.has_gloss, scatterer.has_glass = finish.bounces_light, finish.transmission > 0.0
    scatterer.ratio = where(surface.is_front == 0, finish.ior, Float(1.0 / maximum(finish.ior, TINY)))
    scatterer.frost, scatterer.splits = Float(0.0), Int(1)


@inline
def _emission(job: Job, paths: Paths, hits: Hits, number: int, lanes: int, surface: Surface, vertex: Vertex) -> Vec3:
    """What the surface emits, less the share that was counted when the last vertex sampled it as a light."""
    instance, first = job.shot.world.instances[number], job.emitters.firsts[number]
    finish = instance.finish
    if finish.program:
        shaded = local(Shaded)
        job.shot.shade_directly(job.shot, hits, lanes, shaded)
        return shaded.light
    light = where(_is_culled(instance, surface), 0.0, surface.emission if finish.lit else surface.albedo)
    if first < 0:
        return light
    _, _, _, by_area = gather(job.emitters.glows, where(mask_of(lanes), hits.face, 0) + first)
    offset, cosine = surface.position - hits.origin, abs(dot(vertex.start.face_normal, vertex.scatterer.lobes.to_eye))
    rival = by_area * dot(offset, offset) * pi / maximum(cosine, TINY)
    return light * where(paths.density > 0.0, share_of(paths.density, rival), 1.0)


@inline
def _is_culled(instance: Instance, surface: Surface) -> Mask:
    return (surface.is_front != 0) & instance.finish.cull_front | (surface.is_front == 0) & instance.finish.cull_back
