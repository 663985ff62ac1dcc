"""Checks that turn what a user passed into the arrays that a geometry keeps."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_array, as_mapping, read_only, refusal
from veduta.errors import SceneError
from veduta.scene.textures import MOST_UV_SETS
from veduta.scene.tracking import Check, optional


class Unshared(np.ndarray[Any, Any]):
    """A reader views indices as this when nothing else will use them, so that a geometry need not copy them."""


def _rows(value: Any, name: str, width: int) -> NDArray[Any]:
    array = as_array(value, name)
    if array.shape == (0,):
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise SceneError(f"{name} must have shape (n, {width}), not {array.shape}")
    return array


def as_vertices(value: Any, name: str) -> NDArray[np.floating[Any]]:
    """Float32 stays float32, to save memory. Anything wider becomes float64, so that no precision is lost."""
    array = _rows(value, name, 3)
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    return read_only(array.astype(np.float32 if narrow else np.float64, order="C"))


def optional_rows(width: int) -> Check[NDArray[np.float32] | None]:
    @np.errstate(over="ignore")  # too large becomes infinite, which is drawn like any other broken value
    def check(value: Any, name: str) -> NDArray[np.float32]:
        return read_only(_rows(value, name, width).astype(np.float32, order="C"))

    return optional(check)


def as_extra_uv(value: Any, name: str) -> NDArray[np.float32]:
    array = as_array(value, name)
    sets = array[:, None] if array.ndim == 2 else array
    if sets.ndim != 3 or sets.shape[2] != 2 or not 0 < sets.shape[1] < MOST_UV_SETS:
        raise SceneError(f"{name} must have shape (n, 2) or (n, 1 to {MOST_UV_SETS - 1}, 2), not {array.shape}")
    with np.errstate(over="ignore"):
        return read_only(sets.astype(np.float32, order="C"))


def index_rows(width: int) -> Check[NDArray[np.int32]]:
    """Checks the shape. The owner, which knows how many vertices there are, checks the range and then narrows."""

    def check(value: Any, name: str) -> NDArray[Any]:
        array = _rows(value, name, width)
        if array.dtype.kind not in "iu" and (array.dtype.kind == "b" or (array != np.floor(array)).any()):
            raise refusal(name, "whole numbers that index the vertices", array)
        return value if isinstance(value, Unshared) else array

    return check


def check_range(indices: NDArray[Any], name: str, count: int) -> None:
    """Refuse any index that is not that of one of `count` vertices."""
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


class Attributes(Mapping[str, NDArray[np.float32]]):
    """A geometry's own values for a `Shader`: one or three numbers for each vertex, by name. Assign anew to change."""

    @np.errstate(over="ignore")
    def __init__(self, given: Any, name: str) -> None:
        arrays = as_mapping(given, name, "arrays")
        self._arrays = {key: as_array(rows, f"{name}[{key!r}]").astype(np.float32) for key, rows in arrays.items()}

    def __getitem__(self, key: str) -> NDArray[np.float32]:
        return read_only(self._arrays[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)
