"""Normals from smoothing groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.polygons import Indices, area_normals
from veduta.formats.vertices import compact

FLAT = 0


def group_normals(positions: NDArray[Any], triangles: Indices, groups: Indices) -> tuple[NDArray[Any], Indices]:
    """A table of normals, and the (F, 3) rows of it that the triangles' corners use.

    Corners share a normal where they share both a vertex and a group other than FLAT. Each face counts by its
    angle at the vertex, so the result does not depend on how polygons were split (Thurmer and Wuthrich 1998).
    """
    keys = groups[:, None].astype(np.int64) * len(positions) + triangles
    flat = np.flatnonzero(groups == FLAT)
    keys[flat] = -1 - flat[:, None]
    distinct, rows = compact(keys)

    facing = area_normals(positions, triangles)
    twice_area = np.linalg.norm(facing, axis=1)
    facing /= twice_area[:, None]
    points = positions[triangles].astype(np.float64)
    sums = np.zeros((len(distinct), 3))
    for corner in range(3):
        ahead, behind = points[:, corner - 2] - points[:, corner], points[:, corner - 1] - points[:, corner]
        angle = np.arctan2(twice_area, np.einsum("ij,ij->i", ahead, behind))
        weighted = np.nan_to_num(facing * angle[:, None], posinf=0, neginf=0)
        for axis in range(3):
            sums[:, axis] += np.bincount(rows[:, corner], weighted[:, axis], len(sums))
    return np.nan_to_num(sums / np.linalg.norm(sums, axis=1, keepdims=True), posinf=0, neginf=0), rows
