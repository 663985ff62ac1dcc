"""Named fields in plain memory: how Python hands a kernel many things in one argument."""

import ctypes
import math
from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from veduta.simd.layout import CACHE_LINE, Layout, record_dtype, record_fields

_Words = Callable[[Any], Any]


class Record:
    """Subclass it and annotate fields. Kernels read and write them; Python sets them, checked, and keeps them alive.

    Fields start as zero, so an unset array is empty and an unset record or stage is false.
    """

    _dtype: ClassVar[np.dtype[Any]]
    _room: ClassVar[Any]
    _writers: ClassVar[dict[str, tuple[Callable[..., bytes], slice, _Words]]]

    def __init_subclass__(cls: Any) -> None:
        cls._dtype, cls._writers = record_dtype(cls), {}
        cls._room = ctypes.c_char * (cls._dtype.itemsize + CACHE_LINE)
        for name, (offset, layout) in record_fields(cls).items():
            if not layout.dtype.base.names:  # records within a record are for kernels alone
                packer = Struct(f"{math.prod(layout.dtype.shape)}{layout.dtype.base.char}")
                cls._writers[name] = packer.pack, slice(offset, offset + packer.size), words_for(layout)

    def __init__(self, /, **fields: Any) -> None:
        room = self._room()
        start = -ctypes.addressof(room) % CACHE_LINE
        self._memory = memoryview(room).cast("B")[start : start + self._dtype.itemsize]
        self._held: dict[str, Any] = {}  # what the fields point to
        self.address: int = ctypes.addressof(room) + start
        self.set(**fields)

    def set(self, /, **fields: Any) -> Self:
        """Write fields."""
        writers, memory = self._writers, self._memory
        for name, value in fields.items():
            pack, place, words = writers[name]
            try:
                memory[place] = pack(*words(value))  # `pack_into` would zero it first, under a kernel that reads it
            except OverflowError:  # Python 3.14 will not round a float up to infinity, which kernels expect
                with np.errstate(over="ignore"):
                    memory[place] = np.array(words(value), np.float32).tobytes()
        self._held.update(fields)
        return self

    def keep(self, owner: object) -> Self:
        """Keep alive the owner of memory that this record reaches only through a table of addresses."""
        self._owner = owner
        return self

    @classmethod
    def table(cls, count: int) -> NDArray[Any]:
        """A structured array of zeroed records. Whoever writes an address into it must keep its target alive."""
        rows = cls.scratch(count)
        rows.view(np.uint8).fill(0)
        return rows

    @classmethod
    def table_of(cls, records: Sequence[Self]) -> NDArray[Any]:
        """A structured array of copies. The records themselves must outlive it, as they keep its targets alive."""
        return np.frombuffer(b"".join([record._memory for record in records]), cls._dtype)

    @classmethod
    def scratch(cls, count: int) -> NDArray[Any]:
        """A structured array for a kernel to fill. Rows that are never touched cost no memory."""
        return aligned_empty(count, cls._dtype)


def aligned_empty(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """`np.empty`, starting on a cache line, so that no load of lanes straddles two."""
    count = shape if isinstance(shape, int) else math.prod(shape)
    room = np.empty(count * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % CACHE_LINE)


def words_for(layout: Layout) -> _Words:
    """A function that checks a Python value against `layout` and gives the numbers that stand for it."""
    item = layout.target.dtype if layout.role == "array" else layout.dtype
    number, size = item.base, item.itemsize

    def array_words(array: NDArray[Any] | None) -> tuple[int, int]:
        if array is None:
            return 0, 0
        length, rest = divmod(array.nbytes, size)
        if array.dtype != number or rest or not array.flags.c_contiguous:
            raise TypeError(f"a kernel needs a contiguous array of {item}, not {array.dtype} of shape {array.shape}")
        return array.ctypes.data, length

    def address_words(value: Any) -> tuple[int]:
        if value is not None and layout.role == "reference" and type(value) is not layout.target:
            raise TypeError(f"a kernel needs a {layout.target.__name__}, not a {type(value).__name__}")
        return (0 if value is None else value.address,)

    if layout.role == "array":
        return array_words
    if layout.role in ("reference", "stage"):
        return address_words
    if layout.role == "number":
        return lambda number: (number,)
    return lambda numbers: numbers.ravel().tolist() if isinstance(numbers, np.ndarray) else numbers
