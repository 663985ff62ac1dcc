"""Animated WebP, a frame at a time: the chunks of still pictures, wrapped as the WebP container specification says."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from veduta.errors import SceneError
from veduta.formats.pictures.pillow import encode_webp

_HEADER_SIZE = 12  # "RIFF", the size of the rest, "WEBP"
_MAX_FILE_SIZE = 2**32 - 2
_ANIMATED_WITH_ALPHA = b"\x12\x00\x00\x00"
_CLEAR_AND_ENDLESS = bytes(6)  # the background colour, and the number of loops
_REPLACE_WITHOUT_BLENDING = b"\x02"


class WebpEncoder:
    KEEPS_ALPHA = True
    MAX_FPS = 90  # browsers show a frame of 10 milliseconds or less for 100

    def __init__(self, file: BinaryIO, fps: float, quality: int | None) -> None:
        self._file, self._fps, self._quality = file, fps, quality

    def add(self, pixels: NDArray[np.uint8], index: int) -> None:
        height, width = pixels.shape[:2]
        size = _little(width - 1, 3) + _little(height - 1, 3)
        if index == 0:
            self._file.write(b"RIFF\0\0\0\0WEBP")  # `finish` fills in the size
            self._file.write(_chunk(b"VP8X", _ANIMATED_WITH_ALPHA + size) + _chunk(b"ANIM", _CLEAR_AND_ENDLESS))
        milliseconds = round(1000 * (index + 1) / self._fps) - round(1000 * index / self._fps)
        placing = bytes(6) + size + _little(milliseconds, 3) + _REPLACE_WITHOUT_BLENDING
        self._file.write(_chunk(b"ANMF", b"".join([placing, *_image_chunks(encode_webp(pixels, self._quality))])))
        if self._file.tell() > _MAX_FILE_SIZE:
            raise SceneError("a WebP file holds at most 4 GB; give a quality, or save this movie as MP4")

    def finish(self) -> None:
        rest = self._file.tell() - 8
        self._file.seek(4)
        self._file.write(_little(rest, 4))

    def close(self) -> None:
        """It holds nothing but the caller's file."""


def _image_chunks(still: bytes) -> Iterator[bytes]:
    start = _HEADER_SIZE
    while start < len(still):
        size = int.from_bytes(still[start + 4 : start + 8], "little")
        end = start + 8 + size + size % 2
        if still[start : start + 4] in (b"ALPH", b"VP8 ", b"VP8L"):
            yield still[start:end]
        start = end


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + _little(len(data), 4) + data + bytes(len(data) % 2)


def _little(number: int, length: int) -> bytes:
    return number.to_bytes(length, "little")
