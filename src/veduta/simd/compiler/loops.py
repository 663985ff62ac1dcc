"""Rules for `for` loops, over a `range`, `each_bit` or an array of records."""

from llvmlite import ir
from numba import types

from veduta.simd import lanes
from veduta.simd.compiler.values import (
    ADDRESS,
    I1,
    I64,
    ArrayOf,
    Builder,
    Operation,
    Plain,
    Reference,
    Type,
    Value,
    aggregate,
    call,
    on_stack,
    register_plain,
    rule,
)

# A loop's state is on the stack, where LLVM soon moves it to registers.
_RANGE = Plain("range", ir.ArrayType(I64, 3).as_pointer())  # next, stop, step
_BITS = Plain("each_bit", I64.as_pointer())
_STEP = types.Pair(types.int64, types.boolean)  # the item, and whether there was one
_STEP_LLVM = ir.LiteralStructType([I64, I1])


def _start(builder: Builder, state: Value) -> Value:
    room = on_stack(builder, state.type)
    builder.store(state, room)
    return room


@rule(range)
def _range(*kinds: Type) -> Operation | None:
    def emit(builder: Builder, *given: Value) -> Value:
        bounds = [I64(0), *given] if len(given) == 1 else given
        return _start(builder, aggregate(builder, [*bounds, I64(1)][:3]))

    fits = 0 < len(kinds) <= 3 and all(isinstance(kind, types.Integer) for kind in kinds)
    return Operation(_RANGE, emit) if fits else None


@rule(lanes.each_bit)
def _each_bit(kind: Type) -> Operation | None:
    return Operation(_BITS, _start) if isinstance(kind, types.Integer) else None


@rule("getiter")
def _iterator(kind: Type) -> Operation | None:
    return Operation(kind, lambda builder, state: state) if kind in (_RANGE, _BITS) else None


class _RecordsLeft(Plain):
    """The address of the next record, and how many are left."""

    def __init__(self, array: ArrayOf) -> None:
        self.array = array
        super().__init__(f"iterator of {array}", array.llvm.as_pointer())


register_plain(_RecordsLeft)


@rule("getiter")
def _records(kind: Type) -> Operation | None:
    return Operation(_RecordsLeft(kind), _start) if isinstance(kind, ArrayOf) and kind.item.role == "record" else None


@rule("iternext")
def _next_record(kind: Type) -> Operation | None:
    def emit(builder: Builder, room: Value) -> Value:
        address, left = (builder.extract_value(builder.load(room), i) for i in range(2))
        after = builder.gep(address, [I64(kind.array.item.dtype.itemsize)])
        builder.store(aggregate(builder, [after, builder.sub(left, I64(1))], kind.array.llvm), room)
        has_one = builder.icmp_signed(">", left, I64(0))
        return aggregate(builder, [address, has_one], ir.LiteralStructType([ADDRESS, I1]))

    if not isinstance(kind, _RecordsLeft):
        return None
    return Operation(types.Pair(Reference(kind.array.item.target), types.boolean), emit)


@rule("iternext")
def _next(kind: Type) -> Operation | None:
    def next_number(builder: Builder, room: Value) -> Value:
        state = builder.load(room)
        number, stop, step = (builder.extract_value(state, i) for i in range(3))
        builder.store(builder.insert_value(state, builder.add(number, step, flags=["nsw"]), 0), room)
        below, above = (builder.icmp_signed(symbol, number, stop) for symbol in "<>")
        is_within = builder.select(builder.icmp_signed("<", step, I64(0)), above, below)
        return aggregate(builder, [number, is_within], _STEP_LLVM)

    def next_bit(builder: Builder, room: Value) -> Value:
        left = builder.load(room)
        builder.store(builder.and_(left, builder.sub(left, I64(1))), room)
        place = call(builder, "llvm.cttz.i64", I64, left, I1(0))
        return aggregate(builder, [place, builder.icmp_signed("!=", left, I64(0))], _STEP_LLVM)

    return Operation(_STEP, next_number if kind == _RANGE else next_bit) if kind in (_RANGE, _BITS) else None
