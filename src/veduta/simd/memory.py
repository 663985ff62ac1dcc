"""How kernels reach memory. Like `lanes`, these are declarations: `compiler/access.py` gives them meaning.

Nothing here checks an index, unless VEDUTA_CHECK_BOUNDS is set: then a bad one stops the process.
"""

# mypy: disable-error-code="empty-body"
from collections.abc import Iterator
from typing import Annotated, Any, Generic, TypeVar, overload

from veduta.simd.lanes import Float, Float4, Int, Int4, Vec3

T = TypeVar("T")

# How a number is stored. A plain `int` is stored in 64 bits and a plain `float` in 32.
Byte = Annotated[int, "uint8"]
Int32 = Annotated[int, "int32"]
Double = Annotated[float, "float64"]
# One vector for all lanes: three floats in memory, a `Vec3` once read.
Uniform3 = Annotated[Vec3, "uniform"]


class Array(Generic[T]):
    """A run of numbers, lanes or records. Python passes a C-contiguous NumPy array for it.

    `Annotated[Array[T], n]` as a record's field keeps n items inside the record itself.
    """

    def __getitem__(self, index: int) -> T: ...
    def __setitem__(self, index: int, value: T) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...  # of records only


@overload
def local(kind: type[T]) -> T: ...
@overload
def local(kind: type[T], count: int) -> Array[T]: ...
def local(kind: Any, count: Any = None) -> Any:
    """A record, or an array of a constant length, on the stack. It starts undefined and dies with its function."""


def part_of(array: Array[T], start: int, count: int) -> Array[T]:
    """A slice that shares the array's memory."""


def as_floats(record: object) -> Array[Float]:
    """The fields of lanes that a record starts with, for reaching them by number."""


@overload
def lane(value: Float, index: int) -> float: ...
@overload
def lane(value: Int, index: int) -> int: ...
@overload
def lane(value: Vec3, index: int) -> Float4: ...
@overload
def lane(value: object, index: int) -> Any: ...
def lane(value: Any, index: int) -> Any:
    """One lane of a value.

    Of a record, it is a view whose fields read and write that lane alone, with a `Float4` for a `Vec3`.
    That goes straight to memory, and is the quick way to loop over lanes.
    """


@overload
def load(array: Array[int], start: int) -> Int: ...
@overload
def load(array: Array[float], start: int) -> Float: ...
def load(array: Any, start: int) -> Any:
    """Sixteen numbers in a row."""


def store(array: Array[T], start: int, value: Int | Float) -> None:
    """Write sixteen numbers in a row."""


def store_square(array: Array[T], start: int, stride: int, value: Int | Float) -> None:
    """Write the lanes as four rows of four numbers, `stride` apart."""


def load_triples(array: Array[float], start: int, stride: int) -> Vec3:
    """Four rows of four xyz triples. `start` and `stride` count triples."""


def store_triples(array: Array[float], start: int, stride: int, value: Vec3) -> None:
    """The reverse of `load_triples`."""


@overload
def gather(array: Array[int], index: Int) -> Int: ...
@overload
def gather(array: Array[float], index: Int) -> Float: ...
@overload
def gather(array: Array[Int4], index: Int) -> tuple[Int, Int, Int, Int]: ...
@overload
def gather(array: Array[Float4], index: Int) -> tuple[Float, Float, Float, Float]: ...
def gather(array: Any, index: Int) -> Any:
    """Each lane's own item. Items of four parts come apart into four values."""


def gather_square(array: Array[int], index: Int, stride: int) -> tuple[Int, Int, Int, Int]:
    """Each lane's item, the next one, and the two that lie `stride` after those."""


def prefetch(array: Array[T], index: Int | int) -> None:
    """Start bringing an item, or each lane's, into the cache. An index outside the array does no harm."""


def take_next(counter: Array[int]) -> int:
    """Add one to `counter[0]` and return what it was. No two threads get the same number."""
