"""The arrays of one primitive, whether they are stored plainly or compressed with Draco."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.gltf.accessors import as_floats, checked_indices, shape_of, stored_values
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields
from veduta.formats.polygons import Indices
from veduta.formats.source import CUT_SHORT
from veduta.formats.vertices import compact

_DRACO_BYTES_PER_VERTEX, _DRACO_BYTES_PER_INDEX = 32, 4


class Attributes:
    """A primitive's `indices`, and its vertex attributes by name."""

    def __init__(self, buffers: Buffers, primitive: Fields) -> None:
        self._buffers = buffers
        self._accessors = primitive.child("attributes")
        self._draco = primitive.extension("KHR_draco_mesh_compression")
        self._decoded: Any = None if self._draco is None else self._decode(self._draco, primitive)
        self._count = len(self._stored("POSITION", "VEC3"))

        self.indices: Indices
        if (faces := getattr(self._decoded, "faces", None)) is not None:
            self.indices = checked_indices(primitive, np.asarray(faces, np.int64), self._count)
        elif "indices" in primitive:
            accessor = primitive.follow("indices", "accessors")
            self.indices = checked_indices(accessor, stored_values(buffers, accessor, "SCALAR"), self._count)
        else:
            self.indices = np.arange(self._count, dtype=np.int32)
        primitive.reserve(self.indices.nbytes)

        # Some exporters give all the primitives of a mesh one set of vertices. Each then keeps only its own.
        self._rows: Indices | slice = slice(None)
        if 0 < len(self.indices) < self._count:
            self._rows, self.indices = compact(self.indices)

    def __contains__(self, name: str) -> bool:
        return name in self._accessors

    def make_points(self) -> None:
        """Give each index a vertex of its own, as `Points` has no indices."""
        self._rows = self.indices if isinstance(self._rows, slice) else self._rows[self.indices]

    def read(self, name: str, *types: str, normalized: bool | None = None) -> NDArray[np.float32]:
        """An attribute that has one of the `types`. `normalized` overrides what the file says."""
        return self._floats(self._accessors, name, self._stored(name, *types), normalized)

    def read_target(self, target: Fields, name: str) -> NDArray[np.float32]:
        """What a morph target adds to an attribute, as an array of its own."""
        values = stored_values(self._buffers, target.follow(name, "accessors"), "VEC3")
        return self._floats(target, name, values, None).copy()

    def _floats(self, owner: Fields, name: str, values: NDArray[Any], normalized: bool | None) -> NDArray[np.float32]:
        accessor = owner.follow(name, "accessors")
        if len(values) != self._count:
            raise owner.error(f"{name} has {len(values):,} rows but the primitive has {self._count:,} vertices")
        count = self._count if isinstance(self._rows, slice) else len(self._rows)
        accessor.reserve(4 * count * values.shape[1])
        return as_floats(values[self._rows], accessor.flag("normalized") if normalized is None else normalized)

    def _stored(self, name: str, *types: str) -> NDArray[Any]:
        accessor = self._accessors.follow(name, "accessors")
        if self._draco is None or name not in self._draco.child("attributes"):
            return stored_values(self._buffers, accessor, *types)
        attribute = self._decoded.get_attribute_by_unique_id(self._draco.child("attributes").whole(name))
        if attribute is None or np.shape(attribute["data"])[1:] != shape_of(accessor, *types)[1:]:
            raise self._draco.error(f"the compressed data does not hold {name} as it is declared")
        return np.asarray(attribute["data"])

    def _decode(self, draco: Fields, primitive: Fields) -> Any:
        import DracoPy  # type: ignore[import-not-found]

        size = _DRACO_BYTES_PER_VERTEX * self._accessors.follow("POSITION", "accessors").whole("count")
        if "indices" in primitive:
            size += _DRACO_BYTES_PER_INDEX * primitive.follow("indices", "accessors").whole("count")
        draco.reserve(size)
        data = bytes(self._buffers.view(draco))
        try:
            return DracoPy.decode(data)
        except Exception as error:  # DracoPy's errors share no base class
            raise draco.error(f"the Draco data cannot be decoded: {CUT_SHORT}") from error
