"""How surfaces look. Every argument is also a field that can be assigned later."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from veduta.arguments import as_fraction, as_non_negative, as_number, as_positive, as_text
from veduta.color import BLACK, WHITE, Color, as_color
from veduta.scene.textures import Texture, as_texture
from veduta.scene.tracking import Field, Tracked, instance_of, one_of, optional

if TYPE_CHECKING:
    from veduta.scene.geometry import Geometry

as_map = optional(as_texture)
_SOFT_HIGHLIGHT = Color(0.35, 0.35, 0.35)  # a tenth of the light


def _as_wireframe(value: Any, name: str) -> bool | Color:
    return bool(value) if isinstance(value, (bool, np.bool_)) else as_color(value, name)


def _as_mirror(value: Any, name: str) -> Color | str:
    return value if isinstance(value, str) and value == "surface" else as_color(value, name)


class Program(NamedTuple):
    """A compiled fragment shader, and what the engines must prepare for it."""

    kernel: Any
    uniforms: Any
    sets_alpha: bool
    reads_lights: bool
    reads_footprint: bool


class Material(Tracked):
    """What all materials share. The colour, the texture and the geometry's own colours multiply.

    `wireframe` is True for edges alone, or a colour for edges over the surface. `alpha_mode` is "opaque", "cutout"
    (alpha below `alpha_cutoff` is a hole), "blend", or "auto" to choose from the alpha that is present.
    """

    color = Field(as_color)
    texture = Field(as_map)
    opacity = Field(as_fraction)
    opacity_texture = Field(as_map)
    alpha_mode = Field(one_of("auto", "opaque", "cutout", "blend"))
    alpha_cutoff = Field(as_non_negative)
    cull = Field(one_of("none", "back", "front", "both"))
    front = Field(one_of("ccw", "cw"))
    shading = Field(one_of("smooth", "flat"))
    wireframe = Field(_as_wireframe)
    wireframe_width = Field(as_positive)
    name = Field(optional(as_text))

    def __init__(
        self,
        color: Any = WHITE,
        *,
        texture: Any = None,
        opacity: float = 1.0,
        opacity_texture: Any = None,
        alpha_mode: str = "auto",
        alpha_cutoff: float = 0.5,
        cull: str = "none",
        front: str = "ccw",
        shading: str = "smooth",
        wireframe: Any = False,
        wireframe_width: float = 1.0,
        name: str | None = None,
    ) -> None:
        self.color = color
        self.texture = texture
        self.opacity = opacity
        self.opacity_texture = opacity_texture
        self.alpha_mode = alpha_mode
        self.alpha_cutoff = alpha_cutoff
        self.cull = cull
        self.front = front
        self.shading = shading
        self.wireframe = wireframe
        self.wireframe_width = wireframe_width
        self.name = name

    @property
    def textures(self) -> dict[str, Texture]:
        """Its textures, by the name of their field."""
        return {name: value for name, value in vars(self).items() if isinstance(value, Texture)}

    # A `Shader` overrides these three.

    @property
    def changes_geometry(self) -> bool:
        """Whether `applied_to` gives another geometry."""
        return False

    def applied_to(self, geometry: "Geometry", linear_light: bool) -> "Geometry":
        """What is drawn when a geometry has this material."""
        return geometry

    def program(self, linear_light: bool) -> Program | None:
        """The code that colours it, if that is the user's own."""
        return None

    def __repr__(self) -> str:
        label = repr(self.name) if self.name else "({:.3g}, {:.3g}, {:.3g})".format(*self.color)
        return f"<{type(self).__name__} {label}>"


class Unlit(Material):
    """Shows its colour as it is, whatever the lights. The colour, the texture and the geometry's colours multiply."""


class Lit(Material):
    """A material that reflects light, and may glow: `emissive` multiplies `emissive_texture`.

    `normal_texture` bends the normal (green is up), by `normal_scale`. `occlusion_texture` dims ambient and environment
    light, by `occlusion_strength`.
    """

    emissive = Field(as_color)
    emissive_texture = Field(as_map)
    normal_texture = Field(as_map)
    normal_scale = Field(as_number)
    occlusion_texture = Field(as_map)
    occlusion_strength = Field(as_fraction)

    def __init__(
        self,
        color: Any = WHITE,
        *,
        emissive: Any = None,
        emissive_texture: Any = None,
        normal_texture: Any = None,
        normal_scale: float = 1.0,
        occlusion_texture: Any = None,
        occlusion_strength: float = 1.0,
        **common: Any,
    ) -> None:
        super().__init__(color, **common)
        if emissive is None:
            emissive = BLACK if emissive_texture is None else WHITE
        self.emissive = emissive
        self.emissive_texture = emissive_texture
        self.normal_texture = normal_texture
        self.normal_scale = normal_scale
        self.occlusion_texture = occlusion_texture
        self.occlusion_strength = occlusion_strength


class Lambert(Lit):
    """A matte surface. It also takes the arguments of `Unlit`."""


class Phong(Lit):
    """A matte surface with a highlight. It also takes the arguments of `Lambert`.

    `ambient` is the colour under ambient light (None: the surface's). `highlight` is "blinn", (N·H)^shininess, or
    "phong", (V·R)^shininess. `mirror` weights a reflection: a colour, or "surface" for the colour computed there.
    """

    ambient = Field(optional(as_color))
    specular = Field(as_color)
    shininess = Field(as_non_negative)
    highlight = Field(one_of("blinn", "phong"))
    mirror = Field(optional(_as_mirror))
    transmission = Field(as_fraction)
    ior = Field(as_positive)

    def __init__(
        self,
        color: Any = WHITE,
        *,
        ambient: Any = None,
        specular: Any = _SOFT_HIGHLIGHT,
        shininess: float = 32.0,
        highlight: str = "blinn",
        mirror: Any = None,
        transmission: float = 0.0,
        ior: float = 1.5,
        **common: Any,
    ) -> None:
        super().__init__(color, **common)
        self.ambient = ambient
        self.specular = specular
        self.shininess = shininess
        self.highlight = highlight
        self.mirror = mirror
        self.transmission = transmission
        self.ior = ior


as_material = optional(instance_of(Material, "a material, such as Phong('tomato')"))
