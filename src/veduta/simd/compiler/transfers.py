"""Rules that move sixteen numbers at once between arrays and lanes.

Gathers are built from plain loads and shuffles. That beats the gather instructions on most CPUs, and by far when
each lane wants several neighbouring numbers.
"""

from collections.abc import Callable

from llvmlite import ir
from numba import from_dtype, types

from veduta.simd import memory
from veduta.simd.compiler.access import check_bounds, item_address, load_from, store_to
from veduta.simd.compiler.values import (
    FLOAT,
    I32,
    I64,
    INT,
    VEC3,
    ArrayOf,
    Builder,
    Operation,
    Type,
    Value,
    Vector,
    aggregate,
    call,
    llvm_type,
    on_stack,
    rule,
    shuffle,
    vector,
)
from veduta.simd.lanes import WIDTH
from veduta.simd.layout import Layout

_Addresses = Callable[[int], list[Value]]
_ROW_OF_TRIPLES = ir.VectorType(ir.FloatType(), 12)
_QUARTERS = range(0, WIDTH, 4)


def _lanes_of(array: Type, shape: tuple[int, ...] = ()) -> Type:
    """The lanes that hold the numbers of `array`, if they are 32 bits wide and its items have this shape."""
    fits = isinstance(array, ArrayOf) and array.item.dtype.shape == shape and array.item.dtype.base in ("i4", "f4")
    return Vector(from_dtype(array.item.dtype.base), WIDTH) if fits else None


@rule(memory.load)
def _load(array: Type, start: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, first: Value) -> Value:
        return load_from(builder, item_address(builder, values, array.item, first, WIDTH), kind.llvm)

    return Operation(kind, emit) if (kind := _lanes_of(array)) else None


@rule(memory.store)
def _store(array: Type, start: Type, kind: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, first: Value, value: Value) -> None:
        store_to(builder, item_address(builder, values, array.item, first, WIDTH), value)

    return Operation(types.none, emit) if kind == _lanes_of(array) else None


@rule(memory.store_square)
def _store_square(array: Type, start: Type, stride: Type, kind: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, first: Value, step: Value, value: Value) -> None:
        for row in _QUARTERS:
            four = shuffle(builder, value, value, list(range(row, row + 4)))
            store_to(builder, item_address(builder, values, array.item, first, 4), four)
            first = builder.add(first, step)

    return Operation(types.none, emit) if kind == _lanes_of(array) else None


def _triple_rows(builder: Builder, array: Type, values: Value, first: Value, step: Value) -> list[Value]:
    starts = [builder.mul(builder.add(first, builder.mul(step, I64(row))), I64(3)) for row in range(4)]
    return [item_address(builder, values, array.item, start, _ROW_OF_TRIPLES.count) for start in starts]


@rule(memory.load_triples)
def _load_triples(array: Type, start: Type, stride: Type) -> Operation | None:
    def emit(builder: Builder, *arguments: Value) -> Value:
        rows = [load_from(builder, row, _ROW_OF_TRIPLES) for row in _triple_rows(builder, array, *arguments)]
        fours = [[shuffle(builder, row, row, list(range(part, 12, 3))) for row in rows] for part in range(3)]
        return aggregate(builder, [_joined(builder, part) for part in fours])

    return Operation(VEC3, emit) if _lanes_of(array) == FLOAT else None


@rule(memory.store_triples)
def _store_triples(array: Type, start: Type, stride: Type, kind: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, first: Value, step: Value, value: Value) -> None:
        x, y, z = (builder.extract_value(value, part) for part in range(3))
        xy, zz = _joined(builder, [x, y]), _joined(builder, [z, z])
        for lane, row in zip(_QUARTERS, _triple_rows(builder, array, values, first, step), strict=True):
            store_to(builder, row, shuffle(builder, xy, zz, [lane + i // 3 + i % 3 * WIDTH for i in range(12)]))

    return Operation(types.none, emit) if _lanes_of(array) == FLOAT and kind == VEC3 else None


class _VolatileLoad(ir.LoadInstr):  # type: ignore[misc]
    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("load", "load volatile", 1)


def _addresses(builder: Builder, array: Value, item: Layout, index: Value, *spans: tuple[Value, int]) -> _Addresses:
    """A function that gives one lane's address for each span: `count` items that start `offset` after its own.

    The indices go by way of memory, which is quicker than picking them out of a register, and `volatile` holds LLVM
    to that. They count in steps of at most eight bytes, the largest that an x86 address can scale by itself.
    """
    step = min(item.dtype.itemsize, 8)
    room = on_stack(builder, INT.llvm)
    builder.store(builder.mul(index, INT.llvm([item.dtype.itemsize // step] * WIDTH)), room)
    starts = [
        builder.gep(builder.extract_value(array, 0), [builder.mul(at, I64(item.dtype.itemsize))]) for at, _ in spans
    ]

    def of_lane(lane: int) -> list[Value]:
        for offset, count in filter(lambda span: span[1], spans):
            check_bounds(
                builder, array, builder.add(builder.sext(builder.extract_element(index, I32(lane)), I64), offset), count
            )
        steps = _VolatileLoad(builder.block, builder.gep(builder.bitcast(room, I32.as_pointer()), [I32(lane)]))
        builder._insert(steps)
        return [builder.gep(start, [builder.mul(builder.zext(steps, I64), I64(step))]) for start in starts]

    return of_lane


def _joined(builder: Builder, parts: list[Value]) -> Value:
    while len(parts) > 1:
        picks = list(range(2 * parts[0].type.count))
        parts = [shuffle(builder, a, b, picks) for a, b in zip(parts[::2], parts[1::2], strict=True)]
    return parts[0]


def _per_quarter(builder: Builder, a: Value, b: Value, picks: tuple[int, ...]) -> Value:
    """The same shuffle in each run of four lanes, the cheap kind on every CPU. Picks 4 to 7 are from `b`."""
    return shuffle(builder, a, b, [start + pick % 4 + pick // 4 * WIDTH for start in _QUARTERS for pick in picks])


@rule(memory.gather)
def _gather_numbers(array: Type, index: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, places: Value) -> Value:
        address = _addresses(builder, values, array.item, places, (I64(0), 1))
        return vector(builder, [load_from(builder, address(lane)[0], llvm_type(kind.scalar)) for lane in range(WIDTH)])

    return Operation(kind, emit) if (kind := _lanes_of(array)) and index == INT else None


@rule(memory.gather)
def _gather_fours(array: Type, index: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, places: Value) -> Value:
        address, four = _addresses(builder, values, array.item, places, (I64(0), 1)), Vector(kind.scalar, 4).llvm
        items = [load_from(builder, address(lane)[0], four) for lane in range(WIDTH)]
        # Four 4x4 transposes at once.
        a, b, c, d = (_joined(builder, items[row::4]) for row in range(4))
        parts = []
        for half in ((0, 4, 1, 5), (2, 6, 3, 7)):
            ab, cd = _per_quarter(builder, a, b, half), _per_quarter(builder, c, d, half)
            parts += [_per_quarter(builder, ab, cd, (0, 1, 4, 5)), _per_quarter(builder, ab, cd, (2, 3, 6, 7))]
        return aggregate(builder, parts)

    return Operation(types.UniTuple(kind, 4), emit) if (kind := _lanes_of(array, (4,))) and index == INT else None


@rule(memory.gather_square)
def _gather_square(array: Type, index: Type, stride: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, places: Value, step: Value) -> Value:
        address, parts = _addresses(builder, values, array.item, places, (I64(0), 2), (step, 2)), []
        squares = [[load_from(builder, row, ir.DoubleType()) for row in address(lane)] for lane in range(WIDTH)]
        for pairs in zip(*squares, strict=True):
            a, b = (
                builder.bitcast(vector(builder, [pairs[start + i] for start in _QUARTERS for i in two]), INT.llvm)
                for two in ((0, 1), (2, 3))
            )
            parts += [_per_quarter(builder, a, b, (0, 2, 4, 6)), _per_quarter(builder, a, b, (1, 3, 5, 7))]
        return aggregate(builder, parts)

    return Operation(types.UniTuple(INT, 4), emit) if _lanes_of(array) == INT == index else None


@rule(memory.prefetch)
def _prefetch(array: Type, index: Type) -> Operation | None:
    def hint(builder: Builder, address: Value) -> None:
        to_read, to_keep, as_data = I32(0), I32(3), I32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, to_keep, as_data)

    def for_one(builder: Builder, values: Value, place: Value) -> None:
        hint(
            builder, builder.gep(builder.extract_value(values, 0), [builder.mul(place, I64(array.item.dtype.itemsize))])
        )

    def for_lanes(builder: Builder, values: Value, places: Value) -> None:
        address = _addresses(builder, values, array.item, places, (I64(0), 0))
        for lane in range(WIDTH):
            hint(builder, address(lane)[0])

    return Operation(types.none, for_lanes if index == INT else for_one) if isinstance(array, ArrayOf) else None
