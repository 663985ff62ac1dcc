"""Recursive ray tracing (Whitted 1980): a surface's own light, plus what its mirror and its glass show.

The recursion is a stack of branches. Each is sixteen rays, with the share of their light that reaches the eye.
"""

from veduta.engines.bouncing import Bounce, Branch, bounce_off
from veduta.engines.direct import surface_light
from veduta.engines.settings import MAX_BOUNCES
from veduta.engines.shots import Shaded, Shot
from veduta.packing.materials import Finish
from veduta.shading.hits import Hits, Surface, next_run
from veduta.shading.lobes import Lobes
from veduta.shading.refraction import transmittance
from veduta.shading.surfaces import find_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, mask_of, maximum, minimum, sqrt, where
from veduta.simd.memory import Array, local
from veduta.simd.vectors import clamp, largest_part, length, normalize, smallest_part
from veduta.tracing.leaving import Departure, set_departure
from veduta.tracing.scene_trees import EVERY_KIND
from veduta.tracing.searches import FAINT, FAR, Search, begin_search, pass_through
from veduta.tracing.walking import trace

_STACK = 2 * MAX_BOUNCES + 5  # a reflection and a refraction may wait at each depth
_FREE_TRACES = 128  # a whole tree, six bounces deep


@kernel
def shade_recursively(shot: Shot, hits: Hits, lanes: int, into: Shaded) -> None:
    """Fill those `lanes` of `into`, and set the rest to zero."""
    stack, rays, searches, bounce = local(Branch, _STACK), local(Hits, _STACK), local(Search, _STACK), local(Bounce)
    for index in range(2 * shot.bounces + 5):
        stack[index].rays, stack[index].search = rays[index], searches[index]
    bounce.surface, bounce.lobes, bounce.start = local(Surface), local(Lobes), local(Departure)
    stack[0].weight, stack[0].rays, stack[0].lanes, stack[0].bounces = Vec3(1.0), hits, lanes, shot.bounces
    into.light, into.alpha, into.unlit = Vec3(0.0), Float(0.0), Int(0)
    clear = Float(0.0)  # how much of a transparent background shows through glass

    bounce.view = normalize(hits.direction)
    bounce.attempts = shot.soft_rays // shot.samples if _meets_frosted_glass(shot, hits, lanes) else 1
    bounce.pixel_share = hits.weight / bounce.attempts
    for attempt in range(bounce.attempts):
        bounce.attempt = attempt
        top, traces = _shade_branch(shot, stack, 0, bounce, into), 0
        while top:
            branch, found = stack[top], 0
            if not branch.lanes:
                top -= 1
                continue
            if branch.bounces >= 0:
                traces += 1
                found = trace(shot.world, shot.tracer, branch.rays, branch.search, _worth_tracing(branch, traces))
            clear += _escape(shot, branch, mask_of(branch.lanes & ~found), into)
            branch.lanes = found
            top = _shade_branch(shot, stack, top, bounce, into)

    # A bright reflection on clear glass needs some alpha to carry it.
    into.light *= 1.0 / bounce.attempts
    solid = maximum(1.0 - clear / bounce.attempts, clamp(largest_part(into.light), FAINT, 1.0))
    into.light *= 1.0 / solid
    into.alpha *= solid


@inline
def _worth_tracing(branch: Branch, traces: int) -> int:
    """Branches can double at every bounce. Once there have been many, a ray must carry ever more light to go on."""
    if traces <= _FREE_TRACES:
        return branch.lanes
    excess = traces / _FREE_TRACES
    return branch.lanes & bits(largest_part(branch.weight) > FAINT * excess * excess * excess)


@inline
def _meets_frosted_glass(shot: Shot, hits: Hits, lanes: int) -> bool:
    while lanes:
        number, run = next_run(hits, lanes)
        if shot.world.instances[number].finish.is_frosted:
            return True
        lanes &= ~run
    return False


@inline
def _escape(shot: Shot, branch: Branch, missed: Mask, into: Shaded) -> Float:
    """Add what lies beyond. Where that is transparent, return the share of it that glass lets through untinted."""
    if not bits(missed):
        return Float(0.0)
    weight = where(missed, branch.weight * transmittance(branch.absorption, branch.thickness), 0.0)
    clear = where(missed, weight * branch.backdrop * (1.0 - shot.film.background_alpha), 0.0)
    # Alpha has no colour, so the tint is drawn as it would look over white.
    into.light += where(missed, weight * branch.beyond, 0.0) + clear - smallest_part(clear)
    return smallest_part(clear)


@kernel
def _shade_branch(shot: Shot, stack: Array[Branch], top: int, bounce: Bounce, into: Shaded) -> int:
    """Add the light at the top branch's hits, push the branches that leave them, and return the new top."""
    branch, mirrored, refracted, surface = stack[top], stack[top + 1], stack[top + 2], bounce.surface
    hits, lanes, to_eye = branch.rays, branch.lanes, -normalize(branch.rays.direction)
    bounce.hits, bounce.mirrored, bounce.refracted = hits, mirrored, refracted
    mirrored.lanes, mirrored.is_refracted, refracted.lanes, refracted.is_refracted = 0, False, 0, True
    if top:  # on a black mirror, even a faint reflection shows its grain
        hits.weight = bounce.pixel_share * sqrt(largest_part(branch.weight))
    while lanes:
        number, run = next_run(hits, lanes)
        lanes &= ~run
        instance, mask = shot.world.instances[number], mask_of(run)
        finish = instance.finish
        find_surface(shot.world, instance, hits, run, surface)
        bounce.light = surface_light(shot, number, hits, surface, bounce.lobes, to_eye, run)

        # The first surface's alpha is the caller's to blend. Later rays go on through with what is left.
        if top == 0:
            weight, into.alpha = Vec3(1.0), where(mask, surface.alpha, into.alpha)
            into.unlit = where(mask, Int(not finish.lit), into.unlit)
        else:
            _absorb(shot, branch, finish, surface, mask)
            weight = branch.weight * surface.alpha
            branch.weight = where(mask, branch.weight - weight, branch.weight)
        into.light += where(mask, weight * bounce.light, 0.0)

        # After its last bounce, a `PBR` surface still sees what lies beyond; a classic one sees nothing.
        if (
            finish.bounces_light
            and (shot.mirrors or finish.transmission > 0.0)
            and (finish.physical or branch.bounces > 0)
        ):
            bounce.weight = where(mask, weight, 0.0)
            set_departure(bounce.start, shot.tracer.members[number], surface)
            bounce_off(shot, instance, bounce)

    if top:
        branch.lanes &= bits(largest_part(branch.weight) > FAINT)
        pass_through(branch.search, hits, branch.lanes, Float(FAR))
    _begin(mirrored, branch)
    _begin(refracted, branch)
    return top + 2 if refracted.lanes else top + 1 if mirrored.lanes else top


@inline
def _absorb(shot: Shot, branch: Branch, finish: Finish, surface: Surface, mask: Mask) -> None:
    is_leaving = (surface.is_front == 0) & finish.is_solid
    absorption = where(is_leaving, finish.absorption, branch.absorption)  # it may have met other things within
    if bits(mask & (largest_part(absorption) > 0.0)):
        distance = length(surface.position - branch.rays.origin) * shot.world.unit
        distance = where(is_leaving, distance, minimum(distance, branch.thickness))
        branch.weight *= where(mask, transmittance(absorption, distance), 1.0)
        branch.absorption = where(mask, 0.0, branch.absorption)


@inline
def _begin(child: Branch, parent: Branch) -> None:
    if child.lanes:
        child.bounces = parent.bounces - 1
        begin_search(child.search, EVERY_KIND, Float(0.0), Float(FAR))
        child.search.culls = True
