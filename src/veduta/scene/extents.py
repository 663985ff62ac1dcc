"""How far a scene reaches: roughly, from boxes, and exactly, from vertices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import read_only
from veduta.errors import SceneError
from veduta.scene.geometry import Geometry

_AXES = np.concatenate((-np.eye(3), np.eye(3)))
_NO_BOX = np.zeros((2, 3))
_CENTRE_AND_HALF = np.array([[0.5, 0.5], [-0.5, 0.5]])  # from a low and a high corner
_BLOCK = 1 << 17  # products at a time, which stay in cache
_FEW = 256  # up to this many vertices or directions, searching costs less than finding repeats


class Hulls(NamedTuple):
    """The geometry of the k instances that have any finite vertex, in their own spaces."""

    vertices: list[NDArray[Any]]  # for each geometry
    instances: NDArray[np.intp] | slice  # which of the layout's instances these are
    geometry_index: NDArray[np.int32]  # (k,)
    centres: NDArray[np.float64]  # (k, 3), of their boxes
    halves: NDArray[np.float64]  # (k, 3)

    @staticmethod
    def of(geometries: Sequence[Geometry], geometry_index: NDArray[np.int32]) -> Hulls:
        boxes = [geometry.bounds for geometry in geometries]
        instances: NDArray[np.intp] | slice = slice(None)
        if any(box is None for box in boxes):
            instances = np.flatnonzero(np.array([box is not None for box in boxes])[geometry_index])
        index = geometry_index[instances]
        corners = np.array([_NO_BOX if box is None else box for box in boxes]).reshape(-1, 2, 3)
        spans = (_CENTRE_AND_HALF @ corners).take(index, axis=0)
        return Hulls([geometry.finite_vertices for geometry in geometries], instances, index, spans[:, 0], spans[:, 1])


class Extent:
    """The space that one state of a scene fills. Later changes to the scene do not reach it."""

    def __init__(self, hulls: Hulls, world_from_local: NDArray[np.float64]) -> None:
        self.hulls = hulls
        matrices = world_from_local[hulls.instances]
        self._linear, self._offsets = matrices[:, :3, :3], matrices[:, :3, 3]
        self.loose_bounds: NDArray[np.float64] | None = None
        if len(matrices):
            # The box round each transformed box (Arvo 1990), with the instances along the rows, where NumPy is fast.
            self._centres = np.einsum("kij,kj->ik", self._linear, hulls.centres, order="C") + self._offsets.T
            self._halves = np.einsum("kij,kj->ik", abs(self._linear), hulls.halves, order="C")
            low, high = (self._centres - self._halves).min(axis=1), (self._centres + self._halves).max(axis=1)
            self.loose_bounds = read_only(np.array((low, high)))
            if not all(map(isfinite, self.loose_bounds.ravel().tolist())):
                raise SceneError("scene is too large for floating point; check the scale and matrix of its nodes")

    @cached_property
    def bounds(self) -> NDArray[np.float64] | None:
        """The low and high corner of the vertices."""
        if self.loose_bounds is None:
            return None
        return read_only(self.farthest(_AXES).reshape(2, 3, 3).diagonal(axis1=1, axis2=2).copy())

    def farthest(self, directions: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each of the (d, 3) directions, the vertex that lies farthest along it, in world space."""
        # An instance is out of the race in a direction if its box ends before another's begins.
        middles, radii = directions @ self._centres, abs(directions) @ self._halves
        in_race = middles + radii >= (middles - radii).max(axis=1, keepdims=True)
        contenders = np.flatnonzero(in_race.any(axis=0))

        # Each geometry is searched once, for all its instances.
        contenders = contenders[self.hulls.geometry_index[contenders].argsort(kind="stable")]
        index = self.hulls.geometry_index[contenders]
        linear = self._linear[contenders]
        local = directions @ linear  # (contenders, d, 3): the directions in each one's own space
        local[~in_race.T[contenders]] = 0  # any vertex will do, so these all become one question
        ends = [*(np.flatnonzero(index[1:] != index[:-1]) + 1).tolist(), len(index)]
        found = [
            _farthest_vertices(self.hulls.vertices[index[start]], local[start:end].reshape(-1, 3))
            for start, end in zip([0, *ends], ends, strict=False)
        ]

        points = np.concatenate(found).reshape(local.shape) @ linear.mT + self._offsets[contenders, None]
        winners = (points * directions).sum(axis=2).argmax(axis=0)
        return np.asarray(points[winners, np.arange(len(directions))])


def _farthest_vertices(vertices: NDArray[Any], directions: NDArray[np.float64]) -> NDArray[Any]:
    if min(len(vertices), len(directions)) <= _FEW:
        return _search(vertices, directions)
    # Instances that stand on one floor all tie, and mostly ask the same question, whatever their sizes.
    directions = directions / abs(directions).max(axis=1, keepdims=True, initial=1e-300)
    distinct, repeats = np.unique(directions, axis=0, return_inverse=True)
    found = [_search(vertices, distinct[start : start + _FEW]) for start in range(0, len(distinct), _FEW)]
    return np.concatenate(found)[repeats.ravel()]


def _search(vertices: NDArray[Any], directions: NDArray[np.float64]) -> NDArray[Any]:
    """Try every vertex in every direction, a block at a time."""
    step = max(_BLOCK // len(directions), 1)
    if len(vertices) <= step:
        return np.asarray(vertices[(directions @ vertices.T).argmax(axis=1)])
    best, reach = np.empty_like(directions), np.full(len(directions), -np.inf)
    for start in range(0, len(vertices), step):
        found = _search(vertices[start : start + step], directions)
        along = (found * directions).sum(axis=1)
        best[along > reach] = found[along > reach]
        reach = np.maximum(reach, along)
    return best
