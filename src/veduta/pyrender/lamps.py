"""A scene's lights as Veduta's, and which of them reach each mesh."""

from math import degrees, pi
from typing import NamedTuple

import numpy as np

import veduta as vd
from veduta.color import Color
from veduta.pyrender.constants import MAX_N_LIGHTS, RenderFlags
from veduta.pyrender.fields import Floats
from veduta.pyrender.finishes import NOT_LIT, SHADOWED, UNSHADOWED, Triple
from veduta.pyrender.light import Light, PointLight, SpotLight


class Lamp(NamedTuple):
    """A light in its place, as plain values."""

    shadow_flag: int  # which also tells its kind
    color: Triple
    intensity: float
    position: Triple
    direction: Triple
    cone: tuple[float, float] = (0.0, 0.0)

    @staticmethod
    def of(light: Light, pose: Floats) -> "Lamp":
        place = tuple(pose[:3, 3].tolist()), tuple((-pose[:3, 2]).tolist())
        common = tuple(light.color.tolist()), light.intensity, *place
        if isinstance(light, SpotLight):
            return Lamp(RenderFlags.SHADOWS_SPOT, *common, (light.innerConeAngle, light.outerConeAngle))
        kind = RenderFlags.SHADOWS_POINT if isinstance(light, PointLight) else RenderFlags.SHADOWS_DIRECTIONAL
        return Lamp(kind, *common)

    def light(self) -> vd.DirectionalLight | vd.PointLight | vd.SpotLight:
        """A light for a node at `position`."""
        color, intensity = Color(*self.color), self.intensity / pi
        if self.shadow_flag == RenderFlags.SHADOWS_POINT:
            return vd.PointLight(color=color, intensity=intensity)
        if self.shadow_flag == RenderFlags.SHADOWS_DIRECTIONAL:
            return vd.DirectionalLight(self.direction, color=color, intensity=intensity)
        inner, outer = map(degrees, self.cone)
        return vd.SpotLight(self.direction, inner_angle=inner, outer_angle=outer, color=color, intensity=intensity)


def casts_shadows(lamps: list[Lamp], flags: int) -> bool:
    return any(flags & lamp.shadow_flag for lamp in lamps)


def light_choice(lamps: list[Lamp], origin: Floats, flags: int) -> tuple[Triple, ...] | None:
    """How each lamp reaches a mesh at `origin`, or None if they all do, and alike.

    Of each kind without shadows only the nearest few count. Programs add more than that and are tuned to the result.
    """
    choice: list[Triple] = [SHADOWED if flags & lamp.shadow_flag else UNSHADOWED for lamp in lamps]
    if len(lamps) > MAX_N_LIGHTS:
        distances = np.linalg.norm(np.array([lamp.position for lamp in lamps]) - origin, axis=1)
        counts = dict.fromkeys([lamp.shadow_flag for lamp in lamps], 0)
        for index in np.argsort(distances, kind="stable").tolist():
            kind = lamps[index].shadow_flag
            counts[kind] += 1
            if counts[kind] > MAX_N_LIGHTS and not flags & kind:
                choice[index] = NOT_LIT
    return tuple(choice) if len(set(choice)) > 1 else None
