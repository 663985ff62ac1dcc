"""Steers the C library and Python's collector away from work that gains nothing."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

_LARGEST = (32 << 20) - (64 << 10)
_pauses: list[None] = []
if hasattr(os, "register_at_fork"):  # a child lacks the thread that would end a pause
    os.register_at_fork(after_in_child=lambda: gc.enable() if _pauses else None)


@cache
def keep_freed_blocks() -> None:
    """Keep each frame's memory from going back to the system, only to be faulted in again for the next.

    glibc reuses blocks up to the size of the largest that it has seen freed. This one is never touched.
    """
    np.empty(_LARGEST, np.uint8)


@contextmanager
def making_many_objects() -> Iterator[None]:
    """Pause the search for garbage, which takes a third of the time to make a large scene and finds none in it."""
    if not gc.isenabled():
        yield
        return
    _pauses.append(None)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
        _pauses.pop()
