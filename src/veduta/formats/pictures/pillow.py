"""JPEG, WebP and TIFF, written by Pillow."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.errors import SceneError

_WEBP_MAX_SIDE = 16383


def encode_jpeg(rgb: NDArray[np.uint8], quality: int | None = None) -> bytes:
    """Encode RGB pixels, at quality 90 by default."""
    # Subsampled chroma would smear the sharp coloured edges that renderings are made of.
    return _encode(rgb, "JPEG", quality=quality or 90, subsampling="4:4:4")


def encode_webp(pixels: NDArray[np.uint8], quality: int | None = None) -> bytes:
    """Encode RGB or RGBA pixels, without loss unless a quality is given."""
    if max(pixels.shape) > _WEBP_MAX_SIDE:
        raise SceneError(f"WebP holds at most {_WEBP_MAX_SIDE} pixels a side; save this frame as PNG")
    if quality is None:
        # Here `quality` and `method` set the effort; more of it costs seconds and saves little.
        return _encode(pixels, "WEBP", lossless=True, exact=True, quality=25, method=1)
    return _encode(pixels, "WEBP", quality=quality)


def encode_tiff(pixels: NDArray[Any]) -> bytes:
    """Encode RGB or RGBA bytes, or one channel of float32 or int32, without loss."""
    return _encode(pixels, "TIFF", compression="tiff_adobe_deflate")


def _encode(pixels: NDArray[Any], format: str, **options: object) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()
