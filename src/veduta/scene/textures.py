"""Images for materials. A file's pixels stay encoded until something samples them."""

from copy import copy
from dataclasses import dataclass
from io import BytesIO
from math import cos, radians, sin
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import MAX_SIDE, as_array, as_choice, as_integer, as_number, as_text, read_only, refusal
from veduta.errors import SceneError
from veduta.scene.tracking import made_into

WRAPS = ("repeat", "clamp", "mirror")
FILTERS = ("nearest", "bilinear", "trilinear", "anisotropic")
CHANNELS = ("r", "g", "b", "a")
UNMOVED = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
MOST_UV_SETS = 8


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Texture:
    """An immutable image, from a path, encoded bytes, an array or a Pillow image. UV (0, 0) is its top-left.

    `wrap` is "repeat", "clamp" or "mirror", or a pair for U and V. `filter` is "nearest", "bilinear", "trilinear" or
    "anisotropic". It is taken as sRGB where it gives a colour, and as it is stored where it gives a number or a normal.
    """

    image: bytes | NDArray[Any]
    """An encoded file, or pixels of shape (H, W, 1 to 4) as uint8, uint16 or float32."""
    size: tuple[int, int]
    wrap: tuple[str, str]
    filter: str
    name: str | None
    channel: str | None = None
    uv_set: int = 0
    uv_matrix: tuple[float, ...] = UNMOVED
    """Two rows of three, which take (u, v, 1) to the place in the image."""
    _original: "Texture | None" = None

    def __init__(
        self,
        image: Any,
        *,
        wrap: str | tuple[str, str] = "repeat",
        filter: str = "anisotropic",
        name: str | None = None,
    ) -> None:
        pair = wrap if isinstance(wrap, (tuple, list)) and len(wrap) == 2 else (wrap, wrap)
        label = "image"
        if isinstance(image, (str, PathLike)):
            path = Path(image)
            label, name = f"image {str(path)!r}", name or path.name
            image = read_file(path, label)
        if isinstance(image, (bytes, bytearray, memoryview)):
            image = bytes(image)
            size = encoded_size(image, label)
        else:
            image = as_pixels(image)
            size = image.shape[1::-1]
        vars(self).update(
            image=image,
            size=size,
            wrap=tuple(as_choice(mode, "wrap", WRAPS) for mode in pair),
            filter=as_choice(filter, "filter", FILTERS),
            name=None if name is None else as_text(name, "name"),
        )

    @property
    def original(self) -> "Texture":
        """The texture that this was made from by `using`, or itself. They share their decoded pixels."""
        return self._original or self

    def using(
        self,
        *,
        channel: str | None = None,
        uv_set: int = 0,
        offset: Any = (0, 0),
        rotation: float = 0.0,
        scale: Any = (1, 1),
    ) -> "Texture":
        """The same image, read another way.

        `channel` ("r", "g", "b" or "a") is the one to read where a single number is wanted. `uv_set` 0 is the mesh's
        `uv`, and 1 up are its `extra_uv`. Coordinates are scaled, turned counter-clockwise by degrees, then offset.
        """
        (right, down), (wide, tall) = _as_pair(offset, "offset"), _as_pair(scale, "scale")
        turn = radians(as_number(rotation, "rotation"))
        other = copy(self)
        vars(other).update(
            _original=self.original,
            channel=None if channel is None else as_choice(channel, "channel", CHANNELS),
            uv_set=as_integer(uv_set, "uv_set", 0, MOST_UV_SETS - 1),
            uv_matrix=(wide * cos(turn), tall * sin(turn), right, -wide * sin(turn), tall * cos(turn), down),
        )
        return other

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self.image, np.ndarray):
            read_only(self.image)

    def __repr__(self) -> str:
        return f"<Texture {self.size[0]}x{self.size[1]}{f' {self.name!r}' if self.name else ''}>"


as_texture = made_into(Texture)


def _as_pair(value: Any, name: str) -> list[float]:
    parts = as_array(value, name)
    if parts.shape not in ((), (2,)):
        raise refusal(name, "a number, or one each for U and V", value)
    return [as_number(part, name, -1e9, 1e9) for part in np.broadcast_to(parts, 2)]


def read_file(path: Path, label: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SceneError(f"{label} cannot be read: {error.strerror}") from None


def encoded_size(data: bytes, label: str) -> tuple[int, int]:
    from PIL import Image

    try:
        with Image.open(BytesIO(data)) as header:
            size = header.size
    except Image.DecompressionBombError:
        raise SceneError(f"{label} has too many pixels to decode safely; scale it down") from None
    except (OSError, ValueError):
        raise SceneError(f"{label} is damaged, or not a picture in a format such as PNG, JPEG or WebP") from None
    check_size(*size, label)
    return size


def check_size(width: int, height: int, label: str) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise SceneError(f"{label} must have sides of 1 to {MAX_SIDE:,} pixels, not {width}x{height}")


def as_pixels(image: Any) -> NDArray[Any]:
    """An array or a Pillow image in the form of `Texture.image`."""
    if hasattr(image, "getpalette"):
        image = _plain_picture(image)
    pixels = as_array(image, "image")
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or not 1 <= pixels.shape[2] <= 4:
        raise refusal("image", "a path, bytes, a Pillow image or an array of shape (H, W) or (H, W, 1 to 4)", image)
    check_size(pixels.shape[1], pixels.shape[0], "image")
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return read_only(pixels.astype(f"u{pixels.itemsize}", order="C", copy=not hasattr(image, "getpalette")))
    dtype, full = (np.float32, 1) if pixels.dtype.kind in "fb" else (np.uint8, 255)
    low, high = float(pixels.min()), float(pixels.max())
    if not -0.01 < low <= high < full + 0.01:  # resampling overshoots a little
        raise SceneError(f"image must hold floats from 0 to 1 or integers from 0 to 255, not {low:g} to {high:g}")
    return read_only(np.ascontiguousarray(np.clip(pixels.astype(dtype), 0, full)))


def _plain_picture(image: Any) -> Any:
    """A Pillow image whose array is grey, RGB or RGBA, which a palette, a colour key or CMYK would not give."""
    try:
        image.load()
    except OSError as error:
        raise SceneError(f"image is damaged: {error}") from None
    if image.mode.startswith(("I", "F")):
        return image
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode == "L" else image.convert("RGB")
