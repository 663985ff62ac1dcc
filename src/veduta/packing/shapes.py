"""Meshes, lines and points as one kind of record."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.errors import warn
from veduta.packing.caching import Derived
from veduta.packing.colors import amounts_with_alpha
from veduta.packing.normals import smooth_normals
from veduta.packing.units import working_origin, working_scale
from veduta.scene.geometry import Geometry, Lines, Mesh, Points
from veduta.scene.shapes import Sphere
from veduta.simd.lanes import Float4, Int4
from veduta.simd.memory import Array
from veduta.simd.records import Record

TRIANGLES, SEGMENTS, DOTS = range(3)
JOINED_FROM = 2.0  # pixels; in a line this wide, a bend would show a notch
START_JOINT, END_JOINT = 1, 2
_MOST_UV = 1e18  # sums of these stay finite

_Rows = NDArray[np.float32]
_Sources = NDArray[np.int32] | slice
_EVERY_VERTEX: _Sources = slice(None)


class Shape(Record):
    """A geometry for kernels. Every face has three corners: a segment repeats its end, and a point itself."""

    kind: int
    faces: Array[Int4]  # three vertices, and a segment's joints
    positions: Array[Float4]  # x, y, z, and the texture's u
    normals: Array[Float4]  # x, y, z, and the texture's v; empty, or zero, where the face's own normal is to be used
    colors: Array[Float4]  # RGBA for each vertex, or empty
    face_colors: Array[Float4]
    tangents: Array[Float4]  # x, y, z and a sign, or empty
    extra_uv: Array[Float4]  # u, v and two spares: a row for each vertex, once for each set
    carried: Array[Float4]  # a shader's attributes and varyings: a row for each vertex, once for every four floats


class PackedShape:
    """A `Shape`, with what Python needs to know of it. Finding normals is slow, so that waits for a need."""

    def __init__(self, geometry: Geometry, linear_light: bool, with_normals: bool) -> None:
        self.kind, self.mark_width, self.faces = _primitives(geometry)
        self.has_joints = self.kind == SEGMENTS and bool(self.faces[:, 3].any())
        self._place(geometry)
        self.drawn = self._drop_broken_faces(geometry)  # the rows of the faces that can be drawn

        colors = _own_colors(geometry)
        self.has_colors, self.has_alpha = bool(colors), any(rows[:, 3].min(initial=1) < 1 for rows in colors)
        self.radius = 0.0 if colors else _exact_radius(geometry) / float(self.local_from_packed[0, 0])

        lacks_normals = isinstance(geometry, Mesh) and geometry.normals is None and geometry.crease_angle > 0
        is_waiting = lacks_normals and not with_normals
        self._waiting = (geometry, linear_light, self.positions, self.faces) if is_waiting else None
        self._fill_record(geometry, linear_light, self.positions, self.faces, lacks_normals and with_normals)

    def add_normals(self) -> None:
        """Replace `record`, if it lacks them. Its faces keep their numbers and corners."""
        if waiting := self._waiting:
            geometry, linear_light, positions, faces = waiting
            self._fill_record(geometry, linear_light, positions, faces.copy(), smooths=True)
            self._waiting = None

    def _fill_record(
        self, geometry: Geometry, linear_light: bool, positions: _Rows, faces: NDArray[np.int32], smooths: bool
    ) -> None:
        record, sources = Shape(kind=self.kind, faces=faces), _EVERY_VERTEX
        if isinstance(geometry, Mesh):
            positions, normals, sources = _with_normals_and_uv(geometry, positions, faces, smooths)
            record.set(normals=normals, face_colors=amounts_with_alpha(geometry.face_colors, linear_light))
            if geometry.tangents is not None:
                record.set(tangents=_finite(geometry.tangents[sources]))
            if geometry.extra_uv is not None:
                extra_uv = np.zeros((geometry.extra_uv.shape[1], len(positions), 4), np.float32)
                extra_uv[..., :2] = _finite(geometry.extra_uv[sources]).transpose(1, 0, 2)
                record.set(extra_uv=extra_uv)
        if geometry.colors is not None:
            record.set(colors=amounts_with_alpha(geometry.colors[sources], linear_light))
        if geometry.carried is not None:
            record.set(carried=np.ascontiguousarray(geometry.carried[:, sources]))
        self.positions, self.faces, self.record = positions, faces, record.set(positions=positions)

    @np.errstate(over="ignore")  # only a vertex that is already broken can lie outside the bounds
    def _place(self, geometry: Geometry) -> None:
        """Store the vertices at the working size and, if float32 would blur them, nearer the origin."""
        low, high = np.zeros((2, 3)) if geometry.bounds is None else geometry.bounds
        origin, scale = working_origin(low, high), working_scale(float((high / 2 - low / 2).max()))
        self.bounds = (np.array([low, high]) - origin) * scale
        self.local_from_packed = np.diag([1 / scale] * 3 + [1.0])
        self.local_from_packed[:3, 3] = origin
        self.positions = np.zeros((len(geometry.vertices), 4), np.float32)
        for axis in range(3):  # NumPy is slow along short rows
            column = geometry.vertices[:, axis]
            self.positions[:, axis] = (column - origin[axis]) * scale + 0.0  # adding 0 turns -0 into 0

    def _drop_broken_faces(self, geometry: Geometry) -> NDArray[np.int32]:
        rows = np.arange(len(self.faces), dtype=np.int32)
        if geometry.finite_vertices is geometry.vertices:
            return rows
        broken_vertices = np.asarray(~np.isfinite(self.positions).all(axis=1))
        broken = broken_vertices[self.faces[:, :3]].any(axis=1)
        self.positions[broken_vertices], self.faces[broken] = 0, 0
        if broken.any():
            what = ("triangles", "segments", "points")[self.kind]
            warn(f"{broken.sum():,} {what} of {geometry!r} have NaN or infinite vertices, and are skipped")
        return rows[~broken]


def _own_colors(geometry: Geometry) -> list[_Rows]:
    """Those of its vertices and of its faces, where it has them."""
    return [rows for rows in (geometry.colors, getattr(geometry, "face_colors", None)) if rows is not None]


def _exact_radius(geometry: Geometry) -> float:
    """An exact sphere has no vertices to carry anything, so a sphere that does stays a mesh."""
    if not isinstance(geometry, Sphere):
        return 0.0
    carries = any(rows is not None for rows in (geometry.carried, geometry.tangents, geometry.extra_uv))
    return 0.0 if carries else geometry.radius or 0.0


def _with_normals_and_uv(
    mesh: Mesh, positions: _Rows, faces: NDArray[np.int32], smooths: bool
) -> tuple[_Rows, _Rows | None, _Sources]:
    """The rows of `Shape.positions` and `Shape.normals`, and the mesh's vertex behind each: creases add rows."""
    sources = _EVERY_VERTEX
    if smooths and len(faces):
        normals, copied = smooth_normals(positions, faces, mesh.crease_angle)
        if len(copied):
            sources = np.concatenate([np.arange(len(positions), dtype=np.int32), copied])
            positions = positions.take(sources, axis=0)
    elif mesh.normals is None and mesh.uv is None:
        return positions, None, sources
    else:
        normals = np.zeros_like(positions)
        if mesh.normals is not None:
            normals[:, :3] = mesh.normals
    if mesh.uv is not None:
        positions[:, 3], normals[:, 3] = _finite(mesh.uv[sources]).T
    return positions, normals, sources


def _finite(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.nan_to_num(rows, posinf=0, neginf=0).clip(-_MOST_UV, _MOST_UV)


def _primitives(geometry: Geometry) -> tuple[int, float, NDArray[np.int32]]:
    """The kind, the width in pixels of a line or a point, and the rows of `Shape.faces`."""
    if isinstance(geometry, Mesh):
        kind, width, columns = TRIANGLES, 0.0, list(geometry.faces.T)
    elif isinstance(geometry, Lines):
        starts, ends = geometry.segments.T
        kind, width, columns = SEGMENTS, geometry.width, [starts, ends, ends]
    else:
        assert isinstance(geometry, Points)
        kind, width, columns = DOTS, geometry.size, [np.arange(len(geometry.vertices))] * 3
    faces = np.zeros((len(columns[0]), 4), np.int32)
    for corner, column in enumerate(columns):
        faces[:, corner] = column
    if isinstance(geometry, Lines) and width >= JOINED_FROM:
        faces[:, 3] = _joints(geometry.segments, len(geometry.vertices))
    return kind, width, faces


def _joints(segments: NDArray[Any], vertex_count: int) -> NDArray[Any]:
    """Which ends of each segment are to be rounded. Where segments meet, rounding one of them fills every notch."""
    starts, ends = segments.T
    starting, ending = np.bincount(starts, minlength=vertex_count), np.bincount(ends, minlength=vertex_count)
    return np.asarray(
        END_JOINT * (starting + ending > 1)[ends] + START_JOINT * ((starting > 1) & (ending == 0))[starts]
    )


_shapes = Derived[PackedShape]()


def pack_shape(geometry: Geometry, linear_light: bool, with_normals: bool) -> PackedShape:
    """The packed form of a geometry as it is now."""
    version = geometry.revision, linear_light and bool(_own_colors(geometry))
    # Working on a copy means that an edit from another thread cannot pair old indices with new vertices.
    shape = _shapes.get(geometry, version, lambda: PackedShape(copy(geometry), linear_light, with_normals))
    if with_normals:
        shape.add_normals()
    return shape
