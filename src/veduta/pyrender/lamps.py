"""A scene's lights as Veduta's, and which of them reach each mesh."""

from math import degrees, pi
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import veduta as vd
from veduta.color import Color
from veduta.pyrender.constants import MAX_N_LIGHTS, RenderFlags
from veduta.pyrender.fields import Floats
from veduta.pyrender.finishes import NOT_LIT, SHADOWED, UNSHADOWED, Triple
from veduta.pyrender.light import Light, PointLight, SpotLight

_AHEAD = (0, 0, -1)


class Lamp(NamedTuple):
    """A light, as plain values."""

    shadow_flag: int  # which also tells its kind
    color: Triple
    intensity: float
    cone: tuple[float, float] = (0.0, 0.0)

    @staticmethod
    def of(light: Light) -> "Lamp":
        common = tuple(light.color.tolist()), light.intensity
        if isinstance(light, SpotLight):
            return Lamp(RenderFlags.SHADOWS_SPOT, *common, (light.innerConeAngle, light.outerConeAngle))
        kind = RenderFlags.SHADOWS_POINT if isinstance(light, PointLight) else RenderFlags.SHADOWS_DIRECTIONAL
        return Lamp(kind, *common)

    def light(self) -> vd.DirectionalLight | vd.PointLight | vd.SpotLight:
        color, intensity = Color(*self.color), self.intensity / pi
        if self.shadow_flag == RenderFlags.SHADOWS_POINT:
            return vd.PointLight(color=color, intensity=intensity)
        if self.shadow_flag == RenderFlags.SHADOWS_DIRECTIONAL:
            return vd.DirectionalLight(_AHEAD, color=color, intensity=intensity)
        inner, outer = map(degrees, self.cone)
        return vd.SpotLight(_AHEAD, inner_angle=inner, outer_angle=outer, color=color, intensity=intensity)


def casts_shadows(lamps: list[Lamp], flags: int) -> bool:
    return any(flags & lamp.shadow_flag for lamp in lamps)


def light_choices(lamps: list[Lamp], places: Floats, origins: Floats, flags: int) -> NDArray[np.uint8]:
    """For a mesh at each of `origins`, a row that says how each lamp reaches it; empty rows if they all do, and alike.

    Of each kind without shadows only the nearest few count. Programs add more than that and are tuned to the result.
    """
    kinds = [lamp.shadow_flag for lamp in lamps]
    reach = [SHADOWED if flags & kind else UNSHADOWED for kind in kinds]
    crowded = [kind for kind in set(kinds) if kinds.count(kind) > MAX_N_LIGHTS and not flags & kind]
    if len(set(reach)) < 2 and not crowded:
        return np.zeros((len(origins), 0), np.uint8)
    choices = np.tile(np.array(reach, np.uint8), (len(origins), 1))
    for kind in crowded:
        columns = np.flatnonzero(np.equal(kinds, kind))
        distances = np.linalg.norm(places[columns] - origins[:, None], axis=2)
        too_far = columns[distances.argsort(axis=1, kind="stable")[:, MAX_N_LIGHTS:]]
        np.put_along_axis(choices, too_far, NOT_LIT, axis=1)
    return choices
