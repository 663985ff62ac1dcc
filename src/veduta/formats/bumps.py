"""Bump maps. Files give both height maps and normal maps that name, so the pixels have to tell."""

from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.source import Source
from veduta.scene.textures import Texture

_RELIEF = 0.01  # how far white stands above black, as a share of the picture's width


def normal_texture(source: Source, bump: Texture, channel: str | None = None) -> Texture | None:
    """`bump` if it plainly holds normals, else the normals of its heights: its luminance, or one `channel`."""
    from PIL import Image

    assert isinstance(bump.image, bytes)
    try:
        with Image.open(BytesIO(bump.image)) as picture:
            if channel is None and _holds_normals(picture):
                return bump
        source.reserve(f"bump map {bump.name!r}", bump.size[0] * bump.size[1] * 3)
        with Image.open(BytesIO(bump.image)) as picture:
            heights = _heights(picture, channel)
    except (OSError, ValueError, SyntaxError):
        source.note(f"the texture {bump.name!r} is left out (it is damaged)")
        return None
    return Texture(_normals(heights, is_tiled=bump.wrap[0] == "repeat"), wrap=bump.wrap, name=bump.name)


def _holds_normals(picture: Any) -> bool:
    """Normals mostly face outward, so on average they are the blue of (0, 0, 1), or a little duller."""
    if picture.mode not in ("RGB", "RGBA", "P"):
        return False
    picture.draft("RGB", (64, 64))  # a JPEG need not be decoded in full
    samples = np.asarray(picture.resize((64, 64), resample=0).convert("RGB")).reshape(-1, 3)
    right, up, out = samples[samples.any(axis=1)].sum(axis=0) / samples.any(axis=1).sum()  # bakers leave black margins
    return bool(abs(right - 128) < 24 and abs(up - 128) < 24 and out > 190)


def _heights(picture: Any, channel: str | None) -> NDArray[np.float32]:
    if picture.mode.startswith("I"):
        return np.asarray(picture, np.float32) / np.float32(65535)
    levels = picture.convert("RGBA").getchannel(channel.upper()) if channel else picture.convert("RGBA").convert("L")
    return np.asarray(levels, np.float32) / np.float32(255)


def _normals(heights: NDArray[np.float32], *, is_tiled: bool) -> NDArray[np.uint8]:
    """A normal leans away from the rising ground. Green is up, and rows run down."""
    padded = np.pad(heights, 1, "wrap") if is_tiled else np.pad(heights, 1, "edge")
    gain = np.float32(_RELIEF * heights.shape[1] / 2)
    right, up = gain * (padded[1:-1, :-2] - padded[1:-1, 2:]), gain * (padded[2:, 1:-1] - padded[:-2, 1:-1])
    scale = 127.5 / np.sqrt(right * right + up * up + 1)
    return np.stack([(part + 128).astype(np.uint8) for part in (right * scale, up * scale, scale)], axis=2)
