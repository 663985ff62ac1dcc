"""Triangles, lines and points. Each owns read-only copies of its arrays; assign a new array to change one."""

from collections.abc import Mapping
from functools import cached_property
from math import isfinite
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_number, as_positive, read_only
from veduta.color import Color, as_colors
from veduta.errors import SceneError
from veduta.scene.arrays import Attributes, Unshared, as_extra_uv, as_vertices, check_range, index_rows, optional_rows
from veduta.scene.materials import Lambert, Material, Phong, Unlit, as_material
from veduta.scene.tracking import Field, Tracked, optional

_GREY_SURFACE = Phong(Color(0.8, 0.8, 0.8), name="default")
_WHITE_SURFACE = Lambert(name="default")
_GREY_INK = Unlit(Color(0.5, 0.5, 0.5), name="default")
_WHITE_INK = Unlit(name="default")


def _corners(vertices: NDArray[Any]) -> NDArray[np.float64]:
    """The lowest and highest value in each column."""
    # NumPy reduces rows of 3 slowly, so a long array is first folded as rows of 64 vertices.
    if len(vertices) > 512:
        whole = len(vertices) // 64 * 64
        wide = vertices[:whole].reshape(-1, 64 * 3)
        vertices = np.concatenate((wide.min(axis=0), wide.max(axis=0), vertices[whole:].ravel())).reshape(-1, 3)
    columns = vertices.T.copy()
    return np.array((np.minimum.reduce(columns, 1), np.maximum.reduce(columns, 1)), np.float64)


class Geometry(Tracked):
    """Something to draw. Its arrays always agree with each other: an assignment that would break that is refused."""

    vertices = Field(as_vertices)
    colors = Field(optional(as_colors))
    material = Field(as_material)
    attributes = Field(Attributes)
    carried: NDArray[np.float32] | None = None  # what a `Shader` passes from its vertices to its fragments

    _INDICES: ClassVar[str | None] = None
    _ROW_FOR_EACH: ClassVar[dict[str, str]] = {"colors": "vertices"}

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The low and high corner of the finite vertices, or None if there are none."""
        corners = self._finite[1]
        return None if corners is None else read_only(corners)  # unpickling makes it writable

    @property
    def finite_vertices(self) -> NDArray[np.floating[Any]]:
        """The vertices without NaN or infinity; `vertices` itself if that is all of them."""
        return self._finite[0]

    @property
    def default_material(self) -> Material:
        """What it is drawn with when neither it nor its node has a material."""
        return _GREY_INK if self.colors is None else _WHITE_INK

    @cached_property
    def _finite(self) -> tuple[NDArray[np.floating[Any]], NDArray[np.float64] | None]:
        vertices = self.vertices
        corners = _corners(vertices) if len(vertices) else None
        if corners is not None and not all(map(isfinite, corners.ravel().tolist())):
            vertices = read_only(vertices[np.isfinite(vertices).all(axis=1)])
            corners = _corners(vertices) if len(vertices) else None
        return vertices, corners

    def become(self, source: "Geometry", **arrays: NDArray[Any] | None) -> None:
        """Turn into `source` with some arrays replaced, unchecked. This is how a shader keeps its result."""
        state = {**source.__getstate__(), **arrays, "revision": self.revision + 1, "material": None}
        state.pop("_finite", None)
        self.__dict__ = state

    def _store(self, name: str, value: Any, *, structure: bool = False) -> None:
        state = self.__dict__
        if name == self._INDICES:
            check_range(value, name, len(self.vertices))
            value = read_only(np.array(value, np.int32, order="C", copy=None if isinstance(value, Unshared) else True))
        elif name in self._ROW_FOR_EACH and value is not None:
            value = self._one_row_each(name, value)
        if name in state:
            if name in ("vertices", self._INDICES) and len(value) != len(state[name]):
                self._check_resize(name, len(value))
            self._before_replacing(name, value)
        if name in ("material", "colors", "face_colors"):  # these decide which material is used
            old = state.get(name)
            structure = old is not value if name == "material" else (old is None) != (value is None)
        super()._store(name, value, structure=structure)

    def _one_row_each(self, name: str, rows: NDArray[Any]) -> NDArray[Any]:
        counted = self._ROW_FOR_EACH[name]
        count = len(getattr(self, counted))
        if len(rows) == 1 and name.endswith("colors"):
            rows = rows.repeat(count, axis=0)
        if len(rows) != count:
            raise SceneError(f"{name} must have a row for each of the {count:,} {counted}, not {len(rows):,} rows")
        return read_only(rows)

    def _check_resize(self, name: str, count: int) -> None:
        for other in self._kept_fields():
            rows = getattr(self, other)
            if other == self._INDICES:
                if name == "vertices":
                    check_range(rows, other, count)
            elif rows is not None and self._ROW_FOR_EACH[other] == name:
                raise SceneError(
                    f"{name} must have {len(rows):,} rows like {other}, not {count:,}; set {other} to None first"
                )

    def _kept_fields(self) -> list[str]:
        """The arrays that outlive an assignment of vertices or indices, and so must still fit."""
        return ["colors"]

    def _before_replacing(self, name: str, value: Any) -> None:
        """Drop what described a field's old value. The new one has passed every check, and no scene has been told."""
        if name == "vertices":
            self.__dict__.pop("_finite", None)

    def __repr__(self) -> str:
        counts = (f"{len(getattr(self, name)):,} {name}" for name in ("vertices", self._INDICES) if name)
        return f"<{type(self).__name__}: {', '.join(counts)}>"


class Mesh(Geometry):
    """Triangles: `faces` holds three indices into `vertices` for each, counter-clockwise as seen from the front.

    Without `normals`, the surface is smooth except across edges sharper than `crease_angle` degrees; 0 is flat.
    Assigning `vertices` deforms the mesh and drops its normals and tangents, which belonged to the old shape.
    `extra_uv` holds UV sets 1 and up. `tangents` (x, y, z and a sign, as in glTF) are optional, for normal textures.
    """

    faces = Field(index_rows(3))
    normals = Field(optional_rows(3))
    tangents = Field(optional_rows(4))
    uv = Field(optional_rows(2))
    extra_uv = Field(optional(as_extra_uv))
    face_colors = Field(optional(as_colors))
    crease_angle = Field(lambda value, name: as_number(value, name, 0, 180))

    _INDICES = "faces"
    _ROW_FOR_EACH: ClassVar = {
        **dict.fromkeys(("normals", "tangents", "uv", "extra_uv", "colors"), "vertices"),
        "face_colors": "faces",
    }

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        uv: ArrayLike | None = None,
        extra_uv: ArrayLike | None = None,
        colors: Any = None,
        face_colors: Any = None,
        material: Material | None = None,
        crease_angle: float = 40.0,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self.vertices = vertices
        self.faces = faces
        self.normals = normals
        self.tangents = tangents
        self.uv = uv
        self.extra_uv = extra_uv
        self.colors = colors
        self.face_colors = face_colors
        self.material = material
        self.attributes = attributes
        self.crease_angle = crease_angle

    @property
    def default_material(self) -> Material:
        return _GREY_SURFACE if self.colors is None and self.face_colors is None else _WHITE_SURFACE

    def _kept_fields(self) -> list[str]:
        return ["faces", "uv", "extra_uv", "colors", "face_colors"]

    def _before_replacing(self, name: str, value: Any) -> None:
        super()._before_replacing(name, value)
        if name == "vertices":
            self.__dict__.update(normals=None, tangents=None)


def _polyline(count: int) -> NDArray[np.int32]:
    return read_only(np.arange(count - 1, dtype=np.int32)[:, None] + np.array((0, 1), np.int32))


class Lines(Geometry):
    """Lines `width` pixels wide. `segments` holds pairs of indices; without it, each vertex is joined to the next."""

    segments = Field(index_rows(2))
    width = Field(as_positive)

    _INDICES = "segments"

    def __init__(
        self,
        vertices: ArrayLike,
        segments: ArrayLike | None = None,
        *,
        colors: Any = None,
        width: float = 1.0,
        material: Material | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self.vertices = vertices
        self._is_polyline = segments is None
        self.segments = _polyline(len(self.vertices)) if segments is None else segments
        self.colors = colors
        self.width = width
        self.material = material
        self.attributes = attributes

    def _kept_fields(self) -> list[str]:
        return ["colors"] if self._is_polyline else ["segments", "colors"]

    def _before_replacing(self, name: str, value: Any) -> None:
        super()._before_replacing(name, value)
        if name == "segments":
            self._is_polyline = False
        elif name == "vertices" and self._is_polyline:
            self.__dict__["segments"] = _polyline(len(value))


class Points(Geometry):
    """A dot `size` pixels across at each vertex."""

    size = Field(as_positive)

    def __init__(
        self,
        vertices: ArrayLike,
        *,
        colors: Any = None,
        size: float = 2.0,
        material: Material | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self.vertices = vertices
        self.colors = colors
        self.size = size
        self.material = material
        self.attributes = attributes
