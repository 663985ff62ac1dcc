"""Turn polygons, strips and polylines into triangles and segments, keeping their order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]

_POLYGONS_AT_ONCE = 1 << 14


def spans(starts: Indices, lengths: Indices) -> Indices:
    """The ranges `start` to `start + length`, end to end."""
    ends = np.cumsum(lengths)
    indices: Indices = np.repeat(starts - (ends - lengths), lengths)
    indices += np.arange(len(indices))
    return indices


def run_starts(lengths: Indices) -> Indices:
    """Where each run begins when runs of these lengths are laid end to end."""
    return np.cumsum(lengths) - lengths


def segments(sizes: Indices) -> Indices:
    """The (S, 2) corner numbers of polylines that have `sizes` corners each."""
    return spans(run_starts(sizes), np.maximum(sizes - 1, 0))[:, None] + np.arange(2)


def strip_triangles(sizes: Indices) -> Indices:
    """The (F, 3) corner numbers of triangle strips that have `sizes` corners each."""
    starts, counts = run_starts(sizes), np.maximum(sizes - 2, 0)
    first = spans(starts, counts)
    odd = (first - np.repeat(starts, counts)) & 1  # these swap their last two corners, to keep the winding
    return np.stack([first, first + 1 + odd, first + 2 - odd], axis=1)


def triangulate(positions: NDArray[Any], corners: Indices, sizes: Indices) -> Indices | slice:
    """Which corners make triangles, three by three: a polygon of n corners gives n - 2, in its own place.

    `corners` are rows of `positions`, for all polygons end to end. The result indexes any per-corner array.
    """
    if (sizes == 3).all():
        return slice(None)
    starts, counts = run_starts(sizes)[sizes > 2], sizes[sizes > 2] - 2
    pieces = [np.empty((0, 3), np.int64)]
    for first in range(0, len(starts), _POLYGONS_AT_ONCE):
        batch = slice(first, first + _POLYGONS_AT_ONCE)
        pieces.append(_triangulate_batch(positions, corners, starts[batch], counts[batch]))
    return np.concatenate(pieces).ravel()


def with_holes(outline: NDArray[Any], ring_sizes: Indices) -> Indices:
    """The (F, 3) corner numbers of a polygon whose first ring of corners is its edge, and whose others are holes."""
    edge = outline[: ring_sizes[0]] - outline[:1]
    normal = np.cross(edge, np.roll(edge, -1, axis=0)).sum(axis=0)
    if ring_sizes.min() < 3 or not np.isfinite(outline).all():
        return np.empty((0, 3), np.int64)
    return _ears(outline, normal, np.cumsum(ring_sizes)).astype(np.int64)


def area_normals(positions: NDArray[Any], triangles: Indices) -> NDArray[np.float64]:
    """Each triangle's normal, as long as twice its area."""
    a, b, c = (positions.take(triangles[:, corner], axis=0).astype(np.float64, copy=False) for corner in range(3))
    return np.cross(b - a, c - a)


def _triangulate_batch(positions: NDArray[Any], corners: Indices, starts: Indices, counts: Indices) -> NDArray[Any]:
    second = spans(starts + 1, counts)
    fans = np.stack([np.repeat(starts, counts), second, second + 1], axis=1)

    # A fan is right unless one of its triangles faces against its polygon.
    rows = run_starts(counts)
    normals = area_normals(positions, corners[fans])
    polygon_normals = np.add.reduceat(normals, rows)
    folded = np.einsum("ij,ij->i", normals, np.repeat(polygon_normals, counts, axis=0)) < 0
    concave = np.logical_or.reduceat(folded, rows) & np.isfinite(polygon_normals).all(axis=1)

    quads = concave & (counts == 2)  # the other diagonal is the right one
    fans[rows[quads]] = starts[quads, None] + [0, 1, 3]
    fans[rows[quads] + 1] = starts[quads, None] + [1, 2, 3]
    others = concave & ~quads
    for row, start, count, normal in zip(
        rows[others].tolist(), starts[others].tolist(), counts[others].tolist(), polygon_normals[others], strict=True
    ):
        fans[row : row + count] = start + _clip_ears(positions[corners[start : start + count + 2]], normal)
    return fans


def _clip_ears(outline: NDArray[Any], normal: NDArray[np.float64]) -> Indices:
    ears = _ears(outline, normal, np.array([len(outline)]))[: len(outline) - 2]
    triangles = np.zeros((len(outline) - 2, 3), np.int64)  # earcut drops slivers; empty triangles keep the count
    triangles[: len(ears)] = ears
    return triangles


def _ears(outline: NDArray[Any], normal: NDArray[np.float64], ring_ends: Indices) -> Indices:
    from mapbox_earcut import triangulate_float64

    # Seen from the side that it faces, the outline runs counter-clockwise, and so do earcut's triangles.
    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    flat = np.ascontiguousarray(outline[:, plane], np.float64)
    return triangulate_float64(flat - flat[0], ring_ends.astype(np.uint32)).reshape(-1, 3)
