"""Vertices, the way that they are joined, and a material."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_affine, as_array, as_integer, refusal
from veduta.pyrender.constants import GLTF
from veduta.pyrender.fields import Bounded, Checked, Floats, as_color_rows, box_corners
from veduta.pyrender.material import MetallicRoughnessMaterial
from veduta.scene.tracking import Check, Field, instance_of, optional

_as_material = instance_of(MetallicRoughnessMaterial, "a MetallicRoughnessMaterial")
_PER_VERTEX = ("normals", "tangents", "texcoord_0", "texcoord_1", "color_0")


def _rows_of(*widths: int) -> Check[NDArray[np.float32]]:
    def check(value: Any, name: str) -> NDArray[np.float32]:
        rows = as_array(value, name)
        if rows.ndim != 2 or rows.shape[1] not in widths:
            raise refusal(name, f"an array of shape (n, {widths[0]})", rows)
        return np.ascontiguousarray(rows[:, : widths[0]], np.float32)

    return check


def _as_poses(value: Any, name: str) -> NDArray[np.float32]:
    poses = as_array(value, name)
    if poses.ndim > 3 or poses.shape[-2:] != (4, 4):
        raise refusal(name, "an array of shape (n, 4, 4)", poses)
    poses = np.ascontiguousarray(poses.reshape(-1, 4, 4), np.float32)
    is_sound = np.isfinite(poses).all(axis=(1, 2)) & (abs(poses[:, 3] - (0, 0, 0, 1)) < 1e-6).all(axis=1)
    for row in np.flatnonzero(~is_sound).tolist():
        as_affine(poses[row], f"{name}[{row}]")  # which says what is wrong
    return poses


class Primitive(Checked, Bounded):
    """Points, lines or triangles, as `mode` says. It is drawn once at each of `poses`, if it has any.

    `tangents`, `texcoord_1`, `joints_0`, `weights_0` and `targets` are kept but, as in pyrender, change no picture.
    """

    positions = Field(_rows_of(3))
    normals = Field(optional(_rows_of(3)))
    tangents = Field(optional(_rows_of(4)))
    texcoord_0 = Field(optional(_rows_of(2, 3, 4)))
    texcoord_1 = Field(optional(_rows_of(2)))
    color_0 = Field(optional(lambda value, name: as_color_rows(value, name, 4)))
    indices = Field(optional(as_array))
    material = Field(lambda value, name: MetallicRoughnessMaterial() if value is None else _as_material(value, name))
    mode = Field(lambda value, name: GLTF.TRIANGLES if value is None else as_integer(value, name, 0, GLTF.TRIANGLE_FAN))
    poses = Field(optional(_as_poses))

    def __init__(
        self,
        positions: Any,
        normals: Any = None,
        tangents: Any = None,
        texcoord_0: Any = None,
        texcoord_1: Any = None,
        color_0: Any = None,
        joints_0: Any = None,
        weights_0: Any = None,
        indices: Any = None,
        material: MetallicRoughnessMaterial | None = None,
        mode: int | None = None,
        targets: Any = None,
        poses: Any = None,
    ) -> None:
        self.positions, self.normals, self.tangents, self.color_0 = positions, normals, tangents, color_0
        self.texcoord_0, self.texcoord_1, self.indices, self.mode = texcoord_0, texcoord_1, indices, mode
        self.material, self.poses = material, poses
        self.joints_0, self.weights_0, self.targets = joints_0, weights_0, targets

    @property
    def is_transparent(self) -> bool:
        return self.material.is_transparent or (self.color_0 is not None and bool((self.color_0[:, 3] < 1).any()))

    def _store(self, name: str, value: Any) -> None:
        if name in _PER_VERTEX and value is not None:
            count = len(self.positions)
            if value.ndim == 1:  # one colour for all
                value = np.tile(value, (count, 1))
            if len(value) != count:
                raise refusal(name, f"a row for each of the {count:,} positions", value)
        super()._store(name, value)

    def _outline(self) -> Iterable[Floats]:
        if self.poses is None or not len(self.positions):
            return [self.positions]
        return [box_corners(np.array([self.positions.min(axis=0), self.positions.max(axis=0)]), self.poses)]
