"""Lights a `PBR` surface: by each lamp, and by its surroundings as if nothing stood in their way (Karis 2013)."""

from veduta.engines.direct import lit_share, open_share, sky_share
from veduta.engines.shots import Shot
from veduta.packing.materials import ROUGHEST_MIRROR, Finish
from veduta.shading.hits import Surface
from veduta.shading.lobes import Lobes, find_lobes, gloss_reflected, matte_reflected
from veduta.shading.reflection import beam_at, surroundings
from veduta.shading.skies import sky_light
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, maximum, where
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

    # Matte lobes take the light from all round.
    shade = open_share(shot, start, lanes) * surface.occlusion
    if shot.see_sky and shot.shadows:
        shade *= sky_share(shot, start, lanes)
    all_round = world.ambient
    if world.sky and not is_studio:
        all_round += sky_light(world.sky, lobes.normal, Float(1.0))
    light = lobes.matte * all_round * shade
    lit_white = all_round * shade

    for index in range(len(world.lamps)):
        lamp = world.lamps[index]
        beam = beam_at(world, lamp, surface.position)
        share = lit_share(shot, lamp, beam, start, lanes) * beam.strength if shot.shadows else Vec3(beam.strength)
        if is_studio:
            arriving = lamp.diffuse * share * maximum(dot(lobes.normal, beam.to_light), 0.0)
            light += lobes.matte * arriving
            lit_white += arriving
        else:
            gloss = gloss_reflected(lobes, beam.to_light, 0.5 * beam.radius)
            light += (matte_reflected(lobes, beam.to_light) * lamp.diffuse + gloss * lamp.specular) * share

    # Glossy lobes take it from one side, but for what bounces among their facets.
    lobes.beyond = surroundings(world, reflect(-lobes.to_eye, lobes.normal), lobes.roughness)
    traced = _traced_share(shot, finish, surface, lobes)
    lobes.traced = lobes.mirrored * traced * surface.occlusion
    light += lobes.mirrored * (1.0 - traced) * lobes.beyond * shade + lobes.scattered * lit_white
    if lobes.is_coated:
        from_side = surroundings(world, reflect(-lobes.to_eye, lobes.coat_normal), lobes.coat_roughness)
        light += lobes.coat_mirrored * from_side * shade + lobes.sheen_scattered * lit_white
        surface.emission *= 1.0 - lobes.coat_mirrored
    surface.emission += light


@inline
def _traced_share(shot: Shot, finish: Finish, surface: Surface, lobes: Lobes) -> Float:
    """One ray can stand only for a sharp reflection. Inside solid glass, there is nothing else to reflect."""
    share = Float(0.0)
    if shot.mirrors and finish.bounces_light:
        share = clamp(1.5 - lobes.roughness * (1.5 / ROUGHEST_MIRROR), 0.0, 1.0)
    return where(surface.is_front == 0, 1.0, share) if shot.bounces and finish.is_solid else share
