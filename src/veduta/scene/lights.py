"""Lights. Each sits at its node's origin and turns with it. Every argument is also a field.

Intensity 1, head-on, returns a matte surface's own colour.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_direction, as_flag, as_non_negative, as_number, as_positive, read_only
from veduta.color import BLACK, WHITE, as_color
from veduta.errors import SceneError
from veduta.scene.tracking import Field, Tracked, optional

if TYPE_CHECKING:
    from veduta.scene.graph import Scene

STUDIO_AMBIENT = 0.16
"""The ambient light that goes with `studio_lights`."""


def _as_direction(value: Any, name: str) -> NDArray[np.float64]:
    return read_only(np.array(as_direction(value, name)))


def _as_angle(value: Any, name: str) -> float:
    return as_number(value, name, 0, 180)


class Light(Tracked):
    """What all lights share. `ambient` reaches every surface; `specular` colours highlights (None: `color`)."""

    _MARK = "lighting"

    color = Field(as_color)
    intensity = Field(as_non_negative)
    ambient = Field(as_color)
    specular = Field(optional(as_color))

    def __init__(self, *, color: Any = WHITE, intensity: float = 1.0, ambient: Any = BLACK, specular: Any = None):
        self.color = color
        self.intensity = intensity
        self.ambient = ambient
        self.specular = specular

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of intensity {self.intensity:g}>"


class DirectionalLight(Light):
    """Light from far away that travels along `direction`. `angle` is the source's angular diameter, in degrees."""

    direction = Field(_as_direction)
    angle = Field(_as_angle)

    def __init__(self, direction: ArrayLike = (0, 0, -1), *, angle: float = 0.0, **common: Any) -> None:
        super().__init__(**common)
        self.direction = direction
        self.angle = angle


class LocalLight(Light):
    """Light from a point, or from a ball of some `radius`. With `falloff` it weakens as 1 / distance².

    With a `range`, it also fades to nothing at that distance.
    """

    radius = Field(as_non_negative)
    falloff = Field(as_flag)
    range = Field(optional(as_positive))

    def __init__(self, *, radius: float = 0.0, falloff: bool = True, range: float | None = None, **common: Any) -> None:
        super().__init__(**common)
        self.radius = radius
        self.falloff = falloff
        self.range = range


class PointLight(LocalLight):
    """Shines all round from its node, as a ball of some `radius`. With `falloff` it weakens as 1 / distance².

    It also takes `color`, `intensity`, `ambient`, `specular`, and a `range` at which it has faded to nothing.
    """


class SpotLight(LocalLight):
    """A point light that shines along `direction`: fully up to `inner_angle` off that axis, fading to `outer_angle`."""

    direction = Field(_as_direction)
    inner_angle = Field(_as_angle)
    outer_angle = Field(_as_angle)

    def __init__(
        self, direction: ArrayLike = (0, 0, -1), *, inner_angle: float = 0.0, outer_angle: float = 45.0, **common: Any
    ) -> None:
        super().__init__(**common)
        self.direction = direction
        self.outer_angle = outer_angle
        self.inner_angle = inner_angle

    def _store(self, name: str, value: Any, *, structure: bool = False) -> None:
        fields = {"inner_angle": 0.0, "outer_angle": 180.0, **vars(self), name: value}
        if fields["inner_angle"] > fields["outer_angle"]:
            raise SceneError(
                "inner_angle ({inner_angle:g}) must not exceed outer_angle ({outer_angle:g})".format(**fields)
            )
        super()._store(name, value, structure=structure)


def studio_lights() -> Scene:
    """A key, a fill and a rim light, for a camera that looks along -Z with +Y up.

    A scene without any light is lit by these, turned to follow the camera, and by `STUDIO_AMBIENT`.
    """
    from veduta.scene.graph import Scene  # the graph holds lights, so it imports this module

    rig = Scene()
    rig.add(DirectionalLight((0.48, -0.75, -0.58), angle=14, intensity=0.8), name="key")
    rig.add(DirectionalLight((-0.6, 0.25, -0.75), angle=40, intensity=0.17), name="fill")
    rig.add(DirectionalLight((-0.25, -0.7, 0.7), angle=40, intensity=0.3), name="rim")
    return rig
