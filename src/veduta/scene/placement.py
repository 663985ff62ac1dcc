"""Where a node is: its transform relative to its parent, and ways to move it."""

from __future__ import annotations

from typing import Any, Self
from weakref import ref

import numpy as np
from numpy.typing import ArrayLike

from veduta import transform, tuples
from veduta.arguments import as_affine, as_choice, as_factors, as_vector, read_only
from veduta.errors import SceneError
from veduta.scene.tracking import Changes
from veduta.transform import Floats
from veduta.tuples import Entries, Quaternion, Vector

_SPACES = ("local", "parent", "world")


class Link:
    """What children hold of their parent.

    It does not keep the parent alive, so a tree has no cycles, and a scene that is dropped frees its arrays at once.
    It has the parent's transform, so a node that outlives its scene stays where it was.
    """

    __slots__ = ("above", "entries", "node")

    def __init__(self, node: Placement) -> None:
        self.node: ref[Any] = ref(node)
        self.entries = node._entries()
        self.above: Link | None = node._above


class Placement:
    """The part of `Node` that scales, then rotates, then moves. The arrays it gives are read-only."""

    _above: Link | None = None
    _link: Link | None = None  # its own, once it has had a child
    _position: Vector = (0.0, 0.0, 0.0)
    _linear: Entries = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    # None after `matrix` was assigned: that is kept exactly, shear included, and only taken apart when asked.
    _rotation_and_scale: tuple[Quaternion, Vector] | None = ((0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0))
    # Where to report a change, and as which row. Flattening sets this.
    _listener: tuple[Changes, int] | None = None

    @property
    def position(self) -> Floats:
        """The node's origin, in its parent's space."""
        return read_only(np.array(self._position))

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._update(_position=as_vector(value, "position"))

    @property
    def rotation(self) -> Floats:
        """A quaternion (x, y, z, w). A 3x3 matrix or a SciPy `Rotation` can be assigned too."""
        return read_only(np.array(self._parts()[0]))

    @rotation.setter
    def rotation(self, value: Any) -> None:
        self._set_parts(transform.as_rotation(value), self._parts()[1])

    @property
    def scale(self) -> Floats:
        """A factor for each axis. One number can be assigned for all three."""
        return read_only(np.array(self._parts()[1]))

    @scale.setter
    def scale(self, value: ArrayLike) -> None:
        self._set_parts(self._parts()[0], as_factors(value, "scale"))

    @property
    def matrix(self) -> Floats:
        """The 4x4 parent_from_local."""
        return read_only(np.array(self._entries()).reshape(4, 4))

    @matrix.setter
    def matrix(self, value: ArrayLike) -> None:
        (a, b, c, x), (d, e, f, y), (g, h, i, z) = as_affine(value, "matrix")
        self._update(_linear=(a, b, c, d, e, f, g, h, i), _position=(x, y, z), _rotation_and_scale=None)

    @property
    def world_from_local(self) -> Floats:
        """The 4x4 product of the matrices from the root down to this node."""
        return read_only(self._world_from_parent() @ self.matrix)

    def translate(self, offset: ArrayLike, space: str = "parent") -> Self:
        """Move along the node's own axes ("local", whatever its scale), its parent's or the world's."""
        step = np.array(as_vector(offset, "offset"))
        if as_choice(space, "space", _SPACES) == "local":
            step = transform.to_matrix(self.rotation) @ step
        elif space == "world":
            try:
                step = np.linalg.solve(self._world_from_parent()[:3, :3], step).astype(np.float64)
            except np.linalg.LinAlgError:
                raise SceneError("space='world' cannot be used below a node that has a scale of 0") from None
        self.position = self.position + step
        return self

    def rotate(self, rotation: Any, space: str = "parent") -> Self:
        """Turn on the spot, about the node's own axes ("local"), its parent's or the world's."""
        turn = transform.to_matrix(rotation)
        if as_choice(space, "space", _SPACES) == "local":
            parent_from_space = transform.to_matrix(self.rotation)
        elif space == "world":
            left, _, right = np.linalg.svd(self._world_from_parent()[:3, :3])
            parent_from_space = (left @ right).T  # the parent's axes, without their scale
        else:
            parent_from_space = np.eye(3)
        turn = parent_from_space @ turn @ parent_from_space.T
        if self._rotation_and_scale is None:
            self._update(_linear=tuple((turn @ self.matrix[:3, :3]).ravel().tolist()))
        else:
            self.rotation = tuples.product(tuples.quaternion_of(turn.tolist()), self._parts()[0])
        return self

    @property
    def _parent(self) -> Self | None:
        return None if self._above is None else self._above.node()

    def _link_to(self, parent: Self | None) -> None:
        if parent is not None and parent._link is None:
            parent.__dict__["_link"] = Link(parent)
        self.__dict__["_above"] = None if parent is None else parent._link
        if self._link is not None:
            self._link.above = self._above

    def _entries(self) -> Entries:
        return tuples.affine(self._linear, self._position)

    def _world_from_parent(self) -> Floats:
        matrix, link = np.eye(4), self._above
        while link is not None:
            matrix, link = np.array(link.entries).reshape(4, 4) @ matrix, link.above
        return matrix

    def _parts(self) -> tuple[Quaternion, Vector]:
        if self._rotation_and_scale is not None:
            return self._rotation_and_scale
        _, rotation, scale = transform.decompose(self.matrix)
        return tuple(rotation.tolist()), tuple(scale.tolist())

    def _set_parts(self, rotation: Quaternion, scale: Vector) -> None:
        self._update(_linear=tuples.linear_part(rotation, scale), _rotation_and_scale=(rotation, scale))

    def _update(self, **state: Any) -> None:
        self.__dict__.update(state)
        if self._link is not None:
            self._link.entries = self._entries()
        if self._listener is not None:
            changes, row = self._listener
            changes.moved.add(row)
            if changes.listeners:  # thousands of nodes may move in a frame, so the call is worth saving
                changes.announce()
