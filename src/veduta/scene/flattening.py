"""A scene as arrays, redone only as far as it has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from struct import Struct
from threading import Lock
from typing import TYPE_CHECKING
from weakref import proxy

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import read_only
from veduta.heap import making_many_objects
from veduta.scene.deformations import Deformer
from veduta.scene.extents import Extent, Hulls
from veduta.scene.layout import Layout, Tree, survey, with_shaders_applied
from veduta.scene.tracking import Changes

if TYPE_CHECKING:
    from veduta.scene.graph import Scene

_MATRIX = Struct("16d")
_lock = Lock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a half-flattened scene, or a lock nobody will release
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@dataclass(frozen=True, eq=False)
class FlatScene:
    """One state of a scene. Any change to the scene gives a new object, so its identity can key a cache."""

    layout: Layout
    world_from_local: NDArray[np.float64]
    """(n, 4, 4), for the layout's instances."""
    world_from_light: NDArray[np.float64]
    """(m, 4, 4), for the layout's lights."""
    extent: Extent
    contents_revision: int
    """Stays the same, for one layout, while no geometry or material changes, nor `linear_light`."""

    @property
    def loose_bounds(self) -> NDArray[np.float64] | None:
        """The low and high corner round every instance's transformed box, or None if there is nothing."""
        return self.extent.loose_bounds


class WorldMatrices:
    """The world matrix of every node, kept up to date by array operations rather than by walking the tree."""

    def __init__(self, tree: Tree) -> None:
        self._nodes = [proxy(tree.nodes[0]), *tree.nodes[1:]]  # the root holds this, and must not be held in turn
        self._instance_rows = np.array(tree.instance_rows, np.intp)
        self._light_rows = np.array(tree.light_rows, np.intp)
        self._parents = np.array(tree.parents, np.intp)
        self._group_set = {0, *tree.parents} - {-1}
        self._groups = np.array(sorted(self._group_set), np.intp)
        self._leaves = np.array([row for row in range(len(tree.nodes)) if row not in self._group_set], np.intp)
        self._local = self._read(range(len(tree.nodes)))
        self._world = self._local.copy()
        self._update_all()

    def of_rows(self) -> NDArray[np.float64]:
        return self._world

    def of_instances(self) -> NDArray[np.float64]:
        return read_only(self._world.take(self._instance_rows, axis=0))

    def of_lights(self) -> NDArray[np.float64]:
        return read_only(self._world.take(self._light_rows, axis=0))

    def move(self, rows: list[int]) -> None:
        """Take up the new transforms of these nodes."""
        index = np.array(rows, np.intp)
        self._local[index] = self._read(rows)
        if self._group_set.isdisjoint(rows):
            self._update_leaves(index)
        else:
            self._world[self._groups] = self._local[self._groups]
            self._update_all()

    def _read(self, rows: Iterable[int]) -> NDArray[np.float64]:
        # Packing floats into bytes is several times as fast as letting NumPy convert them.
        packed = bytearray().join([_MATRIX.pack(*self._nodes[row]._entries()) for row in rows])
        return np.ndarray((len(packed) // _MATRIX.size, 4, 4), np.float64, packed)

    def _update_all(self) -> None:
        """Products are grouped the same way whatever was moved, so an edited scene equals a new one bit for bit."""
        world = self._world  # groups start out with their local matrices
        # Pointer jumping: each round doubles the run of ancestors that a matrix covers, until that includes the root.
        above, pending = self._parents.copy(), self._groups[1:]
        while len(pending):
            ancestors = above[pending]
            world[pending] = world[ancestors] @ world[pending]
            above[pending] = above[ancestors]
            pending = pending[above[pending] >= 0]
        self._update_leaves(self._leaves)

    def _update_leaves(self, rows: NDArray[np.intp]) -> None:
        self._world[rows] = self._world.take(self._parents[rows], axis=0) @ self._local.take(rows, axis=0)


class Flattener:
    """Keeps one scene's latest `FlatScene`, and what is needed to make the next one cheaply."""

    def __init__(self) -> None:
        self.listeners: list[Callable[[], object]] = []
        self._changes = Changes(self.listeners)
        self._flat: FlatScene | None = None
        self._contents_revision = 0

    def flatten(self, root: Scene) -> FlatScene:
        with _lock:
            flat, changes = self._flat, self._changes
            if flat is None or changes.structure or changes.contents or changes.lighting or changes.moved:
                self._flat = None  # if this is interrupted, the next call starts afresh
                flat = self._flat = self._redo(root, None if changes.structure else flat)
            return flat

    @np.errstate(over="ignore", invalid="ignore")  # Extent reports an overflow
    def _redo(self, root: Scene, old: FlatScene | None) -> FlatScene:
        if old is None:
            self._changes = Changes(self.listeners)
            with making_many_objects():
                surveyed, tree = survey(root, self._changes)
                self._matrices, self._deformer = WorldMatrices(tree), Deformer(surveyed, tree)
        # Each mark is cleared before its state is read, so that a change from another thread is never lost.
        changes = self._changes
        changes.lighting = False
        if edited := changes.contents:
            changes.contents = False
        if rows := list(changes.moved):
            changes.moved.difference_update(rows)
            self._matrices.move(rows)
        if self._deformer.update(self._matrices.of_rows()) or edited or old is None:
            self._contents_revision += 1
            layout = with_shaders_applied(self._deformer.layout, root.linear_light)
            hulls = Hulls.of(layout.geometries, layout.geometry_index)
        else:
            layout, hulls = old.layout, old.extent.hulls
        if root.environment is not None:
            root.environment.watch(self._changes)
        world_from_local = self._matrices.of_instances()
        extent = Extent(hulls, world_from_local)
        return FlatScene(layout, world_from_local, self._matrices.of_lights(), extent, self._contents_revision)
