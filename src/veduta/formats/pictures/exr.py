"""OpenEXR, which keeps floats exactly."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.extras import import_extra


def exr_library() -> Any:
    return import_extra("OpenEXR", "an EXR file", "hdr")


def encode_exr(pixels: NDArray[np.float32]) -> bytes:
    """One channel as Y, or two to four as R, G, B and A."""
    exr, file = exr_library(), io.BytesIO()
    # The library takes three or four channels as they lie, which saves a copy, but two only apart.
    name = "Y" if pixels.ndim == 2 else "RGBA"[: pixels.shape[2]]
    planes = {"R": pixels[..., 0], "G": pixels[..., 1]} if name == "RG" else {name: pixels}
    channels = {name: np.ascontiguousarray(plane) for name, plane in planes.items()}
    exr.File({"compression": exr.ZIP_COMPRESSION}, channels).write(file)
    return file.getvalue()
