"""glTF materials as `PBR` or `Unlit`. All their factors are linear."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.color import linear
from veduta.formats.gltf.attributes import Attributes
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.textures import MappedTexture, Textures
from veduta.scene.materials import Material, Unlit
from veduta.scene.pbr import PBR
from veduta.scene.textures import Texture

_ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}
_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_BRIGHTEST = 1e30  # leaves room for sums in float32


class Materials:
    """Makes each material once, so that primitives share it."""

    def __init__(self, buffers: Buffers) -> None:
        self._textures = Textures(buffers)
        self._made: dict[object, Material] = {}

    def for_surface(self, primitive: Fields, attributes: Attributes) -> tuple[Material, NDArray[np.float32] | None]:
        """The material of a primitive made of triangles, and the texture coordinates that go with it."""
        entry = _entry(primitive)
        owner, prefix = _base_color_slot(entry)
        is_unlit = entry.extension("KHR_materials_unlit") is not None
        base, uv = _laid_on(self._textures.get(owner, f"{prefix}Texture"), attributes, entry)
        glow = None
        if not is_unlit and _emission(entry).any():
            glow, glow_uv = _laid_on(self._textures.get(entry, "emissiveTexture"), attributes, entry)
            if uv is None:
                uv = glow_uv
            elif glow_uv is not None and not np.array_equal(uv, glow_uv):
                entry.source.omit("emissive textures with other coordinates than the base colour's")
                glow = None
        key = (entry.place, base, glow)
        if key not in self._made:
            self._made[key] = _unlit(entry, base, np.zeros(3)) if is_unlit else _pbr(entry, base, glow)
        return self._made[key], uv

    def for_strokes(self, primitive: Fields) -> Material | None:
        """The material of points or lines, which are not lit. None leaves them the default, which shows on white."""
        if "material" not in primitive:
            return None
        entry = _entry(primitive)
        if entry.place not in self._made:
            self._made[entry.place] = _unlit(entry, None, _emission(entry))
        return self._made[entry.place]


def _entry(primitive: Fields) -> Fields:
    return primitive.follow("material", "materials") if "material" in primitive else Fields(primitive.source, {})


def _laid_on(
    mapped: MappedTexture | None, attributes: Attributes, entry: Fields
) -> tuple[Texture | None, NDArray[np.float32] | None]:
    if mapped is None:
        return None, None
    if mapped.mapping.attribute not in attributes:
        entry.source.note(f"a texture of {entry.place} is left out where a mesh has no {mapped.mapping.attribute}")
        return None, None
    return mapped.texture, mapped.mapping.apply(attributes.read(mapped.mapping.attribute, "VEC2"))


def _base_color_slot(entry: Fields) -> tuple[Fields, str]:
    """The object that holds the base colour, and how the names of its factor and texture begin."""
    legacy = entry.extension(_SPECULAR_GLOSSINESS)
    return (entry.child("pbrMetallicRoughness"), "baseColor") if legacy is None else (legacy, "diffuse")


def _emission(entry: Fields) -> NDArray[np.float64]:
    strength = entry.child("extensions").child("KHR_materials_emissive_strength").number("emissiveStrength", 1)
    return (np.array(entry.numbers("emissiveFactor", (0, 0, 0)), np.float64) * strength).clip(0, _BRIGHTEST)


def _common(entry: Fields, texture: Texture | None) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """The linear base colour, and the options that every kind of material takes."""
    owner, prefix = _base_color_slot(entry)
    factor = np.clip(owner.numbers(f"{prefix}Factor", (1, 1, 1, 1)), 0, 1)
    alpha_mode = entry.choice("alphaMode", _ALPHA_MODES, "OPAQUE")
    return factor[:3], {
        "texture": texture,
        "opacity": 1.0 if alpha_mode == "opaque" else float(factor[3]),
        "alpha_mode": alpha_mode,
        "alpha_cutoff": _fraction(entry, "alphaCutoff", 0.5),
        "cull": "none" if entry.flag("doubleSided") else "back",
        "name": entry.name,
    }


def _unlit(entry: Fields, texture: Texture | None, emission: NDArray[np.float64]) -> Unlit:
    color, options = _common(entry, texture)
    return Unlit(linear(*(color + emission)), **options)


def _pbr(entry: Fields, texture: Texture | None, glow: Texture | None) -> PBR:
    color, options = _common(entry, texture)
    if (legacy := entry.extension(_SPECULAR_GLOSSINESS)) is not None:
        metallic, roughness = 0.0, 1 - _fraction(legacy, "glossinessFactor", 1)
    else:
        factors = entry.child("pbrMetallicRoughness")
        # Beside a map, which is not read, the factor is only a ceiling (usually 1), and most surfaces are not metal.
        metallic = 0.0 if "metallicRoughnessTexture" in factors else _fraction(factors, "metallicFactor", 1)
        roughness = _fraction(factors, "roughnessFactor", 1)
    # Without the texture that confines it, the whole surface would glow.
    emission = np.zeros(3) if "emissiveTexture" in entry and glow is None else _emission(entry)
    return PBR(
        linear(*color),
        metallic=metallic,
        roughness=roughness,
        emissive=linear(*emission),
        emissive_texture=glow,
        **options,
    )


def _fraction(owner: Fields, key: str, default: float) -> float:
    return min(max(owner.number(key, default), 0.0), 1.0)
