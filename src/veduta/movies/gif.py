"""Animated GIF, a frame at a time. Pillow compresses each; its own animation writer would hold them all in memory."""

import struct
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

_LOOP_FOREVER = b"\x21\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_TRAILER = b"\x3b"


class GifEncoder:
    KEEPS_ALPHA = False  # its one bit of it would leave jagged edges
    MAX_FPS = 50  # browsers show a frame of under 2 centiseconds for 10

    def __init__(self, file: BinaryIO, fps: float, quality: int | None) -> None:
        self._file, self._fps = file, fps

    def add(self, pixels: NDArray[np.uint8], index: int) -> None:
        from PIL import GifImagePlugin, Image

        picture = Image.fromarray(pixels)
        if index == 0:
            self._file.write(b"GIF89a" + struct.pack("<HH3x", *picture.size) + _LOOP_FOREVER)
        # Rounding the moments, not the delays, keeps the movie's length.
        centiseconds = round(100 * (index + 1) / self._fps) - round(100 * index / self._fps)
        # Median cut would lose small, vivid details. One round of k-means then makes flat areas exact.
        indexed = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=picture.width * picture.height)
        self._file.writelines(GifImagePlugin.getdata(indexed, duration=10 * centiseconds, include_color_table=True))

    def finish(self) -> None:
        self._file.write(_TRAILER)

    def close(self) -> None:
        """It holds nothing but the caller's file."""
