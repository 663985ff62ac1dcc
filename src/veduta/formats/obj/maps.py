"""MTL's map statements: options, and then a file name."""

import re
from pathlib import Path

from veduta.formats.bumps import normal_texture
from veduta.formats.obj.statements import without_comment
from veduta.formats.source import Source
from veduta.formats.text import as_path
from veduta.scene.textures import Texture

NUMBER = rb"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
# Options come before the file name, which may have spaces. These take a run of numbers or a single word.
_OPTION = (
    rb"(?i)-(o|s|t|mm|bm)((?:\s+" + NUMBER + rb"(?=\s)){1,3})\s+"
    rb"|-(blendu|blendv|boost|cc|clamp|colorspace|imfchan|texres|type)\s+(\S+)\s+"
)
_TRAILING_STRENGTH = rb"(?i)(?<=\s)-bm\s+(" + NUMBER + rb")$"  # some exporters put this one last
_CHANNELS = {b"r": "r", b"g": "g", b"b": "b", b"m": "a"}


class Maps:
    """Makes the textures of one model's materials."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._normals: dict[tuple[Texture, str | None], Texture | None] = {}

    def read(self, text: bytes, library: Path, *, is_bump: bool = False) -> tuple[Texture | None, float]:
        """The texture of a statement in `library`, and its strength (-bm). A bump map becomes a normal map."""
        reference, options = _split(without_comment(text))
        if not reference:
            return None, 1
        wrap = "clamp" if options.get(b"clamp") == b"on" else "repeat"
        texture = self._source.texture(self._source.find(reference, library), reference, (wrap, wrap))
        channel = _CHANNELS.get(options.get(b"imfchan", b""))
        if texture and is_bump:
            if (texture, channel) not in self._normals:
                self._normals[texture, channel] = normal_texture(self._source, texture, channel)
            texture, channel = self._normals[texture, channel], None

        scale, offset, strength = (floats(options.get(key, b"").split()) for key in (b"s", b"o", b"bm"))
        if texture and (channel or scale or offset):
            (wide, tall), (right, up) = (*scale, 1, 1)[:2], (*offset, 0, 0)[:2]
            texture = texture.using(channel=channel, scale=(wide, tall), offset=(right, 1 - tall - up))  # V ran upward
        return texture, (*strength, 1)[0]


def floats(words: list[bytes]) -> tuple[float, ...]:
    return tuple(float(word.replace(b",", b".")) for word in words)


def _split(text: bytes) -> tuple[str, dict[bytes, bytes]]:
    options = {}
    while option := re.match(_OPTION, text):
        options[(option[1] or option[3]).lower()] = (option[2] or option[4]).lower()
        text = text[option.end() :]
    if trailing := re.search(_TRAILING_STRENGTH, text):
        text, options[b"bm"] = text[: trailing.start()], trailing[1]
    return as_path(text), options
