"""Lights. A directional or spot light shines along its node's -Z."""

from math import pi
from typing import Any

from veduta.arguments import as_non_negative, as_number, as_positive
from veduta.errors import SceneError
from veduta.pyrender.fields import Named, color_of, defaulting
from veduta.scene.tracking import Field, optional


def _as_cone_angle(value: Any, name: str) -> float:
    return as_number(value, f"{name} (in radians)", 0, pi / 2 + 1e-6)


class Light(Named):
    """`color` is linear. Head-on, an `intensity` of pi returns about a matte surface's colour."""

    color = Field(color_of(3, 1.0))
    intensity = Field(defaulting(as_non_negative, 1.0))

    def __init__(self, color: Any = None, intensity: float | None = None, name: str | None = None) -> None:
        self.color, self.intensity, self.name = color, intensity, name


class DirectionalLight(Light):
    """Light from far away."""


class PointLight(Light):
    """Falls as 1 / distance². As in pyrender, `range` changes nothing."""

    range = Field(optional(as_positive))

    def __init__(
        self, color: Any = None, intensity: float | None = None, range: float | None = None, name: str | None = None
    ) -> None:
        super().__init__(color, intensity, name)
        self.range = range


class SpotLight(Light):
    """Like a point light, but fading out between two angles from its axis."""

    range = Field(optional(as_positive))
    innerConeAngle = Field(_as_cone_angle)
    outerConeAngle = Field(_as_cone_angle)

    def __init__(
        self,
        color: Any = None,
        intensity: float | None = None,
        range: float | None = None,
        innerConeAngle: float = 0.0,
        outerConeAngle: float = pi / 4,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range, self.innerConeAngle, self.outerConeAngle = range, innerConeAngle, outerConeAngle
        if self.innerConeAngle > self.outerConeAngle:
            raise SceneError(f"innerConeAngle ({innerConeAngle:g}) must not exceed outerConeAngle ({outerConeAngle:g})")
