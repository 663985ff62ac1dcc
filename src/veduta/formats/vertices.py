"""Put what files say about vertices into the form that geometry takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.polygons import Indices

UNPAINTED = (0.8, 0.8, 0.8)
_ROWS_AT_ONCE = 1 << 13


def narrowed(positions: NDArray[Any]) -> NDArray[Any]:
    """`positions` as float32 if that loses nothing that the file said, else as float64."""
    if positions.dtype.kind == "f" and positions.dtype.itemsize == 4:
        return positions
    wide = positions.astype(np.float64, copy=False)
    narrow = wide.astype(np.float32)
    worst = 0.0
    for first in range(0, len(wide), _ROWS_AT_ONCE):
        exact = wide[first : first + _ROWS_AT_ONCE]
        error = np.abs(narrow[first : first + _ROWS_AT_ONCE] - exact)
        # Rounding is harmless below the last decimal place written, which the number is a whole multiple of.
        multiple = exact * 10.0 ** -np.ceil(np.log10(2 * error))
        if (np.abs(multiple - np.rint(multiple)) > 1e-14 * np.abs(multiple)).any():
            return wide
        worst = np.fmax.reduce(error, axis=None, initial=worst)
    # A small model far from the origin is bent by rounding, however few its digits.
    extent = max(np.fmax.reduce(axis, initial=-np.inf) - np.fmin.reduce(axis, initial=np.inf) for axis in narrow.T)
    return narrow if worst <= 1e-6 * extent < np.inf else wide


def unit_colors(channels: NDArray[Any]) -> NDArray[np.float32]:
    """RGB or RGBA from 0 to 1. Exporters write 0-1, 0-255 or 0-65535, whatever type they declare."""
    scales = [_full_strength(channels[:, :3])] * 3
    if channels[:, 3:].any():  # an alpha of 0 throughout is a field left unset
        scales.append(_full_strength(channels[:, 3:]))
    colors = np.empty((len(channels), len(scales)), np.float32)
    for column, scale in enumerate(scales):  # NumPy is slow along short rows
        np.divide(channels[:, column], scale, out=colors[:, column], dtype=np.float32)
    if channels.dtype.kind == "f":
        np.nan_to_num(colors, copy=False, posinf=0, neginf=0)
    return colors.clip(0, 1, out=colors)


def _full_strength(values: NDArray[Any]) -> int:
    if values.dtype == np.uint8:
        return 255
    top = values.max(initial=0, where=np.isfinite(values))
    return 65535 if top > 256 else 255 if top >= 2 or values.dtype.kind != "f" else 1


def trailing_colors(values: NDArray[Any], starts: Indices, ends: Indices) -> NDArray[np.float32] | None:
    """RGBA for each row, from `values[start:end]` where that is three or four numbers. None if it never is."""
    widths = ends - starts
    colored, has_alpha = (widths == 3) | (widths == 4), widths == 4
    if not colored.any():
        return None
    colors = np.full((len(starts), 4), (*UNPAINTED, 1), np.float32)
    colors[colored, :3] = unit_colors(values[starts[colored, None] + np.arange(3)])
    with_alpha = unit_colors(values[starts[has_alpha, None] + np.arange(4)])
    if with_alpha.shape[1] == 4:
        colors[has_alpha, 3] = with_alpha[:, 3]
    return colors


def top_left_uv(uv: NDArray[Any]) -> NDArray[np.float32]:
    """Texture coordinates whose V ran upward, with V running downward."""
    flipped = np.nan_to_num(uv.astype(np.float32), copy=False, posinf=0, neginf=0)
    flipped[:, 1] = 1 - flipped[:, 1]
    return flipped


def usable_normals(normals: NDArray[Any] | None) -> NDArray[Any] | None:
    """`normals`, or None if they are only placeholders or are damaged."""
    return normals if normals is not None and normals.any() and np.isfinite(normals).all() else None


def compact(indices: Indices) -> tuple[Indices, Indices]:
    """The distinct `indices` in order, and `indices` renumbered to count through those."""
    low, high = int(indices.min()), int(indices.max())
    if high - low > 16 * indices.size:  # too scattered for a table
        distinct, renumbered = np.unique(indices, return_inverse=True)
        return distinct, renumbered.reshape(indices.shape)
    shifted = indices - low
    used = np.zeros(high - low + 1, bool)
    used[shifted] = True
    return np.flatnonzero(used) + low, (np.cumsum(used, dtype=np.int32) - 1)[shifted]


def split_seams(corners: Indices, labels: Indices, vertex_count: int) -> tuple[Indices, Indices, Indices]:
    """Copy vertices until all the corners at a vertex have the same label, such as a texture coordinate's number.

    Returns the new corners, and for each new vertex the old one and one corner at it (0 if it has none).
    The old vertices keep their numbers, and the copies follow.
    """
    examples = np.zeros(vertex_count, np.int64)
    examples[corners[::-1]] = np.arange(len(corners) - 1, -1, -1, dtype=np.int32)
    others = np.flatnonzero(labels[examples][corners] != labels)
    others = others[np.lexsort((labels[others], corners[others]))]
    is_new = np.ones(len(others), bool)
    is_new[1:] = (np.diff(corners[others]) != 0) | (np.diff(labels[others]) != 0)
    split = corners.astype(np.int32)
    split[others] = vertex_count - 1 + np.cumsum(is_new)
    copies = others[is_new]
    return split, np.concatenate([np.arange(vertex_count), corners[copies]]), np.concatenate([examples, copies])


def share_corners(
    corners: Indices, vertex_count: int, attributes: Mapping[str, tuple[NDArray[Any], Indices]]
) -> tuple[Indices, Indices, dict[str, Any]]:
    """Index attributes together, as a mesh does, when each has a table and a row in that for each corner.

    Returns the new corners, the old vertex for each new one, and the attributes of the new vertices.
    """
    if not attributes:
        return corners, np.arange(vertex_count), {}
    labels: Indices = np.zeros(len(corners), np.int64)
    for number, (table, rows) in enumerate(attributes.values()):
        if number > 1:  # a third factor could overflow
            labels = compact(labels)[1].astype(np.int64)
        labels = labels * len(table) + rows
    corners, originals, examples = split_seams(corners, labels, vertex_count)
    return corners, originals, {name: table[rows[examples]] for name, (table, rows) in attributes.items()}


def rows_by_key(keys: list[NDArray[Any]]) -> list[tuple[list[int], Indices | slice]]:
    """Each distinct combination of keys with the rows that have it, in the order in which they first appear."""
    if not len(keys[0]):
        return []
    varying = [key for key in keys if (key != key[0]).any()]
    if not varying:
        return [([int(key[0]) for key in keys], slice(None))]
    order = np.lexsort(varying)
    changes = np.logical_or.reduce([np.diff(key[order]) != 0 for key in varying])
    runs = sorted(np.split(order, np.flatnonzero(changes) + 1), key=lambda rows: rows[0])
    return [([int(key[rows[0]]) for key in keys], rows) for rows in runs]


def rows_of(array: NDArray[Any] | None, rows: Indices | slice) -> NDArray[Any] | None:
    """Some rows of an attribute that may be absent."""
    return None if array is None else array[rows]
