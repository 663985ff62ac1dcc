"""Triangles, lines and points. Each owns read-only copies of its arrays; assign a new array to change one."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import isfinite
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_array, as_number, as_positive, read_only, refusal
from veduta.color import Color, as_colors
from veduta.errors import SceneError
from veduta.scene.materials import Lambert, Material, Phong, Unlit, as_material
from veduta.scene.textures import MOST_UV_SETS
from veduta.scene.tracking import Check, Field, Tracked, optional

_GREY_SURFACE = Phong(Color(0.8, 0.8, 0.8), name="default")
_WHITE_SURFACE = Lambert(name="default")
_GREY_INK = Unlit(Color(0.5, 0.5, 0.5), name="default")
_WHITE_INK = Unlit(name="default")


class Unshared(np.ndarray[Any, Any]):
    """A reader views indices as this when nothing else will use them, so that a geometry need not copy them."""


def _rows(value: Any, name: str, width: int) -> NDArray[Any]:
    array = as_array(value, name)
    if array.shape == (0,):
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise SceneError(f"{name} must have shape (n, {width}), not {array.shape}")
    return array


def _as_vertices(value: Any, name: str) -> NDArray[np.floating[Any]]:
    array = _rows(value, name, 3)
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    return read_only(array.astype(np.float32 if narrow else np.float64, order="C"))


def _attribute(width: int) -> Check[NDArray[np.float32] | None]:
    @np.errstate(over="ignore")  # too large becomes infinite, which is drawn like any other broken value
    def check(value: Any, name: str) -> NDArray[np.float32]:
        return read_only(_rows(value, name, width).astype(np.float32, order="C"))

    return optional(check)


def _as_extra_uv(value: Any, name: str) -> NDArray[np.float32]:
    array = as_array(value, name)
    sets = array[:, None] if array.ndim == 2 else array
    if sets.ndim != 3 or sets.shape[2] != 2 or not 0 < sets.shape[1] < MOST_UV_SETS:
        raise SceneError(f"{name} must have shape (n, 2) or (n, 1 to {MOST_UV_SETS - 1}, 2), not {array.shape}")
    with np.errstate(over="ignore"):
        return read_only(sets.astype(np.float32, order="C"))


def _indices(width: int) -> Check[NDArray[np.int32]]:
    """Checks the shape. The owner, which knows how many vertices there are, checks the range and then narrows."""

    def check(value: Any, name: str) -> NDArray[Any]:
        array = _rows(value, name, width)
        if array.dtype.kind not in "iu" and (array.dtype.kind == "b" or (array != np.floor(array)).any()):
            raise refusal(name, "whole numbers that index the vertices", array)
        return value if isinstance(value, Unshared) else array

    return check


def _check_range(indices: NDArray[Any], name: str, count: int) -> None:
    if indices.dtype.kind == "i" and indices.itemsize >= 4:
        # Read as unsigned, a negative index is huge, so one pass checks both ends.
        fits = indices.view(indices.dtype.str.replace("i", "u")).max(initial=0) < count
    else:
        fits = indices.min(initial=0) >= 0 and indices.max(initial=0) < count
    if indices.size and not fits:
        row = int(((indices < 0) | (indices >= count)).any(axis=1).argmax())
        raise SceneError(
            f"{name}[{row}] is {indices[row].tolist()}, but there are {count:,} vertices, and they count from 0"
        )


def _corners(vertices: NDArray[Any]) -> NDArray[np.float64]:
    """The lowest and highest value in each column."""
    # NumPy reduces rows of 3 slowly, so a long array is first folded as rows of 64 vertices.
    if len(vertices) > 512:
        whole = len(vertices) // 64 * 64
        wide = vertices[:whole].reshape(-1, 64 * 3)
        vertices = np.concatenate((wide.min(axis=0), wide.max(axis=0), vertices[whole:].ravel())).reshape(-1, 3)
    columns = vertices.T.copy()
    return np.array((np.minimum.reduce(columns, 1), np.maximum.reduce(columns, 1)), np.float64)


class Attributes(Mapping[str, NDArray[np.float32]]):
    """A geometry's own values for a `Shader`: one or three numbers for each vertex, by name. Assign anew to change."""

    def __init__(self, given: Any, name: str) -> None:
        if not isinstance(given or {}, Mapping):
            raise refusal(name, "a mapping from names to arrays", given)
        arrays = {key: as_array(rows, f"{name}[{key!r}]") for key, rows in (given or {}).items()}
        self._arrays = {key: rows.astype(np.float32) for key, rows in arrays.items()}

    def __getitem__(self, key: str) -> NDArray[np.float32]:
        return read_only(self._arrays[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


class Geometry(Tracked):
    """Something to draw. Its arrays always agree with each other: an assignment that would break that is refused."""

    vertices = Field(_as_vertices)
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
            _check_range(value, name, len(self.vertices))
            value = read_only(np.array(value, np.int32, order="C", copy=None if isinstance(value, Unshared) else True))
        elif name in self._ROW_FOR_EACH and value is not None:
            value = self._one_row_each(name, value)
        if name in state and name in ("vertices", self._INDICES):
            if len(value) != len(state[name]):
                self._check_resize(name, len(value))
            self._reshaped(name, value)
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
                    _check_range(rows, other, count)
            elif rows is not None and self._ROW_FOR_EACH[other] == name:
                raise SceneError(
                    f"{name} must have {len(rows):,} rows like {other}, not {count:,}; set {other} to None first"
                )

    def _kept_fields(self) -> list[str]:
        """The arrays that outlive an assignment of vertices or indices, and so must still fit."""
        return ["colors"]

    def _reshaped(self, name: str, value: NDArray[Any]) -> None:
        """Drop what described the old shape, just before the vertices or indices are replaced."""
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

    faces = Field(_indices(3))
    normals = Field(_attribute(3))
    tangents = Field(_attribute(4))
    uv = Field(_attribute(2))
    extra_uv = Field(optional(_as_extra_uv))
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

    def _reshaped(self, name: str, value: NDArray[Any]) -> None:
        super()._reshaped(name, value)
        if name == "vertices":
            self.__dict__.update(normals=None, tangents=None)


def _polyline(count: int) -> NDArray[np.int32]:
    return read_only(np.arange(count - 1, dtype=np.int32)[:, None] + np.array((0, 1), np.int32))


class Lines(Geometry):
    """Lines `width` pixels wide. `segments` holds pairs of indices; without it, each vertex is joined to the next."""

    segments = Field(_indices(2))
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

    def _reshaped(self, name: str, value: NDArray[Any]) -> None:
        super()._reshaped(name, value)
        self._is_polyline &= name == "vertices"
        if self._is_polyline:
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
