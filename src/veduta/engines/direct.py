"""Shading by the lights alone, as the rasterizer does it."""

from veduta.engines.shots import Shaded, Shot
from veduta.packing.materials import Finish
from veduta.shading.hits import Hits, next_run
from veduta.shading.reflection import ambient_reflected, beam_at, reflected
from veduta.shading.surfaces import Surface, find_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, mask_of, where
from veduta.simd.memory import local
from veduta.simd.vectors import mix, normalize


@kernel
def shade_directly(shot: Shot, hits: Hits, lanes: int, into: Shaded) -> None:
    """Fill those `lanes` of `into`, and set the rest to zero."""
    world, surface, to_eye = shot.world, local(Surface), -normalize(hits.direction)
    into.light, into.alpha, into.unlit = Vec3(0.0), Float(0.0), Int(0)
    while lanes:
        number, run = next_run(hits, lanes)
        instance, mask = world.instances[number], mask_of(run)
        find_surface(world, instance, hits, run, surface)
        into.light = where(mask, surface_light(shot, instance.finish, surface, to_eye), into.light)
        into.alpha = where(mask, surface.alpha, into.alpha)
        into.unlit = where(mask, Int(not instance.finish.lit), into.unlit)
        lanes &= ~run


@inline
def surface_light(shot: Shot, finish: Finish, surface: Surface, to_eye: Vec3) -> Vec3:
    """What a surface emits, and reflects of the ambient light and of each lamp."""
    world, light = shot.world, surface.albedo
    if finish.lit:
        light = surface.emission + ambient_reflected(world, finish, surface)
        for number in range(len(world.lamps)):
            lamp = world.lamps[number]
            light += reflected(finish, surface, to_eye, lamp, beam_at(world, lamp, surface.position))
    return mix(light, finish.ink, surface.ink) if finish.ink_width > 0.0 else light
