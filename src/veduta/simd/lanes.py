"""The values that kernels compute with: sixteen numbers side by side, with Python's operators.

These are declarations. They mean something only inside a `kernel` or an `inline` function, where
`compiler/arithmetic.py` turns each use into vector instructions. There, a plain `int` has 64 bits and a plain
`float` has 32, and either spreads over the lanes of whatever it meets.
"""

# mypy: disable-error-code="empty-body, override"
from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar, overload

WIDTH = 16
ALL_LANES = (1 << WIDTH) - 1  # as `bits` gives it

_Operand = TypeVar("_Operand")


class Mask:
    """Sixteen truth values, as comparisons give them."""

    def __and__(self, other: "Mask | bool") -> "Mask": ...
    def __or__(self, other: "Mask | bool") -> "Mask": ...
    def __xor__(self, other: "Mask | bool") -> "Mask": ...
    def __invert__(self) -> "Mask": ...


class _Ordered:
    def __lt__(self, other: "Self | float") -> Mask: ...
    def __le__(self, other: "Self | float") -> Mask: ...
    def __gt__(self, other: "Self | float") -> Mask: ...
    def __ge__(self, other: "Self | float") -> Mask: ...
    def __eq__(self, other: "Self | float") -> Mask: ...
    def __ne__(self, other: "Self | float") -> Mask: ...


class _Ring(Generic[_Operand]):
    def __add__(self, other: Self | _Operand) -> Self: ...
    def __sub__(self, other: Self | _Operand) -> Self: ...
    def __mul__(self, other: Self | _Operand) -> Self: ...
    def __radd__(self, other: _Operand) -> Self: ...
    def __rsub__(self, other: _Operand) -> Self: ...
    def __rmul__(self, other: _Operand) -> Self: ...
    def __neg__(self) -> Self: ...
    def __abs__(self) -> Self: ...


class _Field(_Ring[_Operand]):
    def __truediv__(self, other: Self | _Operand) -> Self: ...
    def __rtruediv__(self, other: _Operand) -> Self: ...


class Int(_Ring[int], _Ordered):
    """Sixteen 32-bit integers, which wrap on overflow. `Int(x)` spreads a number, or rounds a `Float` toward zero."""

    def __init__(self, value: "Float | Mask | int") -> None: ...
    def __and__(self, other: "Int | int") -> "Int": ...
    def __or__(self, other: "Int | int") -> "Int": ...
    def __xor__(self, other: "Int | int") -> "Int": ...
    def __lshift__(self, other: "Int | int") -> "Int": ...
    def __rshift__(self, other: "Int | int") -> "Int": ...
    def __rrshift__(self, other: int) -> "Int": ...
    def __floordiv__(self, other: "Int | int") -> "Int": ...
    def __invert__(self) -> "Int": ...


class Float(_Field[float], _Ordered):
    """Sixteen 32-bit floats. `Float(x)` spreads a number, or converts an `Int` or a `Mask`."""

    def __init__(self, value: "Float | Int | Mask | float") -> None: ...


class Vec3(_Field[Float | float]):
    """Sixteen points, directions or colours. `Vec3(v)` repeats a number, or spreads the xyz of a `Float4`."""

    x: Float
    y: Float
    z: Float

    def __init__(self, *parts: "Float | Vec3 | Float4 | Double4 | float") -> None: ...


class _Quad(_Field[float]):
    x: float
    y: float
    z: float
    w: float

    def __init__(self, *parts: "_Quad | float") -> None: ...


class Float4(_Quad):
    """One value of four parts, such as a vertex or a box's corner, for work that goes one item at a time."""


class Double4(_Quad):
    """A `Float4` with 64-bit parts."""


class Int4:
    """Four integers that are stored together, such as the corners of a face."""

    x: int
    y: int
    z: int
    w: int

    def __init__(self, *parts: Float4 | int) -> None: ...


Number = TypeVar("Number", int, float, Int, Float, Vec3, Float4, Double4)
Whole = TypeVar("Whole", int, Int)
Lanes = TypeVar("Lanes", Int, Float, Vec3)
Reals = TypeVar("Reals", Float, Vec3)


@overload
def where(mask: Mask, chosen: Lanes, otherwise: Lanes | float) -> Lanes: ...
@overload
def where(mask: Mask, chosen: float, otherwise: Lanes) -> Lanes: ...
def where(mask: Mask, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes of `mask`, and `otherwise` in the rest."""


def minimum(a: Number, b: Number | float) -> Number:
    """The smaller one; `b` if either is NaN."""


def maximum(a: Number, b: Number | float) -> Number:
    """The larger one; `b` if either is NaN."""


def sqrt(x: Number) -> Number:
    """The square root."""


def floor(x: Number) -> Number:
    """The next whole number below."""


def rint(x: Number) -> Number:
    """The nearest whole number; the even one at a tie."""


def fma(a: Number, b: Number | float, c: Number | float) -> Number:
    """`a * b + c`, rounded the same way wherever it is written. The compiler may fuse plain operators or not."""


def rounded_product(a: Number, b: Number) -> Number:
    """`a * b`, never fused with a later sum, so that `a * b - b * a` is exactly zero."""


def float_bits(x: Float) -> Int:
    """The bit patterns of floats."""


def from_bits(x: Int) -> Float:
    """The floats that have these bit patterns."""


def reversed_bits(x: Int) -> Int:
    """Each number with its 32 bits in the opposite order."""


def lane_index() -> Int:
    """0, 1, ... 15."""


def bits(mask: Mask) -> int:
    """A mask as an integer, with lane 0 in the lowest bit."""


def mask_of(lanes: int) -> Mask:
    """The reverse of `bits`."""


def first_bit(lanes: int) -> int:
    """The place of the lowest set bit. There must be one."""


def count_bits(lanes: int) -> int:
    """How many bits are set."""


def each_bit(lanes: int) -> Iterator[int]:
    """The places of the set bits, lowest first, for a `for` loop."""


@overload
def smallest(x: Float) -> float: ...
@overload
def smallest(x: Int) -> int: ...
def smallest(x: Any) -> Any:
    """The least of the lanes."""


def largest(x: Float) -> float:
    """The greatest of the lanes."""
