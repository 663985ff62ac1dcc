"""Which output can go into which kind of file, and how it is stored there."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.engines.outputs import OUTPUTS, check_output
from veduta.engines.previews import make_preview
from veduta.errors import SceneError
from veduta.formats.pictures.arrays import encode_npy, encode_npz
from veduta.formats.pictures.exr import encode_exr, exr_library
from veduta.formats.pictures.pillow import encode_jpeg, encode_tiff, encode_webp
from veduta.formats.pictures.png import encode_png

LENGTHS = ("depth", "distance")
_IDS = ("object_id", "face_id")
_BOUNDED = ("normal", "camera_normal", "albedo", "barycentric")  # their previews are a fixed, reversible mapping
_OUTPUTS_BY_FORMAT = {
    "png": ("color", *_BOUNDED, *LENGTHS, *_IDS),
    "jpeg": ("color",),
    "webp": ("color", *_BOUNDED),
    "tiff": ("color", *LENGTHS, *_IDS),
    "exr": tuple(name for name in OUTPUTS if name not in _IDS),
    "npy": tuple(OUTPUTS),
    "npz": tuple(OUTPUTS),
}
_ALIASES = {"jpg": "jpeg", "tif": "tiff"}
_UINT16_MAX = 65535


def as_format(name: object) -> str:
    """The format that a name or a suffix stands for, such as "jpeg" for ".JPG"."""
    spelling = str(name).lower().removeprefix(".")
    format = _ALIASES.get(spelling, spelling)
    if format not in _OUTPUTS_BY_FORMAT:
        raise SceneError(f"cannot write the format {name!r}; use one of {', '.join(_OUTPUTS_BY_FORMAT)}")
    return format


def format_of(path: Path) -> str:
    """The format that a file's suffix asks for."""
    if not path.suffix:
        raise SceneError(f"the file name {str(path)!r} does not say its format; end it in a suffix such as .png")
    return as_format(path.suffix)


def holds(format: str, output: str, depth_scale: float | None) -> bool:
    """Whether a file of this format can store the values of an output."""
    if format == "png" and output in LENGTHS:
        return depth_scale is not None
    return output in _OUTPUTS_BY_FORMAT[format]


@dataclass(frozen=True)
class Encoding:
    """A way to write one output. Making it checks everything that can be known before rendering."""

    format: str
    output: str
    depth_scale: float | None = None
    quality: int | None = None
    preview: bool = False

    def __post_init__(self) -> None:
        check_output(self.output)
        self._check_format()
        if self.depth_scale is not None:
            if not (isinstance(self.depth_scale, Real) and 0 < self.depth_scale < math.inf):
                raise SceneError(f"depth_scale must be a positive number, not {self.depth_scale!r}")
            if self.format != "png" or self.output not in LENGTHS or self.preview:
                raise SceneError("depth_scale is only for the values of depth or distance in a PNG; leave it out")
        if self.quality is not None:
            if not (isinstance(self.quality, Integral) and 1 <= self.quality <= 100):
                raise SceneError(f"quality must be a whole number from 1 to 100, not {self.quality!r}")
            if self.format not in ("jpeg", "webp"):
                raise SceneError("quality is only for JPEG and WebP; leave it out")

    @property
    def needs(self) -> tuple[str, ...]:
        """The outputs that it is made from. In an EXR, a picture is its light and its alpha."""
        return ("color", "radiance") if (self.format, self.output) == ("exr", "color") else (self.output,)

    def _check_format(self) -> None:
        if self.format == "exr":
            exr_library()
        if self.preview and self.format in ("exr", "npy", "npz"):
            raise SceneError("a preview is a picture; save it as PNG, JPEG, WebP or TIFF")
        if self.preview or holds(self.format, self.output, self.depth_scale):
            return
        cures = "save it as .npy, or ask for a picture to look at with preview=True (--preview)"
        if self.output in LENGTHS and self.format == "png":
            raise SceneError(
                f"{self.output} in a PNG needs depth_scale= (--depth-scale), the length that a stored 1 stands for, "
                f"such as 0.001 to store metres as millimetres; or {cures}"
            )
        raise SceneError(f"{self.format.upper()} cannot hold the values of {self.output}; {cures}")

    def encode(self, arrays: Mapping[str, NDArray[Any]]) -> bytes:
        """The file's bytes, from a frame's arrays."""
        if self.format == "npz":
            return encode_npz(arrays)
        values = arrays[self.output]
        if self.format == "npy":
            return encode_npy(values)
        if self.format == "exr":
            if self.output == "color":
                values = np.dstack([arrays["radiance"], values[..., 3] / np.float32(255)])
            return encode_exr(values)
        if self.preview or self.output in _BOUNDED or self.format == "jpeg":
            values = make_preview(self.output, values)
        elif self.format == "png" and self.depth_scale is not None:
            return _encode_lengths(self.output, values, float(self.depth_scale))
        elif self.format == "png" and self.output in _IDS:
            return _encode_ids(self.output, values)
        if self.format == "jpeg":
            return encode_jpeg(values, self.quality)
        if self.format == "webp":
            return encode_webp(values, self.quality)
        return encode_tiff(values) if self.format == "tiff" else encode_png(values)


def choose_encodings(
    outputs: tuple[str, ...], format: str, depth_scale: float | None, quality: int | None, preview: bool = False
) -> dict[str, Encoding]:
    """Each output goes in `format` if that can hold it, as 16-bit PNG if it has a scale, and else as NPY."""
    if depth_scale is not None and set(outputs).isdisjoint(LENGTHS):
        raise SceneError("depth_scale (--depth-scale) is for depth and distance; add one to outputs, or leave it out")
    encodings = {}
    for output in outputs:
        if depth_scale is not None and output in LENGTHS:
            encodings[output] = Encoding("png", output, depth_scale, preview=preview)
        elif preview or holds(format, output, None):
            encodings[output] = Encoding(format, output, None, quality, preview and output != "color")
        else:
            encodings[output] = Encoding("npy", output)
    if quality is not None and all(encoding.quality is None for encoding in encodings.values()):
        raise SceneError("quality is only for JPEG and WebP, and no output is written as one; leave it out")
    return encodings


def _encode_lengths(output: str, lengths: NDArray[np.float32], scale: float) -> bytes:
    with np.errstate(over="ignore"):
        stored = np.rint(lengths / np.float64(scale))
    seen = lengths != 0
    # A stored 0 means that nothing is there, so a surface may not round down to it either.
    if np.any(seen & ~((stored >= 1) & (stored <= _UINT16_MAX))):
        low, high = float(lengths[seen].min()), float(lengths[seen].max())
        snug = 1.01 * high / _UINT16_MAX  # with room for rounding it to three digits
        cure = f"use a depth_scale from {snug:.3g} to {low:.3g}, or " if snug <= low else ""
        raise SceneError(
            f"{output} runs from {low:g} to {high:g}, but a 16-bit PNG with depth_scale={scale:g} holds only "
            f"{scale:g} to {scale * _UINT16_MAX:g}; {cure}save it as .tiff or .npy"
        )
    return encode_png(stored.astype(np.uint16), {"depth_scale": repr(scale)})


def _encode_ids(output: str, ids: NDArray[np.int32]) -> bytes:
    offset = 1 if output == "face_id" else 0  # PNG has no -1, so 0 means "nothing" for both kinds of id
    if ids.min() < -offset or ids.max() > _UINT16_MAX - offset:
        raise SceneError(
            f"{output} runs from {ids.min()} to {ids.max()}, but a 16-bit PNG holds only "
            f"{-offset} to {_UINT16_MAX - offset}; save it as .tiff or .npy"
        )
    return encode_png((ids + offset).astype(np.uint16), {"id_offset": str(offset)})
