"""Rays that go on through cut-outs, blended surfaces and glass."""

import numpy as np
from numpy.typing import NDArray

from veduta.packing.caching import Derived
from veduta.packing.world import Instance, PackedScene, World
from veduta.shading.hits import Hits, Surface, next_run, set_no_footprint
from veduta.shading.refraction import transmittance
from veduta.shading.sampling import BELOW_ONE
from veduta.shading.surfaces import SOLID_ALPHA, apply_alpha_mode, find_unlit_surface, paint_surface, start_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, Float, Float4, Mask, Vec3, bits, mask_of, sqrt, where
from veduta.simd.memory import Array, lane, local
from veduta.simd.vectors import clamp, largest_part
from veduta.tracing.scene_trees import EVEN, OPAQUE, SEE_THROUGH, VARIED, Tracer
from veduta.tracing.searches import FAINT, Search, begin_search, dimming, pass_through
from veduta.tracing.walking import trace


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
                lanes |= run & bits(_goes_by(search, surface.alpha, mask_of(run)))
        pass_through(search, hits, lanes, end)


@inline
def _goes_by(search: Search, alpha: Float, lanes: Mask) -> Mask:
    """What a surface leaves of a ray's luck is stretched to serve again, so well-spread numbers stay well spread."""
    if not search.by_chance:
        return alpha < SOLID_ALPHA
    luck = search.luck
    search.luck = where(lanes, clamp((luck - alpha) / (1.0 - alpha), 0.0, BELOW_ONE), luck)
    return luck >= alpha


@inline
def light_through(world: World, tracer: Tracer, rays: Hits, end: Float, lanes: int, passing: int = ALL_LANES) -> Vec3:
    """The share of light that gets along shadow rays. In the lanes of `passing`, glass only tints it."""
    search = local(Search)
    begin_search(search, OPAQUE | EVEN, Float(0.0), end)
    search.any_hit, search.veils = True, world.veils
    search.light, search.glass_share = Vec3(1.0), Float(mask_of(passing))
    lanes &= ~trace(world, tracer, rays, search, lanes)
    if lanes and tracer.kinds & VARIED:
        begin_search(search, VARIED, Float(0.0), end)
        _pass_varied(world, tracer, rays, search, lanes)
    return where(mask_of(lanes), search.light, 0.0)


@kernel
def _pass_varied(world: World, tracer: Tracer, rays: Hits, search: Search, lanes: int) -> None:
    """Dim `search.light` by one surface after another, looking at each where it is met."""
    end, surface = search.distance, local(Surface)
    set_no_footprint(rays)
    while lanes:
        lanes = left = trace(world, tracer, rays, search, lanes)
        while left:
            number, run = next_run(rays, left)
            left &= ~run
            find_unlit_surface(world, world.instances[number], rays, run, surface)
            tint = _through_glass(world.instances[number], rays, run, surface)
            search.light *= where(mask_of(run), dimming(tint, surface.alpha, search.glass_share), 1.0)
        lanes &= bits(largest_part(search.light) > FAINT)
        pass_through(search, rays, lanes, end)


_veils = Derived[NDArray[np.float32]]()


def veil_table(scene: PackedScene) -> NDArray[np.float32] | None:
    """`World.veils`: the tint and the alpha of each instance that is `EVEN`, or None if none is."""
    contents = scene.contents
    is_even = (contents.see_through | contents.traits["transmission"]) & ~contents.is_varied
    if not is_even.any():
        return None

    def measure() -> NDArray[np.float32]:
        veils = np.tile(np.array([0, 0, 0, 1], np.float32), (len(scene.instances), 1))
        _measure_veils.run(scene.world(np.zeros(3)), np.flatnonzero(is_even), veils)
        return veils

    return _veils.get(scene, None, measure)


@kernel
def _measure_veils(world: World, numbers: Array[int], veils: Array[Float4]) -> None:
    hits, surface = local(Hits), local(Surface)
    for index in range(len(numbers)):
        instance = world.instances[numbers[index]]
        start_surface(instance.finish, surface)
        apply_alpha_mode(instance, surface)
        tint = lane(_through_glass(instance, hits, ALL_LANES, surface), 0)
        veils[numbers[index]] = Float4(tint.x, tint.y, tint.z, lane(surface.alpha, 0))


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
