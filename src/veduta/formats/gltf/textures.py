"""A material's use of a texture: the image, its sampler, and the coordinates that address it."""

import math
from pathlib import Path

from veduta.formats.gltf.buffers import Buffers, embedded_data, file_reference
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.ktx2 import decode_ktx2, is_ktx2
from veduta.scene.textures import Texture

IMAGE_EXTENSIONS = "EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu"
_REPEAT, _NEAREST, _LINEAR = 10497, 9728, 9729
_WRAPS = {_REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}


class Textures:
    """Makes the textures that materials ask for. Each image is fetched once, and stays encoded unless it is KTX2."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        self._images: dict[Fields, tuple[Path | bytes | None, str]] = {}
        self._decoded: dict[object, Texture | None] = {}

    def get(self, use: Fields, channel: str | None, uv_sets: int) -> Texture | None:
        """The texture as `use` lays it on, or None if its image or its set of coordinates is missing."""
        transform = use.child("extensions").child("KHR_texture_transform")
        uv_set = max(int(transform.number("texCoord", use.number("texCoord", 0))), 0)  # some exporters write -1
        if (original := self._original(use.follow("index", "textures"))) is None:
            return None
        if uv_set >= uv_sets:
            use.source.note(f"{use.place} is left out where a mesh has no TEXCOORD_{uv_set}")
            return None
        return original.using(
            channel=channel,
            uv_set=uv_set,
            offset=transform.numbers("offset", (0, 0)),
            rotation=math.degrees(transform.number("rotation", 0) % math.tau),
            scale=transform.numbers("scale", (1, 1)),
        )

    def _original(self, entry: Fields) -> Texture | None:
        holder = entry if "source" in entry else next(filter(None, map(entry.extension, IMAGE_EXTENSIONS)), None)
        if holder is None:
            entry.source.note(f"{entry.place} has no image that Veduta can read")
            return None
        image = holder.follow("source", "images")
        if image not in self._images:
            self._images[image] = self._content_and_name(image)
        content, name = self._images[image]
        sampler = entry.follow("sampler", "samplers") if "sampler" in entry else Fields(entry.source, {})
        wrap = sampler.choice("wrapS", _WRAPS, _REPEAT), sampler.choice("wrapT", _WRAPS, _REPEAT)
        if content is None or not is_ktx2(content):
            return entry.source.texture(content, name, wrap, _filter(sampler))
        if (key := (content, wrap, _filter(sampler))) not in self._decoded:
            pixels = decode_ktx2(image, content, name)
            made = None if pixels is None else Texture(pixels, wrap=wrap, filter=_filter(sampler), name=name)
            self._decoded[key] = made
        return self._decoded[key]

    def _content_and_name(self, image: Fields) -> tuple[Path | bytes | None, str]:
        content = bytes(self._buffers.view(image)) if "bufferView" in image else embedded_data(image)
        if content is not None:
            image.reserve(len(content))
            return content, image.name or image.place
        reference = file_reference(image)
        return image.source.find(reference), reference


def _filter(sampler: Fields) -> str:
    """The closest filter of ours, which serves for both magnifying and minifying."""
    if sampler.number("magFilter", _LINEAR) == _NEAREST:
        return "nearest"
    return "bilinear" if sampler.number("minFilter", 0) in (_NEAREST, _LINEAR) else "anisotropic"
