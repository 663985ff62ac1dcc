"""Runs a vertex shader over a geometry. The result is geometry too, so bounds and every engine see it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import read_only
from veduta.color import to_srgb
from veduta.errors import SceneError
from veduta.packing.colors import amounts_with_alpha
from veduta.packing.normals import smooth_normals
from veduta.packing.shapes import pack_shape
from veduta.programs.interfaces import Fields, floats_in, vertex_record
from veduta.scene.geometry import Geometry, Mesh
from veduta.simd.lanes import WIDTH, Vec3

_SMOOTH = 180.0


class VertexTable:
    """A geometry's vertices, sixteen to a record."""

    def __init__(self, geometry: Geometry, attributes: Fields, varyings: Fields, names: frozenset[str], linear: bool):
        self._count, self._carried = len(geometry.vertices), attributes + varyings
        self.rows = vertex_record(self._carried).table(-(-self._count // WIDTH))
        self["position"] = geometry.vertices
        colors = amounts_with_alpha(geometry.colors, linear)
        self["color"], self["alpha"] = (1, 1) if colors is None else (colors[:, :3], colors[:, 3])
        if isinstance(geometry, Mesh) and geometry.uv is not None:
            self["u"], self["v"] = geometry.uv.T
        if isinstance(geometry, Mesh) and "normal" in names:
            self["normal"] = _vertex_normals(geometry, linear)
        for name, kind in attributes:
            self[name] = _attribute(geometry, name, kind)

    def __setitem__(self, name: str, values: Any) -> None:
        field = self.rows[name]
        padded = np.zeros((len(field) * WIDTH, *field.shape[1:-1]), np.float32)
        with np.errstate(over="ignore"):
            padded[: self._count] = values
        field[...] = np.moveaxis(padded.reshape(len(field), WIDTH, *field.shape[1:-1]), 1, -1)

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        field = self.rows[name]
        return np.moveaxis(field, -1, 1).reshape(-1, *field.shape[1:-1])[: self._count].copy()

    def changes(self, geometry: Geometry, written: frozenset[str], linear: bool) -> dict[str, Any]:
        """The geometry's fields that a shader which assigns to `written` has replaced, and what it carries."""
        fields: dict[str, Any] = {"carried": self._carried_rows()}
        if "position" in written:
            fields["vertices"] = self["position"]
        if written & {"color", "alpha"}:
            color = np.nan_to_num(self["color"]).clip(0, 1e18)
            alpha = np.nan_to_num(self["alpha"]).clip(0, 1)
            fields["colors"] = np.column_stack([to_srgb(color) if linear else color, alpha])
        if isinstance(geometry, Mesh) and written & {"u", "v"}:
            fields["uv"] = np.column_stack([self["u"], self["v"]])
        if isinstance(geometry, Mesh) and written & {"normal", "position"}:
            fields["normals"] = self["normal"] if "normal" in written else None
        return {name: None if rows is None else read_only(rows) for name, rows in fields.items()}

    def _carried_rows(self) -> NDArray[np.float32] | None:
        """As `Shape.carried`: for each four floats, a row for every vertex."""
        if not self._carried:
            return None
        filling = np.zeros((self._count, -floats_in(self._carried) % 4), np.float32)
        floats = np.column_stack([*(self[name] for name, _ in self._carried), filling])
        return floats.reshape(self._count, floats.shape[1] // 4, 4).swapaxes(0, 1).copy()


def _vertex_normals(mesh: Mesh, linear_light: bool) -> NDArray[np.float32]:
    """One for each vertex, creases or not, so that moving along them tears nothing apart."""
    if mesh.normals is not None:
        return mesh.normals
    shape = pack_shape(mesh, linear_light, with_normals=False)
    faces = np.pad(mesh.faces[shape.drawn], ((0, 0), (0, 1)))
    positions = shape.positions[: len(mesh.vertices)] * np.array([1, 1, 1, 0], np.float32)
    return smooth_normals(positions, faces, _SMOOTH)[0][: len(positions), :3]


def _attribute(geometry: Geometry, name: str, kind: type) -> NDArray[np.float32]:
    rows = geometry.attributes.get(name)
    if rows is None:
        raise SceneError(
            f"the shader needs the attribute {name!r}, which {geometry!r} lacks; give it attributes={{...}}"
        )
    wanted = (len(geometry.vertices), 3) if kind is Vec3 else (len(geometry.vertices),)
    if rows.shape != wanted:
        raise SceneError(
            f"attributes[{name!r}] of {geometry!r} must have shape {wanted} for its shader, not {rows.shape}"
        )
    return rows
