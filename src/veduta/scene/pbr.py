"""The physically based material."""

from typing import Any

from veduta.arguments import as_fraction, as_non_negative, as_number, as_positive
from veduta.color import BLACK, WHITE, as_color
from veduta.scene.materials import Lit, as_map
from veduta.scene.tracking import Field, optional


class PBR(Lit):
    """The metallic-roughness material of glTF, with its extensions. It also takes the arguments of `Lambert`.

    A field's texture multiplies it. Each texture is read from its `channel`, or else from red.

    - `specular`, `specular_color` and `ior` set what a non-metal reflects. With `ior=0`, `specular_color` is exactly
      that, as in a specular-glossiness material, whose `glossiness_texture` multiplies 1 - `roughness`.
    - `transmission` makes it glass. With `thickness` 0 that is a thin sheet. Otherwise it is solid, and about so thick
      in the mesh's own units; white light turns to `attenuation_color` over `attenuation_distance`.
    - `clearcoat` is a layer of varnish, and `sheen_color` the glow of cloth at its edges.
    - `iridescence` is a film `iridescence_thickness` nanometres thick; `iridescence_thinnest` where its texture is 0.
    """

    metallic = Field(as_fraction)
    metallic_texture = Field(as_map)
    roughness = Field(as_fraction)
    roughness_texture = Field(as_map)
    glossiness_texture = Field(as_map)

    ior = Field(as_non_negative)
    specular = Field(as_fraction)
    specular_texture = Field(as_map)
    specular_color = Field(as_color)
    specular_color_texture = Field(as_map)

    transmission = Field(as_fraction)
    transmission_texture = Field(as_map)
    thickness = Field(as_non_negative)
    thickness_texture = Field(as_map)
    attenuation_color = Field(as_color)
    attenuation_distance = Field(optional(as_positive))

    clearcoat = Field(as_fraction)
    clearcoat_texture = Field(as_map)
    clearcoat_roughness = Field(as_fraction)
    clearcoat_roughness_texture = Field(as_map)
    clearcoat_normal_texture = Field(as_map)
    clearcoat_normal_scale = Field(as_number)

    sheen_color = Field(as_color)
    sheen_color_texture = Field(as_map)
    sheen_roughness = Field(as_fraction)
    sheen_roughness_texture = Field(as_map)

    iridescence = Field(as_fraction)
    iridescence_texture = Field(as_map)
    iridescence_ior = Field(as_positive)
    iridescence_thinnest = Field(as_non_negative)
    iridescence_thickness = Field(as_non_negative)
    iridescence_thickness_texture = Field(as_map)

    def __init__(self, color: Any = WHITE, *, metallic: float = 0.0, roughness: float = 0.5, **fields: Any) -> None:
        own = {name: fields.pop(name) for name in _DEFAULTS if name in fields}
        vars(self).update(_DEFAULTS)  # these need no checking, and a program may make a material for each frame
        super().__init__(color, **fields)
        self.metallic = metallic
        self.roughness = roughness
        for name, value in own.items():
            setattr(self, name, value)


_DEFAULTS = {name: None for name in vars(PBR) if name.endswith("_texture")} | {
    "ior": 1.5,
    "specular": 1.0,
    "specular_color": WHITE,
    "transmission": 0.0,
    "thickness": 0.0,
    "attenuation_color": WHITE,
    "attenuation_distance": None,
    "clearcoat": 0.0,
    "clearcoat_roughness": 0.0,
    "clearcoat_normal_scale": 1.0,
    "sheen_color": BLACK,
    "sheen_roughness": 0.0,
    "iridescence": 0.0,
    "iridescence_ior": 1.3,
    "iridescence_thinnest": 100.0,
    "iridescence_thickness": 400.0,
}
