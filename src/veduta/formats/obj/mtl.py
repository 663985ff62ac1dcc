"""MTL material libraries."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from veduta.color import Color, linear
from veduta.formats.detection import impostor
from veduta.formats.obj.maps import NUMBER, Maps, floats
from veduta.formats.obj.statements import without_comment
from veduta.formats.source import Source
from veduta.formats.text import as_name, as_path, plain_lines, unmarked
from veduta.formats.vertices import UNPAINTED, unit_colors
from veduta.scene.materials import Lambert, Material, Phong, Unlit
from veduta.scene.pbr import PBR
from veduta.scene.textures import Texture

_NO_MATERIAL = {b"", b"(null)", b"none", b"default"}
_RELIEFS = (b"norm", b"map_kn", b"map_bump", b"bump")  # the first that is there counts
_PBR_FIELDS = {
    b"pr": ("roughness", 0.5),
    b"pm": ("metallic", 0),
    b"ps": ("sheen_color", 0),
    b"pc": ("clearcoat", 0),
    b"pcr": ("clearcoat_roughness", 0),
}


class Library:
    """The materials of all the MTL files that a model names. Only those that it uses are made."""

    def __init__(self, source: Source, statements: list[bytes]) -> None:
        self._source = source
        self._definitions: dict[bytes, _Definition] = {}
        self._materials: dict[tuple[bytes, bool], Material | None] = {}
        self._maps = Maps(source)
        # One statement may name several files, and a name may have spaces.
        names = [name for text in statements for name in re.split(rb'(?i)(?:(?<=\.mtl)|(?<=\.mtl"))\s+', text) if name]
        outcomes = [self._read(as_path(name)) for name in dict.fromkeys(names)]
        self._is_complete = bool(outcomes) and all(outcomes)
        self._in_lower_case = {name.lower(): value for name, value in reversed(self._definitions.items())}

    def material(self, name: bytes, *, has_uv: bool) -> Material | None:
        """The material for faces."""
        if (name, has_uv) not in self._materials:
            definition = self._definition(name)
            self._materials[name, has_uv] = None if definition is None else definition.material(has_uv)
        return self._materials[name, has_uv]

    def for_strokes(self, name: bytes) -> Material | None:
        """The material for lines and points, which are not lit."""
        material = self.material(name, has_uv=False)
        return None if material is None else Unlit(material.color, opacity=material.opacity, name=material.name)

    def _definition(self, name: bytes) -> "_Definition | None":
        found = self._definitions.get(name) or self._in_lower_case.get(name.lower())
        if found is None and self._is_complete and name.lower() not in _NO_MATERIAL:
            self._source.note(f"the material {as_name(name)!r} is in no MTL file")
        return found

    def _read(self, reference: str) -> bool:
        path = self._source.find(reference)
        if path is None:
            return False
        try:
            text = plain_lines(unmarked(path.read_bytes()))
        except OSError as error:
            self._source.note(f"{reference!r} cannot be read ({error.strerror})")
            return False
        if description := impostor(text[:256]) if text.strip() else "empty":
            self._source.note(f"{reference!r} is {description}")
            return False
        current = None
        for number, line in enumerate(text.split(b"\n"), 1):
            keyword, *rest = line.split(None, 1) or [b""]
            remainder = b"".join(rest).strip()
            if keyword.lower() == b"newmtl":
                current = _Definition(self._source, self._maps, path, without_comment(remainder))
                self._definitions.setdefault(current.name, current)  # the first library that has a name wins
            elif current is not None:
                current.statements[keyword.lower()] = number, remainder
        return True


class _Definition:
    """What follows one `newmtl`."""

    def __init__(self, source: Source, maps: Maps, path: Path, name: bytes) -> None:
        self._source = source
        self._maps = maps
        self._path = path
        self.name = name
        self.statements: dict[bytes, tuple[int, bytes]] = {}  # by keyword: the line number and the text

    def material(self, has_uv: bool) -> Material:
        """Faces without texture coordinates ignore the maps."""
        keys = self.statements if has_uv else ()
        diffuse, mask = (self._map(key) if key in keys else None for key in (b"map_kd", b"map_d"))
        color = self._color(b"kd", 1 if diffuse else UNPAINTED[0])
        if diffuse and not any(color):  # Maya writes black where a texture takes the colour's place
            color = (1.0, 1.0, 1.0)
        # Naming the colour map again is the usual way to ask for its alpha channel, which applies anyway.
        if diffuse and mask and mask.original is diffuse.original and mask.channel in (None, "a"):
            mask = None
        # Tr is 1 - d, but MeshLab and others write 1 for an opaque surface.
        transparency = self._number(b"tr", 0, 1)
        opacity = self._number(b"d", 1 - transparency if transparency < 1 else 1, 1)
        options: dict[str, Any] = {"name": as_name(self.name), "opacity": opacity}
        options |= {"texture": diffuse, "opacity_texture": mask}
        model = self._number(b"illum", 2, math.inf)
        if model == 0:
            return Unlit(color, **options)

        glow = self._map(b"map_ke") if b"map_ke" in keys else None
        options |= {"emissive": self._emission(glow), "emissive_texture": glow}
        if key := next((key for key in _RELIEFS if key in keys), None):
            texture, strength = self._maps.read(self.statements[key][1], self._path, is_bump=b"bump" in key)
            options |= {"normal_texture": texture, "normal_scale": strength}
        if any(key in self.statements or b"map_" + key in self.statements for key in _PBR_FIELDS):
            return PBR(color, **options, **self._physical_fields(has_uv))
        return self._classic(model, color, options)

    def _physical_fields(self, has_uv: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, (name, default) in _PBR_FIELDS.items():
            texture = self._map(b"map_" + key) if has_uv and b"map_" + key in self.statements else None
            # A map multiplies its number, but exporters leave that at 0 where the map takes its place.
            amount = (self._number(key, 1, 1) or 1) if texture else self._number(key, default, 1)
            fields |= {name: (amount,) * 3 if key == b"ps" else amount, f"{name}_texture": texture}
        ior = self._number(b"ni", 1, 10)
        fields["sheen_roughness"] = fields["roughness"]
        return fields | {"ior": ior if ior > 1 else 1.5}  # 1 is MTL's default, and would reflect nothing

    def _classic(self, model: float, color: tuple[float, ...], options: dict[str, Any]) -> Material:
        specular, shininess = self._color(b"ks", 0), self._number(b"ns", 32, 1e5)
        if model in (3, 5):
            return Phong(color, specular=specular, shininess=max(shininess, 1), mirror=specular, **options)
        # An exponent of 0 would spread the highlight over the whole surface; exporters mean that there is none.
        if model == 1 or shininess < 1 or not any(specular):
            return Lambert(color, **options)
        return Phong(color, specular=specular, shininess=shininess, **options)

    def _emission(self, glow: Texture | None) -> Color:
        red, green, blue = np.clip(self._triple(b"ke", 0), 0, 1e30).tolist()
        if (brightest := max(red, green, blue)) > 1:  # an amount of light, as for a lamp, rather than a colour
            return linear(red, green, blue)
        return Color(1, 1, 1, 1) if glow and brightest == 0 else Color(red, green, blue, 1)

    def _color(self, keyword: bytes, default: float) -> tuple[float, ...]:
        channels = np.array([self._triple(keyword, default)])
        return tuple((unit_colors(channels) if channels.max() >= 2 else channels.clip(0, 1))[0].tolist())

    def _triple(self, keyword: bytes, default: float) -> tuple[float, ...]:
        numbers = self._numbers(keyword, (1, 3, 4)) or (default,)
        return numbers * 3 if len(numbers) == 1 else numbers[:3]

    def _number(self, keyword: bytes, default: float, highest: float) -> float:
        numbers = self._numbers(keyword, (1, 2, 3)) or (default,)
        return float(min(max(numbers[0], 0), highest))

    def _numbers(self, keyword: bytes, lengths: tuple[int, ...]) -> tuple[float, ...] | None:
        if keyword not in self.statements:
            return None
        line, text = self.statements[keyword]
        words = [word for word in text.partition(b"#")[0].lower().split() if word not in (b"-halo", b"xyz")]
        if len(words) in lengths and all(re.fullmatch(NUMBER, word) for word in words):
            return floats(words)
        self._source.note(f"{self._path.name}, line {line} is ignored: {as_name(text[:40])!r} is not a valid value")
        return None

    def _map(self, keyword: bytes) -> Texture | None:
        return self._maps.read(self.statements[keyword][1], self._path)[0]
