"""glTF materials as `PBR` or `Unlit`. All their factors are linear."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.color import BLACK, Color, linear
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.textures import Textures
from veduta.scene.materials import Material, Unlit
from veduta.scene.pbr import PBR
from veduta.scene.textures import Texture

_ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}
_BRIGHTEST = 1e30  # leaves room for sums in float32
_METAL_ROUGH, _SPECULAR_GLOSSINESS = "pbrMetallicRoughness", "KHR_materials_pbrSpecularGlossiness"


class _Number(NamedTuple):
    key: str
    default: float
    low: float = 0
    high: float = 1


class _Color(NamedTuple):
    key: str
    default: tuple[float, float, float]
    high: float = 1


class _Map(NamedTuple):
    key: str
    channel: str | None = None


# For each object within a material, where the fields of `PBR` are found in it.
_FIELDS: dict[str, dict[str, _Number | _Color | _Map]] = {
    _METAL_ROUGH: {
        "metallic": _Number("metallicFactor", 1),
        "metallic_texture": _Map("metallicRoughnessTexture", "b"),
        "roughness": _Number("roughnessFactor", 1),
        "roughness_texture": _Map("metallicRoughnessTexture", "g"),
    },
    _SPECULAR_GLOSSINESS: {
        "specular_color": _Color("specularFactor", (1, 1, 1)),
        "specular_color_texture": _Map("specularGlossinessTexture"),
        "glossiness_texture": _Map("specularGlossinessTexture", "a"),
    },
    "KHR_materials_ior": {"ior": _Number("ior", 1.5, high=1e6)},
    "KHR_materials_specular": {
        "specular": _Number("specularFactor", 1),
        "specular_texture": _Map("specularTexture", "a"),
        "specular_color": _Color("specularColorFactor", (1, 1, 1), _BRIGHTEST),
        "specular_color_texture": _Map("specularColorTexture"),
    },
    "KHR_materials_transmission": {
        "transmission": _Number("transmissionFactor", 0),
        "transmission_texture": _Map("transmissionTexture", "r"),
    },
    "KHR_materials_volume": {
        "thickness": _Number("thicknessFactor", 0, high=1e30),
        "thickness_texture": _Map("thicknessTexture", "g"),
        "attenuation_color": _Color("attenuationColor", (1, 1, 1)),
    },
    "KHR_materials_clearcoat": {
        "clearcoat": _Number("clearcoatFactor", 0),
        "clearcoat_texture": _Map("clearcoatTexture", "r"),
        "clearcoat_roughness": _Number("clearcoatRoughnessFactor", 0),
        "clearcoat_roughness_texture": _Map("clearcoatRoughnessTexture", "g"),
        "clearcoat_normal_texture": _Map("clearcoatNormalTexture"),
    },
    "KHR_materials_sheen": {
        "sheen_color": _Color("sheenColorFactor", (0, 0, 0)),
        "sheen_color_texture": _Map("sheenColorTexture"),
        "sheen_roughness": _Number("sheenRoughnessFactor", 0),
        "sheen_roughness_texture": _Map("sheenRoughnessTexture", "a"),
    },
    "KHR_materials_iridescence": {
        "iridescence": _Number("iridescenceFactor", 0),
        "iridescence_texture": _Map("iridescenceTexture", "r"),
        "iridescence_ior": _Number("iridescenceIor", 1.3, 1, 1e6),
        "iridescence_thinnest": _Number("iridescenceThicknessMinimum", 100, high=1e6),
        "iridescence_thickness": _Number("iridescenceThicknessMaximum", 400, high=1e6),
        "iridescence_thickness_texture": _Map("iridescenceThicknessTexture", "g"),
    },
}
_LAYERS = [name for name in _FIELDS if name not in (_METAL_ROUGH, _SPECULAR_GLOSSINESS)]
EXTENSIONS = {*_LAYERS, _SPECULAR_GLOSSINESS, "KHR_materials_emissive_strength", "KHR_materials_unlit"}


class Materials:
    """Makes each material once, so that primitives share it."""

    def __init__(self, buffers: Buffers) -> None:
        self._textures = Textures(buffers)
        self._made: dict[object, Material] = {}

    def for_surface(self, user: Fields, uv_sets: int) -> Material:
        """The material that `user` refers to, for triangles with so many sets of texture coordinates."""
        entry = _entry(user)
        if (entry.place, uv_sets) not in self._made:
            made = _Reader(entry, self._textures, uv_sets).material()
            # A material that has all the sets it needs is the same whatever other sets there are.
            same = (entry.place, *((name, value.uv_set) for name, value in made.textures.items()))
            self._made[entry.place, uv_sets] = self._made.setdefault(same, made)
        return self._made[entry.place, uv_sets]

    def for_strokes(self, user: Fields) -> Material | None:
        """The material of points or lines, which are not lit. None leaves them the default, which shows on white."""
        if "material" not in user:
            return None
        entry = _entry(user)
        if entry.place not in self._made:
            color, options = _common(entry)
            self._made[entry.place] = Unlit(linear(*(color + _emission(entry))), **options)
        return self._made[entry.place]


class _Reader:
    """Reads one material."""

    def __init__(self, entry: Fields, textures: Textures, uv_sets: int) -> None:
        self._entry, self._textures, self._uv_sets = entry, textures, uv_sets

    def material(self) -> Material:
        entry = self._entry
        color, fields = _common(entry)
        owner, prefix = _base_color_slot(entry)
        fields["texture"] = self._texture(owner, f"{prefix}Texture")
        if entry.extension("KHR_materials_unlit") is not None:
            return Unlit(linear(*color), **fields)
        legacy = entry.extension(_SPECULAR_GLOSSINESS)
        fields |= self._metal_rough() if legacy is None else self._specular_glossiness(legacy)
        return PBR(
            linear(*color),
            normal_texture=self._texture(entry, "normalTexture"),
            normal_scale=_number(entry.child("normalTexture"), _Number("scale", 1, -1e6, 1e6)),
            occlusion_texture=self._texture(entry, "occlusionTexture", "r"),
            occlusion_strength=_number(entry.child("occlusionTexture"), _Number("strength", 1)),
            **self._glow(),
            **fields,
        )

    def _metal_rough(self) -> dict[str, Any]:
        core = self._entry.child(_METAL_ROUGH)
        fields = self._fields(core, _METAL_ROUGH)
        if "metallicRoughnessTexture" in core and fields["metallic_texture"] is None:
            fields["metallic"] = 0.0  # the factor was only the ceiling of a lost map, and most surfaces are not metal
        for name in _LAYERS:
            if (layer := self._entry.extension(name)) is not None:
                fields |= self._fields(layer, name)
        extensions = self._entry.child("extensions")
        coat_normal = extensions.child("KHR_materials_clearcoat").child("clearcoatNormalTexture")
        fields["clearcoat_normal_scale"] = _number(coat_normal, _Number("scale", 1, -1e6, 1e6))
        distance = _number(extensions.child("KHR_materials_volume"), _Number("attenuationDistance", 0, high=math.inf))
        fields["attenuation_distance"] = distance if 0 < distance < 1e30 else None
        return fields

    def _specular_glossiness(self, legacy: Fields) -> dict[str, Any]:
        fields = self._fields(legacy, _SPECULAR_GLOSSINESS)
        return fields | {"ior": 0, "metallic": 0, "roughness": 1 - _number(legacy, _Number("glossinessFactor", 1))}

    def _glow(self) -> dict[str, Any]:
        emission = _emission(self._entry)
        texture = self._texture(self._entry, "emissiveTexture") if emission.any() else None
        # Without the texture that confines it, the whole surface would glow.
        is_lost = "emissiveTexture" in self._entry and texture is None
        return {"emissive": BLACK if is_lost else linear(*emission), "emissive_texture": texture}

    def _fields(self, owner: Fields, kind: str) -> dict[str, Any]:
        return {name: self._value(owner, place) for name, place in _FIELDS[kind].items()}

    def _value(self, owner: Fields, place: _Number | _Color | _Map) -> float | Color | Texture | None:
        if isinstance(place, _Number):
            return _number(owner, place)
        if isinstance(place, _Color):
            return linear(*np.clip(owner.numbers(place.key, place.default), 0, place.high))
        return self._texture(owner, *place)

    def _texture(self, owner: Fields, key: str, channel: str | None = None) -> Texture | None:
        return self._textures.get(owner.child(key), channel, self._uv_sets) if key in owner else None


def _entry(user: Fields) -> Fields:
    return user.follow("material", "materials") if "material" in user else Fields(user.source, {})


def _base_color_slot(entry: Fields) -> tuple[Fields, str]:
    """The object that holds the base colour, and how the names of its factor and texture begin."""
    legacy = entry.extension(_SPECULAR_GLOSSINESS)
    return (entry.child(_METAL_ROUGH), "baseColor") if legacy is None else (legacy, "diffuse")


def _emission(entry: Fields) -> NDArray[np.float64]:
    strength = entry.child("extensions").child("KHR_materials_emissive_strength").number("emissiveStrength", 1)
    return (np.array(entry.numbers("emissiveFactor", (0, 0, 0)), np.float64) * strength).clip(0, _BRIGHTEST)


def _common(entry: Fields) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """The linear base colour, and the options that every kind of material takes."""
    owner, prefix = _base_color_slot(entry)
    factor = np.clip(owner.numbers(f"{prefix}Factor", (1, 1, 1, 1)), 0, 1)
    alpha_mode = entry.choice("alphaMode", _ALPHA_MODES, "OPAQUE")
    return factor[:3], {
        "opacity": 1.0 if alpha_mode == "opaque" else float(factor[3]),
        "alpha_mode": alpha_mode,
        "alpha_cutoff": _number(entry, _Number("alphaCutoff", 0.5, high=2)),  # above 1, everything is cut out
        "cull": "none" if entry.flag("doubleSided") else "back",
        "name": entry.name,
    }


def _number(owner: Fields, place: _Number) -> float:
    return min(max(owner.number(place.key, place.default), place.low), place.high)
