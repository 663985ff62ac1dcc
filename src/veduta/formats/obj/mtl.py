"""MTL material libraries."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from veduta.color import Color, linear
from veduta.formats.detection import impostor
from veduta.formats.obj.statements import without_comment
from veduta.formats.source import Source
from veduta.formats.text import as_name, as_path, plain_lines
from veduta.formats.vertices import unit_colors
from veduta.scene.materials import Lambert, Material, Phong, Unlit
from veduta.scene.pbr import PBR
from veduta.scene.textures import Texture

_NUMBER = rb"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
# Options come before the file name, which may have spaces. These take a run of numbers or a single word.
_MAP_OPTION = (
    rb"(?i)-(o|s|t|mm)((?:\s+" + _NUMBER + rb"(?=\s)){1,3})\s+"
    rb"|-(blendu|blendv|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+)\s+"
)
_NO_MATERIAL = {b"", b"(null)", b"none", b"default"}
_DEFAULT_GREY = 0.8


class Look(NamedTuple):
    """A material, and how it shifts texture coordinates (whose V still runs upward)."""

    material: Material | None
    uv_scale: tuple[float, ...] = (1, 1)
    uv_offset: tuple[float, ...] = (0, 0)


class _Map(NamedTuple):
    texture: Texture
    scale: tuple[float, ...]
    offset: tuple[float, ...]


class Library:
    """The materials of all the MTL files that a model names. Only those that it uses are made."""

    def __init__(self, source: Source, statements: list[bytes]) -> None:
        self._source = source
        self._definitions: dict[bytes, _Definition] = {}
        self._looks: dict[tuple[bytes, bool], Look] = {}
        # One statement may name several files, and a name may have spaces.
        names = [name for text in statements for name in re.split(rb'(?i)(?:(?<=\.mtl)|(?<=\.mtl"))\s+', text) if name]
        outcomes = [self._read(as_path(name)) for name in dict.fromkeys(names)]
        self._is_complete = bool(outcomes) and all(outcomes)

    def look(self, name: bytes, *, has_uv: bool) -> Look:
        """The material for faces. Those without texture coordinates ignore its textures."""
        if (name, has_uv) not in self._looks:
            definition = self._definition(name)
            self._looks[name, has_uv] = Look(None) if definition is None else definition.look(has_uv)
        return self._looks[name, has_uv]

    def for_strokes(self, name: bytes) -> Material | None:
        """The material for lines and points, which are not lit."""
        material = self.look(name, has_uv=False).material
        return None if material is None else Unlit(material.color, opacity=material.opacity, name=material.name)

    def _definition(self, name: bytes) -> "_Definition | None":
        found = self._definitions.get(name)
        if found is None:
            found = next((value for key, value in self._definitions.items() if key.lower() == name.lower()), None)
        if found is None and self._is_complete and name.lower() not in _NO_MATERIAL:
            self._source.note(f"the material {as_name(name)!r} is in no MTL file")
        return found

    def _read(self, reference: str) -> bool:
        path = self._source.find(reference)
        if path is None:
            return False
        try:
            text = plain_lines(path.read_bytes())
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
                current = _Definition(self._source, path, without_comment(remainder))
                self._definitions.setdefault(current.name, current)  # the first library that has a name wins
            elif current is not None:
                current.statements[keyword.lower()] = number, remainder
        return True


class _Definition:
    """What follows one `newmtl`."""

    def __init__(self, source: Source, path: Path, name: bytes) -> None:
        self._source = source
        self._path = path
        self.name = name
        self.statements: dict[bytes, tuple[int, bytes]] = {}  # by keyword: the line number and the text

    def look(self, has_uv: bool) -> Look:
        diffuse, mask, glow = (self._map(key) if has_uv else None for key in (b"map_kd", b"map_d", b"map_ke"))
        color = self._color(b"kd", 1 if diffuse else _DEFAULT_GREY)
        if diffuse and not any(color):  # Maya writes black where a texture takes the colour's place
            color = (1.0, 1.0, 1.0)
        # Tr is 1 - d, but MeshLab and others write 1 for an opaque surface.
        transparency = self._number(b"tr", 0, 1)
        options: dict[str, Any] = {
            "name": as_name(self.name),
            "opacity": self._number(b"d", 1 - transparency if transparency < 1 else 1, 1),
            "texture": diffuse.texture if diffuse else None,
            # Naming the colour map again is the usual way to ask for its alpha channel, which applies anyway.
            "opacity_texture": mask.texture if mask and not (diffuse and mask.texture is diffuse.texture) else None,
        }
        placements = [(image.scale, image.offset) for image in (diffuse, mask, glow) if image]
        if len(set(placements)) > 1:
            self._source.omit("different -o or -s options within a material")
        return Look(self._material(color, glow, options), *(placements[0] if placements else ()))

    def _material(self, color: tuple[float, ...], glow: _Map | None, options: dict[str, Any]) -> Material:
        model = self._number(b"illum", 2, math.inf)
        if model == 0:
            return Unlit(color, **options)
        options |= {"emissive": self._emission(glow), "emissive_texture": glow.texture if glow else None}
        if b"pr" in self.statements or b"pm" in self.statements:
            return PBR(color, metallic=self._number(b"pm", 0, 1), roughness=self._number(b"pr", 0.5, 1), **options)
        specular, shininess = self._color(b"ks", 0), self._number(b"ns", 32, 1e5)
        if model in (3, 5):
            return Phong(color, specular=specular, shininess=max(shininess, 1), mirror=specular, **options)
        # An exponent of 0 would spread the highlight over the whole surface; exporters mean that there is none.
        if model == 1 or shininess < 1 or not any(specular):
            return Lambert(color, **options)
        return Phong(color, specular=specular, shininess=shininess, **options)

    def _emission(self, glow: _Map | None) -> Color:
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
        if len(words) in lengths and all(re.fullmatch(_NUMBER, word) for word in words):
            return _floats(words)
        self._source.note(f"{self._path.name}, line {line} is ignored: {as_name(text[:40])!r} is not a valid value")
        return None

    def _map(self, keyword: bytes) -> _Map | None:
        _, text = self.statements.get(keyword, (0, b""))
        options = {}
        while option := re.match(_MAP_OPTION, text):
            options[(option[1] or option[3]).lower()] = (option[2] or option[4]).lower()
            text = text[option.end() :]
        if not (reference := as_path(without_comment(text))):
            return None
        wrap = "clamp" if options.get(b"clamp") == b"on" else "repeat"
        texture = self._source.texture(self._source.find(reference, self._path), reference, (wrap, wrap))
        scale, offset = _floats(options.get(b"s", b"").split()), _floats(options.get(b"o", b"").split())
        return None if texture is None else _Map(texture, (*scale, 1, 1)[:2], (*offset, 0, 0)[:2])


def _floats(words: list[bytes]) -> tuple[float, ...]:
    return tuple(float(word.replace(b",", b".")) for word in words)
