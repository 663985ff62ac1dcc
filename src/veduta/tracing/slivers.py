"""Cuts the boxes of long, slanting triangles into short ones (early split clipping; Ernst and Greiner 2007).

The facets of a pipe that runs askew all have nearly the same large box, so no tree can tell them apart. Each piece
still stands for its whole triangle, which a ray may therefore meet more than once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.packing.shapes import PackedShape
from veduta.tracing.splitting import Item
from veduta.transform import Floats

BEARABLE = 20.0  # faces' boxes that a random ray through a mesh may enter in vain
_MOST_PIECES = 32
_MOST_EXTRA = 250_000  # pieces, beyond one for each face
_SLACK = 2.0**-21  # of the coordinates, for rounding the pieces' boxes


def cut_slivers(shape: PackedShape, scale: float, items: NDArray[Any]) -> NDArray[Any]:
    """The same items, or more and smaller ones. `scale` takes the shape's coordinates to theirs."""
    corners = shape.positions[shape.faces[items["number"], :3], :3].astype(np.float64) * scale
    counts = _piece_counts(corners)
    if counts.max() == 1:
        return items
    owners = np.arange(len(items)).repeat(counts)
    steps = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    low, high = _boxes_of_slices(corners[owners], steps / counts[owners], (steps + 1) / counts[owners])
    pieces, slack = Item.table(len(owners)), abs(corners).max(axis=1)[owners] * _SLACK
    pieces["low"][:, :3], pieces["high"][:, :3], pieces["number"] = low - slack, high + slack, items["number"][owners]
    return pieces


def _half_areas(sizes: Floats) -> Floats:
    return np.asarray((sizes * np.roll(sizes, 1, axis=-1)).sum(axis=-1))


def _piece_counts(corners: Floats) -> NDArray[np.int64]:
    """Cutting a box in k leaves 1/k of its waste, so the fewest pieces do it if each k goes with the waste's root."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    wastes = _half_areas(np.ptp(corners, axis=1)) - 4 * abs(normals).sum(axis=1)
    roots = np.sqrt(wastes.clip(0) / _half_areas(np.ptp(corners, axis=(0, 1))))
    total = max(roots.sum(), 1.0)
    return np.asarray((roots * min(total / BEARABLE, _MOST_EXTRA / total)).clip(1, _MOST_PIECES), np.int64)


def _boxes_of_slices(corners: Floats, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """The box of each triangle between two shares of the way along its own box's longest side."""
    along = np.take_along_axis(corners, np.ptp(corners, axis=1).argmax(axis=1)[:, None, None], axis=2)[..., 0]
    shares = (along - along.min(axis=1, keepdims=True)) / np.ptp(along, axis=1, keepdims=True).clip(1e-300)
    low, high = np.full((len(corners), 3), np.inf), np.full((len(corners), 3), -np.inf)
    for a, b in ((0, 1), (1, 2), (2, 0)):
        # Where the edge enters the slice and where it leaves.
        first, last = shares[:, a], shares[:, b]
        meets = ((np.minimum(first, last) <= ends) & (np.maximum(first, last) >= starts))[:, None]
        for bound in (starts, ends):
            reach = np.divide(bound - first, last - first, out=np.zeros_like(first), where=last != first).clip(0, 1)
            point = corners[:, a] + (corners[:, b] - corners[:, a]) * reach[:, None]
            np.minimum(low, point, out=low, where=meets)
            np.maximum(high, point, out=high, where=meets)
    return low, high
