"""Recursive ray tracing (Whitted 1980): a surface's own light, plus what its mirror and its glass show.

The recursion is a stack of branches. Each is sixteen rays, with the share of their light that reaches the eye.
"""

from typing import NamedTuple

from veduta.engines.direct import surface_light
from veduta.engines.settings import MAX_BOUNCES
from veduta.engines.shots import Shaded, Shot
from veduta.packing.materials import Finish
from veduta.shading.hits import Hits, Surface, next_run
from veduta.shading.refraction import refract
from veduta.shading.surfaces import find_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, mask_of, maximum, minimum, where
from veduta.simd.memory import Array, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, dot, largest_part, length, normalize, reflect, smallest_part
from veduta.tracing.leaving import Departure, set_departure, start_toward
from veduta.tracing.passing import FAINT
from veduta.tracing.scene_trees import EVERY_KIND
from veduta.tracing.searches import FAR, Search, begin_search, pass_through
from veduta.tracing.walking import trace

_STACK = 2 * MAX_BOUNCES + 3  # a reflection and a refraction may wait at each depth


class _Branch(Record):
    weight: Vec3
    rays: Hits
    search: Search
    lanes: int
    bounces: int  # that are left
    is_refracted: bool


class _Heading(NamedTuple):
    direction: Vec3
    across: Vec3  # the footprint's axes
    down: Vec3
    curvature: float


@kernel
def shade_recursively(shot: Shot, hits: Hits, lanes: int, into: Shaded) -> None:
    """Fill those `lanes` of `into`, and set the rest to zero."""
    stack, rays, searches = local(_Branch, _STACK), local(Hits, _STACK), local(Search, _STACK)
    for index in range(2 * shot.bounces + 3):
        stack[index].rays, stack[index].search = rays[index], searches[index]
    stack[0].weight, stack[0].rays, stack[0].lanes, stack[0].bounces = Vec3(1.0), hits, lanes, shot.bounces
    into.light, into.alpha, into.unlit = Vec3(0.0), Float(0.0), Int(0)
    clear = Float(0.0)  # how much of a transparent background shows through glass

    top = _shade_branch(shot, stack, 0, into)
    while top:
        branch = stack[top]
        if not branch.lanes:
            top -= 1
            continue
        found = trace(shot.world, shot.tracer, branch.rays, branch.search, branch.lanes)
        clear += _escape(shot, branch, mask_of(branch.lanes & ~found), into)
        branch.lanes = found
        top = _shade_branch(shot, stack, top, into)

    into.light *= 1.0 / maximum(1.0 - clear, FAINT)
    into.alpha *= maximum(1.0 - clear, FAINT)


@inline
def _escape(shot: Shot, branch: _Branch, missed: Mask, into: Shaded) -> Float:
    """Add the background. Where that is transparent, return the share of it that glass lets through untinted."""
    weight, film = where(missed, branch.weight, 0.0), shot.film
    into.light += weight * film.background
    if not branch.is_refracted:
        return Float(0.0)
    # Alpha has no colour, so the tint is drawn as it would look over white.
    into.light += (weight - smallest_part(weight)) * (1.0 - film.background_alpha)
    return smallest_part(weight) * (1.0 - film.background_alpha)


@kernel
def _shade_branch(shot: Shot, stack: Array[_Branch], top: int, into: Shaded) -> int:
    """Add the light at the top branch's hits, push the branches that leave them, and return the new top."""
    branch, mirrored, refracted, surface = stack[top], stack[top + 1], stack[top + 2], local(Surface)
    hits, lanes, to_eye = branch.rays, branch.lanes, -normalize(branch.rays.direction)
    mirrored.lanes = refracted.lanes = 0
    while lanes:
        number, run = next_run(hits, lanes)
        lanes &= ~run
        instance, mask = shot.world.instances[number], mask_of(run)
        finish = instance.finish
        find_surface(shot.world, instance, hits, run, surface)
        light = surface_light(shot, number, hits, surface, to_eye, run)

        # The first surface's alpha is the caller's to blend. Later rays go on through with what is left.
        weight = branch.weight
        if top == 0:
            into.alpha, into.unlit = (
                where(mask, surface.alpha, into.alpha),
                where(mask, Int(not finish.lit), into.unlit),
            )
        else:
            weight *= surface.alpha
            branch.weight = where(mask, branch.weight - weight, branch.weight)
        into.light += where(mask, weight * light, 0.0)
        if branch.bounces and finish.bounces_light:
            start = local(Departure)
            set_departure(start, shot.tracer.members[number], surface)
            _bounce(finish, hits, surface, start, light, where(mask, weight, 0.0), mirrored, refracted)

    if top:
        branch.lanes &= bits(largest_part(branch.weight) > FAINT)
        pass_through(branch.search, hits, branch.lanes, Float(FAR))
    _begin(mirrored, branch, False)
    _begin(refracted, branch, True)
    return top + 2 if refracted.lanes else top + 1 if mirrored.lanes else top


@inline
def _begin(child: _Branch, parent: _Branch, is_refracted: bool) -> None:
    if child.lanes:
        child.bounces, child.is_refracted = parent.bounces - 1, is_refracted
        begin_search(child.search, EVERY_KIND, Float(0.0), Float(FAR))
        child.search.culls = True


@inline
def _bounce(
    finish: Finish,
    hits: Hits,
    surface: Surface,
    start: Departure,
    light: Vec3,
    weight: Vec3,
    mirrored: _Branch,
    refracted: _Branch,
) -> None:
    arriving = normalize(hits.direction)
    # A smooth normal can lean away from the ray, or send its reflection into the face.
    is_sound = dot(reflect(arriving, surface.normal), start.face_normal) > 0.0
    normal = where(is_sound & (dot(arriving, surface.normal) < 0.0), surface.normal, start.face_normal)
    mirror = minimum(light, 1.0) if finish.mirrors_surface else finish.mirror

    if finish.transmission > 0.0:
        ratio = where(surface.is_front != 0, Float(1.0 / finish.ior), finish.ior)
        bent, reflectance = refract(arriving, normal, ratio)
        glass = (1.0 - minimum(mirror, 1.0)) * finish.transmission  # it gets only the light that the mirror leaves
        mirror += glass * reflectance
        share = weight * surface.albedo * glass * (1.0 - reflectance)
        _send(refracted, hits, start, _Heading(bent, hits.across, hits.down, 0.0), share)
    across, down = reflect(hits.across, normal), reflect(hits.down, normal)
    _send(mirrored, hits, start, _Heading(reflect(arriving, normal), across, down, surface.curvature), weight * mirror)


@inline
def _send(to: _Branch, hits: Hits, start: Departure, heading: _Heading, weight: Vec3) -> None:
    """Add rays to a branch. Their footprints go on from their size here, and a curved mirror spreads them."""
    direction, across, down, curvature = heading
    rays, mask, speed = to.rays, largest_part(weight) > FAINT, maximum(length(hits.direction), TINY)
    width = hits.width + hits.growth * length(start.position - hits.origin) / speed
    to.weight, to.lanes = where(mask, weight, to.weight), to.lanes | bits(mask)
    rays.origin = where(mask, start_toward(start, direction), rays.origin)
    rays.direction = where(mask, direction, rays.direction)
    rays.across, rays.down = where(mask, across, rays.across), where(mask, down, rays.down)
    rays.width = where(mask, width, rays.width)
    rays.growth = where(mask, hits.growth / speed + 2.0 * curvature * width, rays.growth)
