"""A PNG writer built for speed: one row filter, done by NumPy, and ISA-L's deflate."""

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPE_BY_CHANNELS = {1: 0, 3: 2, 4: 6}
_UP_FILTER = 2
_DEFLATE_LEVEL = 1


def encode_png(pixels: NDArray[Any], text: Mapping[str, str] | None = None) -> bytes:
    """Encode grey, RGB or RGBA pixels of uint8 or uint16, with optional Latin-1 notes."""
    height, width, channels = np.atleast_3d(pixels).shape
    header = struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, _COLOR_TYPE_BY_CHANNELS[channels])
    chunks = [
        _chunk(b"IHDR", header),
        *(_chunk(b"tEXt", f"{key}\0{value}".encode("latin-1")) for key, value in (text or {}).items()),
        _chunk(b"IDAT", isal_zlib.compress(_filtered_rows(pixels).data, _DEFLATE_LEVEL)),
        _chunk(b"IEND", b""),
    ]
    return b"".join([_SIGNATURE, *chunks])


def _filtered_rows(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    """Each row as its bytewise difference from the row above, which turns smooth shading into runs of small values."""
    big_endian = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder(">"))
    rows = big_endian.reshape(len(pixels), -1).view(np.uint8)
    filtered = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _UP_FILTER
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    return filtered


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(data)), kind, data, struct.pack(">I", checksum)])
