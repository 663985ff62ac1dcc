"""Shading by the lights alone, with shadows if the frame has them."""

from veduta.engines.shots import Shaded, Shot
from veduta.packing.lights import MOST_SHADER_LIGHTS, Lamp
from veduta.packing.materials import Finish
from veduta.packing.world import Instance
from veduta.shading.hits import Hits, Surface, next_run
from veduta.shading.lobes import Lobes
from veduta.shading.reflection import (
    Beam,
    Illumination,
    Incoming,
    ambient_reflected,
    beam_at,
    first_lights,
    light_on_white,
    reflected,
)
from veduta.shading.surfaces import find_surface, paint_surface, run_program
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, bits, mask_of, maximum, minimum, where
from veduta.simd.memory import local
from veduta.simd.vectors import dot, largest_part, mix, normalize
from veduta.tracing.leaving import Departure, set_departure

_NEGLIGIBLE = 2.0**-15  # of white, and of what the lamp gives a white surface


@kernel
def shade_directly(shot: Shot, hits: Hits, lanes: int, into: Shaded) -> None:
    """Fill those `lanes` of `into`, and set the rest to zero."""
    world, surface, lobes, to_eye = shot.world, local(Surface), local(Lobes), -normalize(hits.direction)
    into.light, into.alpha, into.unlit = Vec3(0.0), Float(0.0), Int(0)
    while lanes:
        number, run = next_run(hits, lanes)
        instance, mask = world.instances[number], mask_of(run)
        find_surface(world, instance, hits, run, surface)
        into.light = where(mask, surface_light(shot, number, hits, surface, lobes, to_eye, run), into.light)
        into.alpha = where(mask, surface.alpha, into.alpha)
        into.unlit = where(mask, Int(not instance.finish.lit), into.unlit)
        lanes &= ~run


@inline
def surface_light(
    shot: Shot, number: int, hits: Hits, surface: Surface, lobes: Lobes, to_eye: Vec3, lanes: int
) -> Vec3:
    """What a surface of instance `number` emits, and reflects of its surroundings and of each lamp."""
    instance, start, light = shot.world.instances[number], local(Departure), surface.albedo
    finish = instance.finish
    if shot.tracer and finish.lit:
        set_departure(start, shot.tracer.members[number], surface)
        start.weight = hits.weight if finish.program else hits.weight * surface.alpha  # a shader has yet to set alpha
        if shot.has_soft_lamps:
            start.all_light = light_on_white(shot.world, start.position, start.normal)
    if finish.program:
        _shade_by_program(shot, instance, hits, surface, start, lanes)
        light = surface.emission
    elif finish.lit:
        paint_surface(instance, hits, lanes, surface)
        if shot.tracer:
            lanes &= bits(surface.alpha > 0.0)
        if finish.physical:
            lobes.to_eye = to_eye
            shot.light_physically(shot, finish, surface, lobes, start, lanes)
            light = surface.emission
        else:
            light = surface.emission + _classic_light(shot, finish, surface, to_eye, start, lanes)
    return mix(light, finish.ink, surface.ink) if finish.ink_width > 0.0 else light


@inline
def _classic_light(shot: Shot, finish: Finish, surface: Surface, to_eye: Vec3, start: Departure, lanes: int) -> Vec3:
    world = shot.world
    matte = 1.0 - finish.transmission if shot.bounces else 1.0  # where no ray goes through glass, it is solid
    light = ambient_reflected(world, finish, surface) + surface.albedo * matte_sky(shot, surface, start, lanes)
    light *= open_share(shot, start, lanes) * (surface.occlusion * matte)
    for lamp in world.lamps:
        beam = beam_at(world, lamp, surface.position)
        from_lamp = reflected(finish, surface, to_eye, lamp, beam, matte)
        light += shadowed(shot, from_lamp, lamp, beam, start, lanes)
    return light


@kernel
def _shade_by_program(
    shot: Shot, instance: Instance, hits: Hits, surface: Surface, start: Departure, lanes: int
) -> None:
    world, illumination = shot.world, local(Illumination)
    count = minimum(len(world.lamps), MOST_SHADER_LIGHTS) * instance.finish.reads_lights
    illumination.to_eye, surface.bent_normal = -normalize(hits.direction), surface.normal
    illumination.ambient = (world.ambient + matte_sky(shot, surface, start, lanes)) * open_share(shot, start, lanes)
    illumination.lights = first_lights(local(Incoming, MOST_SHADER_LIGHTS), count)
    for index in range(count):
        lamp, light = world.lamps[index], illumination.lights[index]
        beam = beam_at(world, lamp, surface.position)
        share = lit_share(shot, lamp, beam, start, lanes) * beam.strength if shot.shadows else Vec3(beam.strength)
        light.direction, light.color, light.specular = beam.to_light, lamp.diffuse * share, lamp.specular * share
    run_program(world, instance, hits, lanes, surface, illumination)


@inline
def matte_sky(shot: Shot, surface: Surface, start: Departure, lanes: int) -> Vec3:
    """What a white matte surface returns of the environment, if the scene has one."""
    if not shot.light_by_sky:
        return Vec3(0.0)
    seen = local(Shaded)
    shot.light_by_sky(shot, surface, start, lanes, seen)
    return seen.light


@inline
def sky_share(shot: Shot, start: Departure, lanes: int) -> Vec3:
    """How much of the environment's light arrives."""
    seen = local(Shaded)
    shot.see_sky(shot, start, lanes, seen)
    return seen.light


@inline
def open_share(shot: Shot, start: Departure, lanes: int) -> Vec3:
    """How much of the ambient light arrives."""
    if not shot.see_surroundings:
        return Vec3(1.0)
    seen = local(Shaded)
    shot.see_surroundings(shot, start, lanes, seen)
    return seen.light


@inline
def shadowed(shot: Shot, light: Vec3, lamp: Lamp, beam: Beam, start: Departure, lanes: int) -> Vec3:
    """What shadows leave of the `light` that a surface reflects of a lamp. Next to nothing is not worth a ray."""
    if not shot.shadows:
        return light
    of_white = maximum(1.0 / (largest_part(lamp.diffuse) * beam.strength), shot.film.exposure)
    matters = largest_part(light) * of_white * start.weight > _NEGLIGIBLE
    return light * where(matters, lit_share(shot, lamp, beam, start, lanes & bits(matters)), 1.0)


@inline
def lit_share(shot: Shot, lamp: Lamp, beam: Beam, start: Departure, lanes: int) -> Vec3:
    """How much of a lamp's light arrives. No ray is spent where it would give none anyway."""
    lanes &= bits(dot(start.normal, beam.to_light) * beam.strength > 0.0)
    if not lanes:
        return Vec3(0.0)
    seen = local(Shaded)
    shot.see_lamp(shot, lamp, start, lanes, seen)
    return seen.light
