"""What an annotation means in memory. Python and the compiler both read this, so they cannot disagree."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np

from veduta.simd.lanes import WIDTH, Double4, Float, Float4, Int, Int4, Vec3
from veduta.simd.memory import Array

CACHE_LINE = 64


class Layout(NamedTuple):
    """How one field, argument or array item is stored."""

    role: str  # number, vector, vec3, uniform, array, inner array, record, reference or stage
    dtype: np.dtype[Any]
    target: Any = None  # an array's item `Layout`, or a record's class


_ADDRESS = np.dtype(np.uint64)
_SIMPLE = {
    bool: Layout("number", np.dtype(np.bool_)),
    int: Layout("number", np.dtype(np.int64)),
    float: Layout("number", np.dtype(np.float32)),
    Int: Layout("vector", np.dtype((np.int32, WIDTH))),
    Float: Layout("vector", np.dtype((np.float32, WIDTH))),
    Int4: Layout("vector", np.dtype((np.int32, 4))),
    Float4: Layout("vector", np.dtype((np.float32, 4))),
    Double4: Layout("vector", np.dtype((np.float64, 4))),
    Vec3: Layout("vec3", np.dtype((np.float32, (3, WIDTH)))),
}


def layout_of(annotation: Any) -> Layout:
    """The layout of a field or an argument. A record is held by its address."""
    origin, details = get_origin(annotation), get_args(annotation)
    if origin is Callable:
        return Layout("stage", _ADDRESS)
    if origin is Array:
        return Layout("array", np.dtype((_ADDRESS, 2)), item_layout(details[0]))  # address, length
    if origin is not Annotated:
        return _SIMPLE.get(annotation) or Layout("reference", _ADDRESS, annotation)
    inner, note = details
    if note == "uniform":
        return Layout("uniform", np.dtype((np.float32, 3)))
    if get_origin(inner) is Array:
        item = layout_of(inner).target
        return Layout("inner array", np.dtype((item.dtype.base, (note, *item.dtype.shape))), item)
    return Layout("number", np.dtype(note))


def item_layout(annotation: Any) -> Layout:
    """The layout of an array's item. Records lie in the array itself."""
    layout = layout_of(annotation)
    return Layout("record", record_dtype(annotation), annotation) if layout.role == "reference" else layout


@cache
def record_fields(record: type) -> dict[str, tuple[int, Layout]]:
    """Each field's offset and layout, in the order written, inherited ones first. Lanes start on a cache line."""
    fields, offset = {}, 0
    bases = record.__mro__[-3::-1]  # from the one that subclasses `Record`
    for name, annotation in [item for base in bases for item in base.__annotations__.items()]:
        layout = layout_of(annotation)
        offset += -offset % _alignment(layout)
        fields[name] = offset, layout
        offset += layout.dtype.itemsize
    return fields


@cache
def record_dtype(record: type) -> np.dtype[Any]:
    """The structured type of a table of records."""
    fields = record_fields(record)
    offsets, layouts = zip(*fields.values(), strict=True)
    size = offsets[-1] + layouts[-1].dtype.itemsize
    size += -size % max(map(_alignment, layouts))
    formats = [layout.dtype for layout in layouts]
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})


def _alignment(layout: Layout) -> int:
    return CACHE_LINE if layout.dtype.itemsize % CACHE_LINE == 0 else min(layout.dtype.base.itemsize, 8)
