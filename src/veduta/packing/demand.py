"""Decodes a scene's textures in parallel; and where there are many, only those that a frame turns out to read."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from veduta.packing.materials import textures_used
from veduta.packing.textures import ALPHA, decode_texture, pack_texture
from veduta.scene.materials import Material
from veduta.scene.textures import Texture
from veduta.simd.pool import for_each

T = TypeVar("T")
_FEW = 8  # decoding this many for nothing costs about as much as drawing twice


class SceneTextures:
    """The textures of some materials. A few are decoded at once; the rest wait until a kernel misses them."""

    def __init__(self, materials: Iterable[Material], linear_light: bool, with_color: bool, threads: int) -> None:
        readings: dict[Texture, set[int]] = {}
        for material in materials:
            for use in textures_used(material, with_color):
                readings.setdefault(use.texture.original, set()).update(use.readings(linear_light))

        def prepare(texture: Texture) -> None:
            pack_texture(texture, readings[texture])
            if len(readings) <= _FEW or ALPHA in readings[texture] or not isinstance(texture.image, bytes):
                decode_texture(texture)

        for_each(prepare, list(readings), threads)
        self._waiting = _undecoded(readings)

    def decode_all(self, threads: int) -> None:
        if self._waiting:
            for_each(decode_texture, self._waiting, threads)
            self._waiting = []

    def supply(self, draw: Callable[[], T], threads: int) -> T:
        """Call `draw` until it has missed no texture."""
        while self._waiting:
            empty = _undecoded(self._waiting)
            result = draw()
            missed = [texture for texture in empty if pack_texture(texture).was_missed[0]]
            for_each(decode_texture, missed, threads)
            self._waiting = _undecoded(empty)
            if not missed:
                return result
        return draw()


def _undecoded(textures: Iterable[Texture]) -> list[Texture]:
    return [texture for texture in textures if pack_texture(texture).empty_readings()]
