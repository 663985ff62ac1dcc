"""Keeps the C library from handing each frame's memory back to the system, only to fault it in again for the next."""

from functools import cache

import numpy as np

_LARGEST = (32 << 20) - (64 << 10)


@cache
def keep_freed_blocks() -> None:
    """glibc reuses blocks up to the size of the largest that it has seen freed. This one is never touched."""
    np.empty(_LARGEST, np.uint8)
