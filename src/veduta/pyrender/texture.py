"""Images for materials."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_choice
from veduta.pyrender.fields import Named
from veduta.pyrender.sampler import Sampler
from veduta.scene.textures import as_pixels
from veduta.scene.tracking import Field

_CHANNELS: dict[str, int | list[int]] = {"R": 0, "RG": [0, 1], "GB": [1, 2], "RGB": [0, 1, 2], "RGBA": [0, 1, 2, 3]}


class Texture(Named):
    """The `source_channels` ("R", "RG", "GB", "RGB" or "RGBA") of an array or a Pillow image. V runs upward."""

    sampler = Field(lambda value, _: value or Sampler())

    def __init__(
        self,
        name: str | None = None,
        sampler: Sampler | None = None,
        source: Any = None,
        source_channels: str | None = None,
        width: int | None = None,
        height: int | None = None,
        tex_type: int | None = None,
        data_format: int | None = None,
    ) -> None:
        self.name, self.sampler, self.source_channels, self.source = name, sampler, source_channels, source
        self.width, self.height, self.tex_type, self.data_format = width, height, tex_type, data_format

    @property
    def source(self) -> NDArray[np.uint8] | None:
        return self._source

    @source.setter
    def source(self, image: Any) -> None:
        self._source = None if image is None else _kept_channels(as_pixels(image), self.source_channels)
        self.revision += 1

    def is_transparent(self, cutoff: float = 1.0) -> bool:
        """Whether any texel's alpha is below `cutoff`."""
        return self.source is not None and self.source_channels == "RGBA" and self.source[..., 3].min() < cutoff * 255


def _kept_channels(pixels: NDArray[Any], channels: str | None) -> NDArray[np.uint8]:
    wanted = _CHANNELS[as_choice(channels, "source_channels", _CHANNELS)]
    if pixels.dtype != np.uint8:
        pixels = (pixels * 255 if pixels.dtype.kind == "f" else pixels >> 8).astype(np.uint8)
    count = pixels.shape[2]
    if count == len(channels or "") > 1:
        return pixels.copy()
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., :3] = pixels[..., : 3 if count > 2 else 1]
    if count % 2 == 0:
        rgba[..., 3] = pixels[..., -1]
    return rgba.take(wanted, axis=2)
