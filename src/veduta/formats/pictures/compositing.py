"""Laying a picture with straight alpha over a colour or a photo.

The blend is done on the stored sRGB values, so the result is what a browser or an image editor shows for the PNG.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.color import as_color
from veduta.errors import SceneError


def over_color(rgba: NDArray[np.uint8], background: Any) -> NDArray[np.uint8]:
    """`rgba` over one opaque colour, as new RGB pixels."""
    *rgb, alpha = as_color(background, "background")
    if alpha < 1:
        raise SceneError(f"background must be opaque, not {background!r}; frame.color keeps the transparency")
    height, width = rgba.shape[:2]
    canvas = np.empty((height, width, 3), np.uint8)
    canvas[:] = np.tile(to_bytes(np.array(rgb)), (width, 1))  # whole rows copy many times faster than triples
    _paint(canvas, rgba, bgr=False)
    return canvas


def over_photo(rgba: NDArray[np.uint8], photo: Any, *, bgr: bool) -> NDArray[np.uint8]:
    """`rgba` over a photo of the same size, as new pixels in the photo's channel order."""
    canvas = _as_canvas(photo)
    if canvas.shape[:2] != rgba.shape[:2]:
        photo_size, frame_size = canvas.shape[1::-1], rgba.shape[1::-1]
        raise SceneError(f"photo has size {photo_size} and the frame {frame_size}; render with size={photo_size}")
    _paint(canvas, rgba, bgr=bgr)
    return canvas


def to_bytes(fractions: NDArray[Any]) -> NDArray[np.uint8]:
    """Round values from 0 to 1 onto 0 to 255, saturating outside that range."""
    return np.asarray(np.clip(fractions, 0, 1) * np.float32(255) + np.float32(0.5), np.uint8)


def _as_canvas(photo: Any) -> NDArray[np.uint8]:
    """A copy of the photo as (H, W, 3) bytes."""
    if hasattr(photo, "getpalette") and photo.mode in ("1", "P", "LA", "CMYK", "YCbCr"):
        photo = photo.convert("RGBA")  # as an array, such a Pillow image would not be colours
    pixels = np.asarray(photo)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4):
        found = f"shape {pixels.shape}" if pixels.ndim else f"a {type(photo).__name__}"
        raise SceneError(f"photo must be a Pillow image or an array of shape (H, W), (H, W, 3 or 4), not {found}")
    if pixels.dtype.kind == "f" and np.all((pixels > -0.01) & (pixels < 1.01)):  # resampling overshoots a little
        pixels = to_bytes(pixels)
    if pixels.dtype != np.uint8:
        raise SceneError(f"photo must hold uint8, or floats from 0 to 1; convert these {pixels.dtype} values first")
    if np.any(pixels[..., 3:] < 255):
        raise SceneError("photo has transparent pixels; pass photo[..., :3] to ignore its alpha")
    return np.broadcast_to(pixels[..., :3], (*pixels.shape[:2], 3)).copy()


def _paint(canvas: NDArray[np.uint8], rgba: NDArray[np.uint8], *, bgr: bool) -> None:
    """Blend onto a contiguous canvas in place. Opaque pixels are only copied, and clear ones left alone."""
    below, above = canvas.reshape(-1, 3), rgba.reshape(-1, 4)
    alpha = np.ascontiguousarray(above[:, 3])
    opaque = alpha == 255
    partial = np.flatnonzero(alpha - np.uint8(1) < 254)  # 0 wraps round to 255
    weight = alpha[partial].astype(np.uint16)
    # One channel at a time, because NumPy is slow over a last axis of length 3.
    for old, new in zip(below.T, above.T[2::-1] if bgr else above.T[:3], strict=True):
        np.copyto(old, new, where=opaque)
        old[partial] = (new[partial] * weight + old[partial] * (255 - weight) + 127) // 255
