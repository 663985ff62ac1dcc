"""Accessors: typed arrays that may be strided, sparse, normalised or all zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields
from veduta.formats.source import CUT_SHORT

_COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def shape_of(accessor: Fields, *types: str) -> tuple[int, int]:
    """The rows and columns of an accessor, which must have one of the `types`."""
    return accessor.whole("count"), accessor.choice("type", {name: _WIDTHS[name] for name in types})


def stored_values(buffers: Buffers, accessor: Fields, *types: str) -> NDArray[Any]:
    """The accessor's table in its own component type; a view of the file's bytes where that is possible."""
    count, width = shape_of(accessor, *types)
    dtype = _component_type(accessor)
    if "bufferView" in accessor:
        stride = accessor.follow("bufferView", "bufferViews").whole("byteStride", 0)
        values = _table(buffers, accessor, count, width, dtype, stride)
    else:
        accessor.reserve(count * width * dtype.itemsize)
        values = np.zeros((count, width), dtype)
    if "sparse" in accessor:
        sparse = accessor.child("sparse")
        changed, indices = sparse.whole("count"), sparse.child("indices")
        rows = checked_indices(indices, _table(buffers, indices, changed, 1, _component_type(indices)), count)
        accessor.reserve(values.nbytes if "bufferView" in accessor else 0)
        values = values.copy()
        values[rows] = _table(buffers, sparse.child("values"), changed, width, dtype)
    return values


def as_floats(values: NDArray[Any], normalized: bool) -> NDArray[np.float32]:
    """What stored values stand for. Normalised integers span 0 to 1, or -1 to 1 if they are signed."""
    floats = values.astype(np.float32, copy=False)
    if normalized and values.dtype.kind != "f":
        floats = np.maximum(floats / np.float32(np.iinfo(values.dtype).max), -1)
    return floats


def finite_values(buffers: Buffers, accessor: Fields, kind: str) -> NDArray[np.float64]:
    """A copy of what an accessor stands for, which must be free of NaN and infinity."""
    stored = stored_values(buffers, accessor, kind)
    accessor.reserve(8 * stored.size)
    values = as_floats(stored, accessor.flag("normalized")).astype(np.float64)
    if not np.isfinite(values).all():
        raise accessor.error(f"it holds NaN or infinity: {CUT_SHORT}")
    return values


def checked_indices(owner: Fields, values: NDArray[Any], row_count: int) -> NDArray[np.int32]:
    """`values` in one row, once they are known to be indices into `row_count` rows."""
    if values.dtype.kind == "f":
        raise owner.error("indices must be integers, not floats")
    if values.size and not 0 <= values.min() <= values.max() < row_count:
        wrong = values.min() if values.min() < 0 else values.max()
        raise owner.error(f"index {wrong} is used, but there are {row_count:,} vertices")
    return values.astype(np.int32).ravel()


def _component_type(owner: Fields) -> np.dtype[Any]:
    return np.dtype(owner.choice("componentType", _COMPONENT_TYPES))


def _table(
    buffers: Buffers, owner: Fields, count: int, width: int, dtype: np.dtype[Any], stride: int = 0
) -> NDArray[Any]:
    data, start, row_size = buffers.view(owner), owner.whole("byteOffset", 0), width * dtype.itemsize
    if count == 0:
        return np.empty((0, width), dtype)
    stride = stride or row_size
    if stride < row_size:
        raise owner.error(f"its rows of {row_size} bytes overlap, because byteStride is {stride}")
    if (end := start + stride * (count - 1) + row_size) > len(data):
        raise owner.error(f"its {count:,} rows need {end:,} bytes but the buffer view has {len(data):,}: {CUT_SHORT}")
    return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))
