"""A material's use of a texture: the image, its sampler, and the coordinates that address it."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.formats.gltf.buffers import Buffers, embedded_data, file_reference
from veduta.formats.gltf.fields import Fields
from veduta.scene.textures import Texture

_REPEAT, _NEAREST, _LINEAR = 10497, 9728, 9729
_WRAPS = {_REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}


class Mapping(NamedTuple):
    """A set of texture coordinates, and its KHR_texture_transform."""

    attribute: str
    offset: tuple[float, ...] = (0, 0)
    radians: float = 0
    scale: tuple[float, ...] = (1, 1)

    def apply(self, uv: NDArray[np.float32]) -> NDArray[np.float32]:
        """Scale, turn, then shift. The turn is counter-clockwise as seen in the image, where V runs down."""
        if self != Mapping(self.attribute):
            cos, sin = math.cos(self.radians), math.sin(self.radians)
            uv = ((uv * self.scale) @ np.array([[cos, -sin], [sin, cos]]) + self.offset).astype(np.float32)
        return uv if np.isfinite(uv).all() else np.nan_to_num(uv, posinf=0, neginf=0)


class MappedTexture(NamedTuple):
    """A texture, and how a material lays it on."""

    texture: Texture
    mapping: Mapping


class Textures:
    """Makes the textures that materials ask for. Images stay encoded, and each is fetched once."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        self._images: dict[str, tuple[Path | bytes | None, str]] = {}

    def get(self, owner: Fields, key: str) -> MappedTexture | None:
        """The texture in the slot `key`, or None if the slot is empty or its image is missing."""
        if key not in owner:
            return None
        use = owner.child(key)
        entry = use.follow("index", "textures")
        holder = entry if "source" in entry else entry.extension("EXT_texture_webp")
        if holder is None:
            owner.source.note(f"{entry.place} has no image that Veduta can read")
            return None
        image = holder.follow("source", "images")
        if image.place not in self._images:
            self._images[image.place] = self._content_and_name(image)
        sampler = entry.follow("sampler", "samplers") if "sampler" in entry else Fields(owner.source, {})
        wrap = sampler.choice("wrapS", _WRAPS, _REPEAT), sampler.choice("wrapT", _WRAPS, _REPEAT)
        texture = owner.source.texture(*self._images[image.place], wrap, _filter(sampler))
        return None if texture is None else MappedTexture(texture, _mapping(use))

    def _content_and_name(self, image: Fields) -> tuple[Path | bytes | None, str]:
        content = bytes(self._buffers.view(image)) if "bufferView" in image else embedded_data(image)
        if content is not None:
            self._buffers.reserve(image, len(content))
            return content, image.name or image.place
        reference = file_reference(image)
        return image.source.find(reference), reference


def _filter(sampler: Fields) -> str:
    """The closest filter of ours, which serves for both magnifying and minifying."""
    if sampler.number("magFilter", _LINEAR) == _NEAREST:
        return "nearest"
    return "bilinear" if sampler.number("minFilter", 0) in (_NEAREST, _LINEAR) else "anisotropic"


def _mapping(use: Fields) -> Mapping:
    transform = use.child("extensions").child("KHR_texture_transform")
    return Mapping(
        f"TEXCOORD_{transform.whole('texCoord', use.whole('texCoord', 0))}",
        transform.numbers("offset", (0, 0)),
        transform.number("rotation", 0),
        transform.numbers("scale", (1, 1)),
    )
