"""Every kind of light as one record."""

from functools import cache
from math import cos, radians, tan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.color import WHITE, Color
from veduta.packing.colors import Amounts, amounts
from veduta.packing.skies import Sky, pack_sky, studio_sky
from veduta.scene.environments import Environment
from veduta.scene.flattening import FlatScene
from veduta.scene.graph import Scene
from veduta.scene.lights import STUDIO_AMBIENT, DirectionalLight, LocalLight, SpotLight, studio_lights
from veduta.simd.lanes import Double4
from veduta.simd.memory import Uniform3
from veduta.simd.records import Record

MOST_SHADER_LIGHTS = 256  # a shader's lights are on the stack
_WIDEST = 1e15  # its square still fits a float32


class Lamp(Record):
    """A light for kernels."""

    position: Double4
    direction: Uniform3  # the way the light travels, or a spot's axis
    diffuse: Uniform3
    specular: Uniform3
    size: float  # its radius; for a directional light, at a distance of 1
    is_local: bool
    falloff: bool
    # A local light is dimmed by the square of clamp(cosine off its axis * cone_scale + cone_offset), as in glTF.
    cone_scale: float
    cone_offset: float
    per_range: float  # 1 over the distance at which it ends, or 0


class Lighting(NamedTuple):
    lamps: NDArray[Any]
    ambient: Amounts
    follows_camera: bool = False
    has_local_lamps: bool = False
    environment: Environment | None = None
    up: str = "+y"
    linear_light: bool = True

    @property
    def shows_environment(self) -> bool:
        return self.environment is not None and self.environment.background

    def lamps_for(self, view_from_world: NDArray[np.float64]) -> NDArray[Any]:
        """The lamps in world space."""
        if not self.follows_camera:
            return self.lamps
        lamps = self.lamps.view(np.uint8).copy().view(self.lamps.dtype)  # much quicker than copying field by field
        lamps["direction"] = _unit(lamps["direction"] @ view_from_world[:3, :3])
        return lamps

    def sky_for(self, view_from_world: NDArray[np.float64], has_pbr: bool, with_odds: bool) -> Sky | None:
        """The environment, if the frame needs one."""
        if self.environment is not None:
            return pack_sky(self.environment, self.up, with_odds, self.linear_light)
        return studio_sky(view_from_world, with_odds) if self.follows_camera and has_pbr else None


def pack_lights(scene: Scene, flat: FlatScene, scale: float) -> Lighting:
    """A scene's lights at the working `scale`; or the studio's, if it says nothing about light."""
    if not flat.layout.lights and scene.ambient is None and scene.environment is None:
        return _studio(scene.linear_light)
    linear, ambient = scene.linear_light, scene.ambient or 0.0
    parts = [amounts(ambient, linear) if isinstance(ambient, Color) else amounts(WHITE, linear, ambient)]
    parts += [amounts(light.ambient, linear) for light in flat.layout.lights]
    red, green, blue = map(sum, zip(*parts, strict=True))
    lamps = _pack_lamps(flat, scale, linear)
    has_local_lamps = bool(lamps["is_local"].any())
    return Lighting(lamps, (red, green, blue), False, has_local_lamps, scene.environment, scene.up, linear)


@cache
def _studio(linear_light: bool) -> Lighting:
    lamps = _pack_lamps(studio_lights().flatten(), 1.0, linear_light)
    return Lighting(lamps, amounts(WHITE, linear_light, STUDIO_AMBIENT), follows_camera=True)


def _pack_lamps(flat: FlatScene, scale: float, linear_light: bool) -> NDArray[Any]:
    lamps = Lamp.table(len(flat.layout.lights))
    for lamp, light, world_from_light in zip(lamps, flat.layout.lights, flat.world_from_light, strict=True):
        lamp["diffuse"] = amounts(light.color, linear_light, light.intensity)
        lamp["specular"] = amounts(light.specular or light.color, linear_light, light.intensity)
        if isinstance(light, DirectionalLight | SpotLight):
            lamp["direction"] = _unit(world_from_light[:3, :3] @ light.direction)
        if isinstance(light, DirectionalLight):
            lamp["size"] = min(tan(radians(light.angle / 2)), _WIDEST)
        if isinstance(light, LocalLight):
            lamp["size"] = min(light.radius * scale, _WIDEST)
            lamp["per_range"] = min(1 / light.range / scale, _WIDEST) if light.range else 0
            lamp["position"][:3] = world_from_light[:3, 3] * scale
            lamp["is_local"], lamp["falloff"], lamp["cone_offset"] = True, light.falloff, 1.0
        if isinstance(light, SpotLight):
            inner, outer = cos(radians(light.inner_angle)), cos(radians(light.outer_angle))
            steepness = 1 / max(inner - outer, 1e-5)
            lamp["cone_scale"], lamp["cone_offset"] = steepness, -outer * steepness
    return lamps


def _unit(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vectors / np.maximum(np.hypot.reduce(vectors, axis=-1, keepdims=True), 1e-300))
