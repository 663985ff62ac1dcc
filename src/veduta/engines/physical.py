"""Lights a `PBR` surface: by each lamp, and by its surroundings as if nothing stood in their way (Karis 2013)."""

from veduta.engines.direct import open_share, shadowed, sky_share
from veduta.engines.shots import Shot
from veduta.packing.materials import ROUGHEST_MIRROR, Finish
from veduta.shading.hits import Surface
from veduta.shading.lobes import Lobes, find_lobes, gloss_reflected, matte_reflected
from veduta.shading.reflection import beam_at, surroundings
from veduta.shading.skies import sky_light
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, maximum, where
from veduta.simd.vectors import clamp, dot, reflect
from veduta.tracing.leaving import Departure


@kernel
def light_physically(shot: Shot, finish: Finish, surface: Surface, lobes: Lobes, start: Departure, lanes: int) -> None:
    """Fill `lobes`, and add what they reflect to `surface.emission`."""
    world = shot.world
    if not shot.bounces:  # where no ray goes through glass, it is solid
        surface.transmission = Float(0.0)
    find_lobes(world.albedos, finish, surface, lobes)
    is_studio = bool(world.sky) and world.sky.is_studio

    # Matte lobes take the light from all round, as does what bounces several times among facets or fibres.
    shade = open_share(shot, start, lanes) * surface.occlusion
    if shot.see_sky and shot.shadows:
        shade *= sky_share(shot, start, lanes)
    all_round = world.ambient
    if world.sky and not is_studio:
        all_round += sky_light(world.sky, lobes.normal, Float(1.0))
    broad = lobes.matte + lobes.scattered
    if lobes.is_coated:
        broad += lobes.sheen_scattered
    light = broad * all_round * shade

    for lamp in world.lamps:
        beam = beam_at(world, lamp, surface.position)
        if is_studio:  # its panorama gives the highlights
            from_lamp = broad * lamp.diffuse * maximum(dot(lobes.normal, beam.to_light), 0.0)
        else:
            gloss = gloss_reflected(lobes, beam.to_light, 0.5 * beam.radius)
            from_lamp = matte_reflected(lobes, beam.to_light) * lamp.diffuse + gloss * lamp.specular
        light += shadowed(shot, from_lamp * beam.strength, lamp, beam, start, lanes)

    # Glossy lobes take the rest from one side.
    lobes.beyond = surroundings(world, reflect(-lobes.to_eye, lobes.normal), lobes.roughness)
    traced = _traced_share(shot, finish, surface, lobes)
    lobes.traced = lobes.mirrored * traced * surface.occlusion
    light += lobes.mirrored * (1.0 - traced) * lobes.beyond * shade
    if lobes.is_coated:
        from_side = surroundings(world, reflect(-lobes.to_eye, lobes.coat_normal), lobes.coat_roughness)
        light += lobes.coat_mirrored * from_side * shade
        surface.emission *= 1.0 - lobes.coat_mirrored
    surface.emission += light


@inline
def _traced_share(shot: Shot, finish: Finish, surface: Surface, lobes: Lobes) -> Float:
    """One ray can stand only for a sharp reflection. Inside solid glass, there is nothing else to reflect."""
    share = Float(0.0)
    if shot.mirrors and finish.bounces_light:
        share = clamp(1.5 - lobes.roughness * (1.5 / ROUGHEST_MIRROR), 0.0, 1.0)
    return where(surface.is_front == 0, 1.0, share) if shot.bounces and finish.is_solid else share
