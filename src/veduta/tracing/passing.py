"""Rays that go on through cut-outs, blended surfaces and glass."""

from veduta.packing.world import Instance, World
from veduta.shading.hits import Hits, Surface, next_run, set_no_footprint
from veduta.shading.refraction import transmittance
from veduta.shading.sampling import jitter_at, scramble
from veduta.shading.surfaces import SOLID_ALPHA, find_unlit_surface, paint_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, Float, Vec3, bits, mask_of, sqrt, where
from veduta.simd.memory import Array, local
from veduta.simd.vectors import largest_part, mix
from veduta.tracing.scene_trees import GLASS, OPAQUE, SEE_THROUGH, Tracer
from veduta.tracing.searches import Search, begin_search, pass_through
from veduta.tracing.walking import trace

FAINT = 1 / 1024  # a ray that carries less than this is dropped


@kernel
def trace_solid(world: World, tracer: Tracer, hits: Hits, search: Search, lanes: int) -> None:
    """As `trace`, but on past surfaces that are mostly transparent where they are met, or else `by_chance`."""
    end, surface = search.distance, local(Surface)
    set_no_footprint(hits)
    while lanes:
        left, lanes = trace(world, tracer, hits, search, lanes), 0
        while left and tracer.kinds & SEE_THROUGH:
            number, run = next_run(hits, left)
            left &= ~run
            if world.instances[number].see_through:
                find_unlit_surface(world, world.instances[number], hits, run, surface)
                least = Float(SOLID_ALPHA)
                if search.by_chance:
                    least = jitter_at(surface.position, scramble(search.luck) + hits.face + number).ring + 2.0**-17
                lanes |= run & bits(surface.alpha < least)
        pass_through(search, hits, lanes, end)


@inline
def light_through(world: World, tracer: Tracer, rays: Hits, end: Float, lanes: int, passing: int = ALL_LANES) -> Vec3:
    """The share of light that gets along shadow rays. In the lanes of `passing`, glass only tints it."""
    search, shares = local(Search), local(Vec3, 1)
    begin_search(search, OPAQUE, Float(0.0), end)
    search.any_hit = True
    lanes &= ~trace(world, tracer, rays, search, lanes)
    shares[0] = Vec3(Float(mask_of(lanes)))
    if lanes and tracer.kinds != OPAQUE:
        begin_search(search, GLASS | SEE_THROUGH, Float(0.0), end)
        _filter(world, tracer, rays, search, lanes, passing, shares)
    return shares[0]


@kernel
def _filter(
    world: World, tracer: Tracer, rays: Hits, search: Search, lanes: int, passing: int, shares: Array[Vec3]
) -> None:
    end, surface = search.distance, local(Surface)
    set_no_footprint(rays)
    while lanes:
        lanes = left = trace(world, tracer, rays, search, lanes)
        while left:
            number, run = next_run(rays, left)
            left &= ~run
            find_unlit_surface(world, world.instances[number], rays, run, surface)
            passed = where(mask_of(passing), _through_glass(world.instances[number], rays, run, surface), 0.0)
            shares[0] *= where(mask_of(run), mix(Vec3(1.0), passed, surface.alpha), 1.0)
        lanes &= bits(largest_part(shares[0]) > FAINT)
        pass_through(search, rays, lanes, end)


@inline
def _through_glass(instance: Instance, rays: Hits, lanes: int, surface: Surface) -> Vec3:
    finish = instance.finish
    if not finish.physical or finish.transmission == 0.0:
        return surface.albedo * finish.transmission
    paint_surface(instance, rays, lanes, surface)
    tint = surface.albedo
    if finish.is_solid:  # each of its two sides does half
        tint = sqrt(tint * transmittance(finish.absorption, surface.thickness * instance.stretch))
    return tint * (surface.transmission * (1.0 - surface.metallic))
