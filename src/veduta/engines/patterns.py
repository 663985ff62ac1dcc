"""Where in a pixel the samples are."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from veduta.raster.tiles import SUBPIXELS

# Vulkan's standard positions, in sixteenths of a pixel from its top-left corner.
POSITIONS = {
    1: [(8, 8)],
    4: [(6, 2), (14, 6), (2, 10), (10, 14)],
    16: [
        (9, 9), (7, 5), (5, 10), (12, 7), (3, 6), (10, 13), (13, 11), (11, 3),
        (6, 14), (8, 1), (4, 2), (2, 12), (0, 8), (15, 4), (14, 15), (1, 0),
    ],
}  # fmt: skip


@cache
def sample_pattern(samples: int, add_center: bool) -> NDArray[np.int32]:
    """`Tile.pattern` for colour's samples, if any, and then perhaps one at the centre."""
    sixteenths = np.array(POSITIONS.get(samples, []) + POSITIONS[1] * add_center, np.int32).reshape(-1, 2)
    return np.pad(sixteenths * (SUBPIXELS // 16), ((0, 0), (0, 2)))
