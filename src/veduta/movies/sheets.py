"""Contact sheets: every frame of a movie, small, in one picture."""

from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import MAX_SIDE, as_integer, as_size


class ContactSheet:
    """A grid that is filled a frame at a time, row by row. By default it is about twice as wide as one frame.

    A cell is `shrink` times smaller than its frame. It holds averages if `smooth`, else every `shrink`-th pixel.
    """

    pixels: NDArray[np.uint8]

    def __init__(self, count: int, smooth: bool, columns: int | None = None, shrink: int | None = None) -> None:
        self._columns = (
            min(ceil(sqrt(2 * count)), count) if columns is None else as_integer(columns, "columns", 1, MAX_SIDE)
        )
        self._rows = ceil(count / self._columns)
        self._shrink = None if shrink is None else as_integer(shrink, "shrink", 1, MAX_SIDE)
        self._smooth = smooth

    def add(self, color: NDArray[np.uint8], index: int) -> None:
        shrink = self._shrink or self._default_shrink(*color.shape[:2])
        cell = _averaged(color, shrink) if self._smooth else color[::shrink, ::shrink]
        height, width = cell.shape[:2]
        if index == 0:
            size = as_size((self._columns * width, self._rows * height), "the sheet's size")
            self.pixels = np.zeros((size[1], size[0], 4), np.uint8)
        row, column = divmod(index, self._columns)
        self.pixels[row * height : (row + 1) * height, column * width : (column + 1) * width] = cell

    def _default_shrink(self, height: int, width: int) -> int:
        """Enough to make the sheet as wide as two frames, or more if it would then be larger than a picture may be."""
        tallest, widest = max(MAX_SIDE // self._rows, 1), MAX_SIDE // self._columns
        return ceil(max(self._columns / 2, height / tallest, width / widest))


def _averaged(color: NDArray[np.uint8], shrink: int) -> NDArray[np.uint8]:
    from PIL import Image

    return np.asarray(Image.fromarray(color).reduce(shrink))  # Pillow weights the colours by their alpha
