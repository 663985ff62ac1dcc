"""Light that arrives from all round, as a panorama."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_array, as_flag, as_non_negative, as_number, read_only, refusal
from veduta.color import WHITE, as_color
from veduta.scene.textures import as_pixels, check_size, read_file
from veduta.scene.tracking import Field, Tracked, made_into


class Panorama:
    """An image that never changes, so that what is derived from it outlasts edits to its `Environment`."""

    def __init__(self, image: Any) -> None:
        self.label = "image"
        self.content: bytes | NDArray[Any]
        if isinstance(image, (str, PathLike)):
            self.label = f"image {str(image)!r}"
            self.content = read_file(Path(image), self.label)
        elif isinstance(image, (bytes, bytearray, memoryview)):
            self.content = bytes(image)
        elif hasattr(image, "getpalette") or (pixels := as_array(image, "image")).dtype.kind != "f":
            self.content = as_pixels(image)
        elif pixels.ndim == 3 and pixels.shape[2] in (3, 4):
            check_size(pixels.shape[1], pixels.shape[0], self.label)
            with np.errstate(over="ignore"):  # infinities and NaN are mended later, along with those of files
                self.content = read_only(pixels[..., :3].astype(np.float32))
        else:
            raise refusal("image", "a path, bytes, a Pillow image or an array of shape (H, W, 3)", image)


class Environment(Tracked):
    """A latitude-longitude panorama that lights the scene: an HDR, EXR or ordinary picture, or an array.

    Floats are linear light, and integers are sRGB. The top row is the scene's `up`. With +Y up, the middle column is +X
    and +Z is to its right. `rotation` turns it counter-clockwise about `up`, in degrees. With `background`, it is also
    drawn behind the scene.
    """

    _MARK = "lighting"

    color = Field(as_color)
    intensity = Field(as_non_negative)
    rotation = Field(as_number)
    background = Field(as_flag)

    def __init__(
        self, image: Any, *, color: Any = WHITE, intensity: float = 1.0, rotation: float = 0.0, background: bool = False
    ) -> None:
        self._panorama = Panorama(image)
        self.color = color
        self.intensity = intensity
        self.rotation = rotation
        self.background = background

    @property
    def panorama(self) -> Panorama:
        """The image, before `color`, `intensity` and `rotation` apply."""
        return self._panorama

    def __repr__(self) -> str:
        return f"<Environment of {self._panorama.label}>"


as_environment = made_into(Environment)
