"""The light that reaches a surface from one lamp, and what the surface makes of it."""

from typing import NamedTuple

from veduta.packing.lights import Lamp
from veduta.packing.materials import Finish
from veduta.packing.world import World
from veduta.shading.display import brightness
from veduta.shading.hits import Surface
from veduta.shading.skies import sky_light
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, maximum, minimum, where
from veduta.simd.memory import Array, part_of
from veduta.simd.records import Record
from veduta.simd.series import power
from veduta.simd.vectors import TINY, clamp, dot, length, normalize, reflect

_NEAREST = TINY**0.5  # the square of less is lost, and a direction divided by it would be long
_MOST_FALLOFF = 1e18  # for a surface that touches its lamp


class Incoming(Record):
    """One light as a shader sees it, after falloff and shadows."""

    direction: Vec3  # toward it
    color: Vec3
    specular: Vec3


class Illumination(Record):
    to_eye: Vec3
    ambient: Vec3
    lights: Array[Incoming]


class Beam(NamedTuple):
    to_light: Vec3  # of length 1
    strength: Float  # what falloff and a spot's cone leave of the lamp's colours
    radius: Float  # of the lamp's disc, at a distance of 1


@inline
def first_lights(room: Array[Incoming], count: int) -> Array[Incoming]:
    """Room for `count` lights. If there are none, a shader that asks for `lights[0]` finds a dark one."""
    if count == 0:
        room[0].direction = room[0].color = room[0].specular = Vec3(0.0)
    return part_of(room, 0, count)


@inline
def beam_at(world: World, lamp: Lamp, position: Vec3) -> Beam:
    if not lamp.is_local:
        return Beam(-lamp.direction, Float(1.0), Float(lamp.size))
    offset = Vec3(lamp.position - world.pivot) - position
    distance = length(offset)
    inverse = 1.0 / maximum(distance, _NEAREST)
    to_light = offset * inverse
    cone = clamp(lamp.cone_offset - dot(lamp.direction, to_light) * lamp.cone_scale, 0.0, 1.0)
    nearness = inverse * (1.0 / world.unit) if lamp.falloff else Float(1.0)
    reach = minimum(distance * lamp.per_range, 1.0)
    ending = 1.0 - reach * reach * reach * reach  # as in glTF
    return Beam(to_light, cone * cone * ending * minimum(nearness * nearness, _MOST_FALLOFF), lamp.size * inverse)


@inline
def lamp_on_white(lamp: Lamp, beam: Beam, normal: Vec3) -> Vec3:
    """What a white matte surface returns of a lamp (Lambert's cosine law)."""
    return lamp.diffuse * (maximum(dot(normal, beam.to_light), 0.0) * beam.strength)


@inline
def light_on_white(world: World, position: Vec3, normal: Vec3) -> Float:
    """The brightness of that for all the lamps and the ambient light, were nothing in the way."""
    light = world.ambient
    for lamp in world.lamps:
        light += lamp_on_white(lamp, beam_at(world, lamp, position), normal)
    return brightness(light)


@inline
def reflected(finish: Finish, surface: Surface, to_eye: Vec3, lamp: Lamp, beam: Beam, matte: float) -> Vec3:
    """Lambert's cosine law, for the `matte` share that is not glass, and a highlight (Blinn 1977; Phong 1975)."""
    cosine = dot(surface.bent_normal, beam.to_light)
    light = surface.albedo * lamp.diffuse * (maximum(cosine, 0.0) * matte)
    if finish.glossy:
        is_blinn, shininess = Int(finish.blinn) != 0, Float(finish.shininess)
        light += (
            finish.specular * lamp.specular * highlight(surface.bent_normal, to_eye, beam.to_light, is_blinn, shininess)
        )
    return light * beam.strength


@inline
def highlight(normal: Vec3, to_eye: Vec3, to_light: Vec3, is_blinn: Mask, shininess: Float) -> Float:
    aim = dot(normal, normalize(to_light + to_eye))
    if bits(~is_blinn):
        aim = where(is_blinn, aim, -dot(reflect(to_light, normal), to_eye))
    return where(dot(normal, to_light) > 0.0, power(minimum(aim, 1.0), shininess), 0.0)


@inline
def ambient_reflected(world: World, finish: Finish, surface: Surface) -> Vec3:
    return world.ambient * (finish.ambient if finish.has_own_ambient else surface.albedo)


@inline
def surroundings(world: World, direction: Vec3, roughness: Float) -> Vec3:
    """The ambient and environment light from one side. The studio's panorama has its ambient light in it."""
    if not world.sky:
        return world.ambient
    light = sky_light(world.sky, direction, roughness)
    return light if world.sky.is_studio else light + world.ambient
