"""NumPy's own files, which hold any output exactly."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def encode_npy(array: NDArray[Any]) -> bytes:
    """Encode one array."""
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def encode_npz(arrays: Mapping[str, Any]) -> bytes:
    """Encode named arrays, uncompressed: deflating floats takes far longer than rendering them."""
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()
