"""Materials, with glTF's names. Factors are linear; colour textures are sRGB."""

from typing import Any

from veduta.arguments import as_flag, as_fraction
from veduta.pyrender.fields import Named, color_of, defaulting
from veduta.pyrender.texture import Texture
from veduta.scene.tracking import Check, Field, one_of, optional


def _texture_of(channels: str) -> Check[Texture | None]:
    return optional(
        lambda value, _: value if isinstance(value, Texture) else Texture(source=value, source_channels=channels)
    )


class Material(Named):
    """The base of `MetallicRoughnessMaterial`, which is the one kind that can be drawn."""

    normalTexture = Field(_texture_of("RGB"))
    occlusionTexture = Field(_texture_of("R"))
    emissiveTexture = Field(_texture_of("RGB"))
    emissiveFactor = Field(color_of(3, 0.0))
    alphaMode = Field(defaulting(one_of("OPAQUE", "MASK", "BLEND"), "OPAQUE"))
    alphaCutoff = Field(defaulting(as_fraction, 0.5))
    doubleSided = Field(defaulting(as_flag, False))
    smooth = Field(as_flag)
    wireframe = Field(as_flag)

    @property
    def textures(self) -> set[Texture]:
        return {value for value in vars(self).values() if isinstance(value, Texture)}


class MetallicRoughnessMaterial(Material):
    """By default a rough, white, opaque metal."""

    baseColorFactor = Field(color_of(4, 1.0))
    baseColorTexture = Field(_texture_of("RGBA"))
    metallicFactor = Field(defaulting(as_fraction, 1.0))
    roughnessFactor = Field(defaulting(as_fraction, 1.0))
    metallicRoughnessTexture = Field(_texture_of("GB"))

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: Any = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
        baseColorFactor: Any = None,
        baseColorTexture: Any = None,
        metallicFactor: float | None = 1.0,
        roughnessFactor: float | None = 1.0,
        metallicRoughnessTexture: Any = None,
    ) -> None:
        self.name, self.doubleSided, self.smooth, self.wireframe = name, doubleSided, smooth, wireframe
        self.normalTexture, self.occlusionTexture = normalTexture, occlusionTexture
        self.emissiveFactor, self.emissiveTexture = emissiveFactor, emissiveTexture
        self.alphaMode, self.alphaCutoff = alphaMode, alphaCutoff
        self.baseColorFactor, self.baseColorTexture = baseColorFactor, baseColorTexture
        self.metallicFactor, self.roughnessFactor = metallicFactor, roughnessFactor
        self.metallicRoughnessTexture = metallicRoughnessTexture

    @property
    def is_transparent(self) -> bool:
        """Whether its alpha lets anything behind it show."""
        solid_from = {"OPAQUE": 0.0, "MASK": self.alphaCutoff, "BLEND": 1.0}[self.alphaMode]
        texture = self.baseColorTexture
        return bool(self.baseColorFactor[3] < solid_from or (texture and texture.is_transparent(solid_from)))
