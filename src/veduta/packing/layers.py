"""A material's textures as a list, so that one loop reads them all."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from veduta.packing.texels import Atlas
from veduta.packing.textures import ALPHA, SRGB, STORED, decode_texture, pack_texture
from veduta.scene.materials import Lit, Material
from veduta.scene.pbr import PBR
from veduta.scene.textures import Texture
from veduta.simd.lanes import WIDTH, Float, Vec3
from veduta.simd.layout import record_fields
from veduta.simd.memory import Array, Uniform3
from veduta.simd.records import Record

NUMBER, COLOR, NORMAL = range(3)
_WHITE = Texture([[255]])


class Paint(Record):
    """All that textures can change, at sixteen points. Only a `PBR` material sets the fields from `metallic` on."""

    albedo: Vec3
    alpha: Float
    emission: Vec3
    bent_normal: Vec3
    occlusion: Float
    transmission: Float
    coat_normal: Vec3

    metallic: Float
    roughness: Float
    specular: Float
    specular_color: Vec3
    thickness: Float
    clearcoat: Float
    clearcoat_roughness: Float
    sheen_color: Vec3
    sheen_roughness: Float
    iridescence: Float
    iridescence_thickness: Float


SLOTS = {name: offset // (4 * WIDTH) for name, (offset, _) in record_fields(Paint).items()}
"""Each field's place in `as_floats`."""
FIRST_PBR_SLOT = SLOTS["metallic"]


class Layer(Record):
    """One use of a texture. A number is multiplied by `bias + dot(texel, weights)`, and a colour by the texel."""

    atlas: Atlas
    uv_set: int
    uv_matrix: Annotated[Array[float], 6]
    repeats: bool  # the layer before it read the same texels
    kind: int
    slot: int
    weights: Uniform3  # for a normal, its scale along each axis
    bias: float


class Use(NamedTuple):
    texture: Texture
    field: str
    kind: int = NUMBER
    gain: float = 1.0
    bias: float = 0.0
    channel: str | None = None  # in place of the texture's own

    def readings(self, linear_light: bool) -> tuple[int, ...]:
        """The ways to read its image. The first that gives an atlas is the one."""
        if self.kind != NUMBER:
            return (SRGB if linear_light and self.kind == COLOR else STORED,)
        channel = self.channel or self.texture.channel
        if channel is None and self.field == "alpha":
            return ALPHA, STORED
        return (ALPHA if channel == "a" else STORED,)


_PBR_NUMBERS = ("metallic", "roughness", "specular", "transmission", "thickness", "iridescence")
_PBR_COATS = ("clearcoat", "clearcoat_roughness", "sheen_roughness")


def plain_uses(material: Material, with_color: bool) -> Iterator[Use]:
    """The textures that matter with or without light."""
    heeds_alpha = material.alpha_mode != "opaque"
    if material.texture and with_color:
        yield Use(material.texture, "albedo", COLOR)
    if material.texture and heeds_alpha:
        yield Use(material.texture, "alpha", channel="a")
    if material.opacity_texture and heeds_alpha:
        yield Use(material.opacity_texture, "alpha")


def lit_uses(material: Material) -> Iterator[Use]:
    """The textures that only lighting needs. Those that often share an image are neighbours."""
    if not isinstance(material, Lit):
        return
    if material.emissive_texture and any(material.emissive[:3]):
        yield Use(material.emissive_texture, "emission", COLOR)
    if material.normal_texture:
        yield Use(material.normal_texture, "bent_normal", NORMAL, material.normal_scale)
    if material.occlusion_texture:
        strength = material.occlusion_strength
        yield Use(material.occlusion_texture, "occlusion", gain=strength, bias=1 - strength)
    if isinstance(material, PBR):
        yield from _pbr_uses(material)


def _pbr_uses(material: PBR) -> Iterator[Use]:
    for name in _PBR_NUMBERS + _PBR_COATS:
        if texture := getattr(material, f"{name}_texture"):
            yield Use(texture, name)
    for name in ("specular_color", "sheen_color"):
        if texture := getattr(material, f"{name}_texture"):
            yield Use(texture, name, COLOR)
    if material.clearcoat_normal_texture:
        yield Use(material.clearcoat_normal_texture, "coat_normal", NORMAL, material.clearcoat_normal_scale)
    # These two set their fields, which start at 1.
    if material.glossiness_texture:
        yield Use(material.glossiness_texture, "roughness", gain=material.roughness - 1, bias=1.0)
    if material.iridescence_thickness_texture:
        thinnest, thickest = material.iridescence_thinnest, material.iridescence_thickness
        yield Use(
            material.iridescence_thickness_texture, "iridescence_thickness", NUMBER, thickest - thinnest, thinnest
        )


def starting_values(material: PBR) -> dict[str, float]:
    """The material's numbers before its textures."""
    values = {name: getattr(material, name) for name in (*_PBR_NUMBERS, *_PBR_COATS, "iridescence_thickness")}
    if material.glossiness_texture:
        values["roughness"] = 1.0
    if material.iridescence_thickness_texture:
        values["iridescence_thickness"] = 1.0
    return values


def pack_layers(uses: list[Use], linear_light: bool) -> list[tuple[Use, Layer]]:
    """Each use that can change anything, with its layer."""
    layers, last = [], None
    for use in uses:
        texture, (atlas, weights) = use.texture, _source(use, linear_light)
        if atlas is None:
            continue
        reads = atlas, texture.uv_set, texture.uv_matrix
        layer = Layer(
            atlas=atlas,
            uv_set=texture.uv_set,
            uv_matrix=texture.uv_matrix,
            repeats=reads == last,
            kind=use.kind,
            slot=SLOTS[use.field],
            weights=weights,
            bias=min(use.bias, 1e18),
        )
        layers.append((use, layer))
        last = reads
    return layers


def _source(use: Use, linear_light: bool) -> tuple[Atlas | None, tuple[float, ...]]:
    """The atlas to read, and the weights of its red, green and blue."""
    readings, gain = use.readings(linear_light), min(max(use.gain, -1e18), 1e18)
    atlases = pack_texture(use.texture, readings).atlases
    atlas = atlases[readings[0]] or atlases[readings[-1]]
    if use.kind != NUMBER:
        return atlas, (gain, gain, 1.0)
    if atlas is None and use.bias + gain != 1:
        atlas = pack_texture(_WHITE, [STORED]).atlases[STORED]
        decode_texture(_WHITE)
    if use.field == "alpha":
        gain *= 1.000001  # filtering rounds, and must not open an opaque texel
    green, blue = (gain * (use.texture.channel == each) for each in "gb")
    return atlas, (gain - green - blue, green, blue)
