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
    planes = {"Y": pixels} if pixels.ndim == 2 else dict(zip("RGBA", pixels.transpose(2, 0, 1), strict=False))
    channels = {name: np.ascontiguousarray(plane) for name, plane in planes.items()}
    exr.File({"compression": exr.ZIP_COMPRESSION}, channels).write(file)
    return file.getvalue()
