"""COLLADA's common profile of materials. One that cannot be followed is reported, and the surface is drawn plain."""

import re
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from veduta.formats.bumps import normal_texture
from veduta.formats.dae.document import Document
from veduta.formats.markup import Tag
from veduta.formats.vertices import UNPAINTED
from veduta.scene.materials import Lambert, Material, Phong, Unlit
from veduta.scene.textures import Texture

_MODELS = ("constant", "lambert", "phong", "blinn")
_WRAPS = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
_LUMINANCE = (0.212671, 0.715160, 0.072169)
_WHITE, _BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)


class Look(NamedTuple):
    """A material, and the name by which it asks for texture coordinates."""

    material: Material | None
    uv_name: str = ""


def read_look(document: Document, link: str, *, has_uv: bool) -> Look:
    """The material that `link` leads to. Surfaces without texture coordinates ignore its textures."""
    material = document.find(link, "material")
    instance = material.first("instance_effect") if material else None
    effect = document.find(instance.get("url", ""), "effect") if instance else None
    if material is None or effect is None:
        document.source.note(f"the material {link!r} is missing")
        return Look(None)
    shading = next((tag for tag in effect.all("profile_COMMON", "technique", "*") if tag.name in _MODELS), None)
    if shading is None:
        document.source.omit("materials without a common profile")
        return Look(None)
    images = shading.all("diffuse", "texture") or shading.all("*", "texture")
    made = _Effect(document, effect, shading, has_uv).material(material.get("name", material.get("id")))
    return Look(made, images[0].get("texcoord", "") if images else "")


class _Effect:
    def __init__(self, document: Document, effect: Tag, shading: Tag, has_uv: bool) -> None:
        self._document, self._shading, self._has_uv = document, shading, has_uv
        self._parameters = {tag.get("sid", ""): tag for tag in effect.walk() if tag.name == "newparam"}
        # The common profile has no bump maps, but exporters agree on this tag among their extras.
        self._bump = next((tag.first("texture") for tag in effect.walk() if tag.name == "bump"), None)

    def material(self, name: str) -> Material:
        diffuse, glow = self._texture("diffuse"), self._texture("emission")
        options: dict[str, Any] = {"name": name, **self._opacity(diffuse)}
        if self._shading.name == "constant":
            return Unlit(self._rgb("emission", _WHITE), texture=glow or diffuse, **options)
        color = self._rgb("diffuse", _WHITE if diffuse else UNPAINTED)
        emissive = self._rgb("emission", _WHITE if glow else _BLACK)
        options |= {"texture": diffuse, "emissive": emissive, "emissive_texture": glow}
        if bump := self._sampled(self._bump):
            options["normal_texture"] = normal_texture(self._document.source, bump)
        specular, shininess = self._rgb("specular", _BLACK), self._number("shininess", 32)
        # Exponents of 1 and below are gloss on some other scale, and would spread the highlight over everything.
        if self._shading.name == "lambert" or shininess <= 1 or not any(specular):
            return Lambert(color, **options)
        return Phong(color, specular=specular, shininess=shininess, **options)

    def _opacity(self, diffuse: Texture | None) -> dict[str, Any]:
        transparent = self._shading.first("transparent")
        if transparent is None:  # alone, <transparency> means opacity to some exporters and the reverse to others
            return {}
        mode, factor = transparent.get("opaque", "A_ONE"), self._number("transparency", 1)
        if mask := self._texture("transparent"):
            # Naming the colour map again asks for its alpha channel, which applies anyway.
            return {} if diffuse and mask.image == diffuse.image else {"opacity_texture": mask}
        color = self._numbers("transparent")
        if mode.startswith("RGB"):
            amount = float(np.dot(color[:3], _LUMINANCE)) if len(color) >= 3 else 0
        else:
            amount = color[3] if len(color) > 3 else 1
        opacity = 1 - amount * factor if mode.endswith("ZERO") else amount * factor
        # Nobody exports an invisible surface: old versions of SketchUp and the FBX converter have the sense reversed.
        return {"opacity": min(opacity, 1) if opacity > 0 else 1}

    def _numbers(self, name: str) -> list[float]:
        value = self._shading.first(name, "*")
        if value is not None and value.name == "param":
            parameter = self._parameters.get(value.get("ref", ""))
            value = next((tag for tag in parameter.children if "float" in tag.name), None) if parameter else None
        return [] if value is None or value.name == "texture" else list(np.nan_to_num(value.values()).tolist())

    def _number(self, name: str, default: float) -> float:
        return min(max([*self._numbers(name), default][0], 0), 1e5)

    def _rgb(self, name: str, default: tuple[float, ...]) -> tuple[float, ...]:
        numbers = self._numbers(name)
        return tuple(np.clip(numbers[:3], 0, 1).tolist()) if len(numbers) >= 3 else default

    def _texture(self, name: str) -> Texture | None:
        return self._sampled(self._shading.first(name, "texture"))

    def _sampled(self, use: Tag | None) -> Texture | None:
        """A texture names a sampler, which names a surface, which names an image. Exporters skip any of the steps."""
        if use is None or not self._has_uv:
            return None
        link, wraps = use.get("texture", ""), ("", "")
        if link in self._parameters and (sampler := self._parameters[link].first("sampler2D")):
            instance = sampler.first("instance_image")
            link = instance.get("url", "") if instance else sampler.text_of("source")
            wraps = sampler.text_of("wrap_s"), sampler.text_of("wrap_t")
        if link in self._parameters:
            link = self._parameters[link].text_of("surface", "init_from")
        return self._image(link, (_WRAPS.get(wraps[0], "repeat"), _WRAPS.get(wraps[1], "repeat")))

    def _image(self, link: str, wrap: tuple[str, str]) -> Texture | None:
        source, image = self._document.source, self._document.find(link, "image")
        if image and (digits := image.text_of("data") or image.text_of("init_from", "hex")):
            pairs = "".join(re.findall("[0-9a-fA-F]+", digits))
            return source.texture(bytes.fromhex(pairs[: len(pairs) // 2 * 2]), link, wrap)
        uri = image and (image.text_of("init_from", "ref") or image.text_of("init_from"))
        if not uri:
            source.note(f"the image {link!r} is missing")
            return None
        reference = uri.removeprefix("file://")
        if not source.references.find(reference):
            reference = unquote(reference, errors="surrogateescape")
        return source.texture(source.find(reference), reference, wrap)
