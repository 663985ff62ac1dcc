"""A place in a scene for a mesh, a light or a camera."""

from functools import cached_property
from typing import Any

import numpy as np

from veduta import transform
from veduta.arguments import as_affine, as_array, refusal
from veduta.pyrender.camera import Camera
from veduta.pyrender.fields import Floats, Named
from veduta.pyrender.light import Light
from veduta.pyrender.mesh import Mesh
from veduta.scene.tracking import Check, Field, T, optional

_TRANSLATION, _ROTATION, _SCALE = range(3)


def _holding(kind: type[T]) -> Check[T | None]:
    def check(value: Any, name: str) -> T:
        if not isinstance(value, kind):
            raise TypeError(f"{name} must be a {kind.__name__}, not a {type(value).__name__}")
        return value

    return optional(check)


def as_pose(value: Any, name: str) -> Floats:
    """The caller's own array, once it is known to be a 4x4 transform."""
    pose = as_array(value, name)
    if pose.shape != (4, 4):
        raise refusal(name, "a 4x4 matrix", pose)
    as_affine(pose, name)
    return pose


def _part(index: int, name: str, length: int) -> property:
    """One of the three parts of a node's matrix."""

    def assign(node: "Node", value: Any) -> None:
        part = as_array(value, name)
        if part.shape != (length,) or (index == _ROTATION and not abs(np.linalg.norm(part) - 1) <= 1e-3):
            raise refusal(name, "a quaternion (x, y, z, w) of length 1" if index == _ROTATION else "3 numbers", value)
        node._taken_apart()[index] = part
        node._given = None
        vars(node).pop("_pose", None)

    return property(lambda node: node._taken_apart()[index], assign)


class Node(Named):
    """Placed by a `matrix`, or else by `translation`, `rotation` (x, y, z, w) and `scale`, relative to its parent."""

    mesh = Field(_holding(Mesh))
    light = Field(_holding(Light))
    camera = Field(_holding(Camera))  # type: ignore[type-abstract]
    translation = _part(_TRANSLATION, "translation", 3)
    rotation = _part(_ROTATION, "rotation", 4)
    scale = _part(_SCALE, "scale", 3)

    def __init__(
        self,
        name: str | None = None,
        camera: Camera | None = None,
        children: "list[Node] | None" = None,
        skin: Any = None,
        matrix: Any = None,
        mesh: Mesh | None = None,
        rotation: Any = None,
        scale: Any = None,
        translation: Any = None,
        weights: Any = None,
        light: Light | None = None,
    ) -> None:
        self.name, self.mesh, self.light, self.camera = name, mesh, light, camera
        self.children, self.skin, self.weights = [] if children is None else children, skin, weights
        self._parts: list[Floats] | None = [np.zeros(3), np.array([0.0, 0.0, 0.0, 1.0]), np.ones(3)]
        self._given: tuple[Floats, Floats] | None = None  # a copy of an assigned matrix, and the matrix itself
        if matrix is not None:
            self.matrix = matrix
            return
        for part, value in (("translation", translation), ("rotation", rotation), ("scale", scale)):
            if value is not None:
                setattr(self, part, value)

    @property
    def matrix(self) -> Floats:
        """A copy of parent_from_local."""
        return np.array(self._pose, np.float64)

    @matrix.setter
    def matrix(self, value: Any) -> None:
        pose = as_pose(value, "matrix")
        self._given, self._parts = (pose.astype(np.float64), pose), None
        vars(self).pop("_pose", None)

    @cached_property
    def _pose(self) -> Floats:
        if self._given is None:
            return transform.compose(*self._taken_apart())
        # pyrender takes the translation from the caller's array only when the pose is first needed. Programs that reuse
        # one array for several lights were tuned to the picture that this gives.
        matrix, original = self._given
        matrix[:3, 3] = original[:3, 3]
        return matrix

    def _share_pose(self, pose: Any) -> None:
        self._pose, self._given, self._parts = as_pose(pose, "pose"), None, None

    def _taken_apart(self) -> list[Floats]:
        if self._parts is None:
            self._parts = list(transform.decompose(self.matrix))
        return self._parts
