"""Rules for operators and for the functions of `lanes`, on numbers, lanes and `Vec3` alike.

Each emits portable LLVM instructions in place, so one source serves AVX-512, AVX2 and NEON.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from veduta.simd import lanes
from veduta.simd.compiler.values import (
    DOUBLE4,
    FLOAT,
    FLOAT4,
    I1,
    I32,
    I64,
    INT,
    INT4,
    MASK,
    VEC3,
    Builder,
    Operation,
    Type,
    Value,
    Vector,
    aggregate,
    as_mask,
    as_truths,
    call,
    convert,
    llvm_type,
    rule,
    scalar_of,
    shuffle,
    vector,
)
from veduta.simd.lanes import WIDTH

_Emit = Callable[..., Value]
_B = ir.IRBuilder
_MAY_FUSE = ("contract",)  # the only liberty taken with IEEE arithmetic
_WIDE = (MASK, INT, FLOAT, VEC3, INT4, FLOAT4, DOUBLE4)
_RANK = [types.boolean, types.uint8, types.int32, types.int64, types.float32, types.float64]


def common_type(kinds: tuple[Type, ...], real: bool = False) -> Type:
    """The type in which `kinds` meet, or None. A lone number adapts to the precision of the vector that it meets."""
    scalars = [scalar_of(kind) for kind in kinds]
    vectors = [kind for kind in kinds if isinstance(kind, Vector)]
    widths = {kind.width for kind in vectors} | ({WIDTH} if VEC3 in kinds else set())
    if None in scalars or len(widths) > 1:
        return None
    if VEC3 in kinds:
        return VEC3
    scalar = max([*scalars, *[types.float32] * real], key=_RANK.index)
    if not vectors:
        return scalar
    if DOUBLE4 not in vectors:
        scalar = {types.float64: types.float32, types.int64: types.int32}.get(scalar, scalar)
    return Vector(scalar, widths.pop())


def _apply(builder: Builder, emit: _Emit, kind: Type, values: tuple[Value, ...], kinds: tuple[Type, ...]) -> Value:
    """Bring the values to `kind` and call `emit`: once, or once for each part of a `Vec3`."""
    if kind != VEC3:
        return emit(builder, *(convert(builder, v, have, kind) for v, have in zip(values, kinds, strict=True)))
    columns = [
        [builder.extract_value(v, i) for i in range(3)] if have == VEC3 else [convert(builder, v, have, FLOAT)] * 3
        for v, have in zip(values, kinds, strict=True)
    ]
    return aggregate(builder, [emit(builder, *row) for row in zip(*columns, strict=True)])


def _arity(function: Any) -> int:
    return len(inspect.signature(function).parameters)


def _elementwise(functions: list[Any], on_reals: _Emit | None, on_integers: _Emit | None, test: bool = False) -> None:
    @rule(*functions)
    def meaning(*kinds: Type) -> Operation | None:
        kind = common_type(kinds, real=on_integers is None)
        emit = on_reals if scalar_of(kind) in types.real_domain else on_integers
        if kind is None or emit is None or len(kinds) != _arity(functions[0]):
            return None
        if test and kind in _WIDE:
            compare = Operation(MASK, lambda b, *values: as_mask(b, _apply(b, emit, kind, values, kinds)))
            return compare if kind in (INT, FLOAT) else None
        return Operation(types.boolean if test else kind, lambda b, *values: _apply(b, emit, kind, values, kinds))


def _llvm_function(name: str, *flags: Value) -> _Emit:
    def emit(builder: Builder, *values: Value) -> Value:
        kind = values[0].type
        wide = isinstance(kind, ir.VectorType)
        suffix = f"v{kind.count}{kind.element.intrinsic_name}" if wide else kind.intrinsic_name
        return call(builder, f"llvm.{name}.{suffix}", kind, *values, *flags)

    return emit


def _rounded_product(builder: Builder, x: Value, y: Value) -> Value:
    """On ARM, a sum that may fuse takes in even a product that may not, unless a fence is between them."""
    return _llvm_function("arithmetic.fence")(builder, builder.fmul(x, y))


def _floor_division(builder: Builder, x: Value, y: Value) -> Value:
    return _llvm_function("floor")(builder, builder.fdiv(x, y))


def _whole_division(builder: Builder, x: Value, y: Value) -> Value:
    """Rounds down, as Python does. The divisors that would stop the process, 0 and -1, are gone round."""
    zero, one = (ir.Constant(x.type, [n] * x.type.count if isinstance(x.type, ir.VectorType) else n) for n in (0, 1))
    is_awkward = builder.icmp_unsigned("<=", builder.add(y, one), one)
    safe = builder.select(is_awkward, one, y)
    quotient, rest = builder.sdiv(x, safe), builder.srem(x, safe)
    went_up = builder.and_(builder.icmp_signed("!=", rest, zero), builder.icmp_signed("<", builder.xor(rest, y), zero))
    return builder.select(is_awkward, builder.mul(x, y), builder.sub(quotient, builder.zext(went_up, x.type)))


def _comparison(function: Any, symbol: str) -> None:
    on_reals = _B.fcmp_unordered if symbol == "!=" else _B.fcmp_ordered
    _elementwise(
        [function], lambda b, x, y: on_reals(b, symbol, x, y), lambda b, x, y: b.icmp_signed(symbol, x, y), test=True
    )


def _extreme(functions: list[Any], symbol: str) -> None:
    _elementwise(
        functions,
        lambda b, x, y: b.select(b.fcmp_ordered(symbol, x, y), x, y),
        lambda b, x, y: b.select(b.icmp_signed(symbol, x, y), x, y),
    )


_elementwise([operator.add, operator.iadd], lambda b, x, y: b.fadd(x, y, flags=_MAY_FUSE), _B.add)
_elementwise([operator.sub, operator.isub], lambda b, x, y: b.fsub(x, y, flags=_MAY_FUSE), _B.sub)
_elementwise([operator.mul, operator.imul], lambda b, x, y: b.fmul(x, y, flags=_MAY_FUSE), _B.mul)
_elementwise([operator.truediv, operator.itruediv], _B.fdiv, None)
_elementwise([operator.floordiv], _floor_division, _whole_division)
_elementwise(
    [operator.mod],
    lambda b, x, y: b.fsub(x, b.fmul(_floor_division(b, x, y), y)),
    lambda b, x, y: b.sub(x, b.mul(_whole_division(b, x, y), y)),
)
_elementwise([operator.and_, operator.iand], None, _B.and_)
_elementwise([operator.or_, operator.ior], None, _B.or_)
_elementwise([operator.xor, operator.ixor], None, _B.xor)
_elementwise([operator.lshift, operator.ilshift], None, _B.shl)
_elementwise([operator.rshift, operator.irshift], None, _B.ashr)
_elementwise([operator.invert], None, _B.not_)
_elementwise([operator.neg], _B.fneg, lambda b, x: b.sub(ir.Constant(x.type, None), x))
_elementwise([abs], _llvm_function("fabs"), _llvm_function("abs", I1(0)))
_elementwise([lanes.sqrt], _llvm_function("sqrt"), None)
_elementwise([lanes.floor], _llvm_function("floor"), None)
_elementwise([lanes.rint], _llvm_function("rint"), None)
_elementwise([lanes.fma], _llvm_function("fmuladd"), None)
_elementwise([lanes.rounded_product], _rounded_product, None)
_elementwise([lanes.first_bit], None, _llvm_function("cttz", I1(0)))
_elementwise([lanes.reversed_bits], None, _llvm_function("bitreverse"))
_elementwise([lanes.count_bits], None, _llvm_function("ctpop"))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _comparison(getattr(operator, _name), _symbol)
_extreme([lanes.minimum, min], "<")
_extreme([lanes.maximum, max], ">")


@rule(operator.pow, operator.ipow)
def _whole_power(base: Type, exponent: Type) -> Operation | None:
    """By multiplying, so that a negative number can be squared."""
    kind, times = common_type((base,), real=True), exponent.literal_value

    def product(builder: Builder, x: Value) -> Value:
        result = ir.Constant(x.type, [1.0] * x.type.count if isinstance(x.type, ir.VectorType) else 1.0)
        one = result
        for bit in f"{abs(times):b}":
            result = builder.fmul(result, result)
            result = builder.fmul(result, x) if bit == "1" else result
        return builder.fdiv(one, result) if times < 0 else result

    return kind and Operation(kind, lambda builder, value, _: _apply(builder, product, kind, (value,), (base,)))


@rule(lanes.where)
def _where(mask: Type, first: Type, second: Type) -> Operation | None:
    kinds, kind = (first, second), common_type((MASK, first, second))
    if types.unliteral(mask) not in (MASK, types.boolean) or kind is None:
        return None

    def emit(builder: Builder, chosen: Value, *values: Value) -> Value:
        truths = as_truths(builder, convert(builder, chosen, mask, MASK))
        return _apply(builder, lambda b, x, y: b.select(truths, x, y), kind, values, kinds)

    return Operation(kind, emit)


def _constructor(function: Any, want: Type) -> None:
    """`function(x)` converts or spreads; `function(x, y, ...)` takes each part."""

    @rule(function)
    def meaning(*kinds: Type) -> Operation | None:
        if not kinds or None in map(scalar_of, kinds) or (want not in _WIDE and kinds[0] in _WIDE):
            return None
        if VEC3 in kinds and (want != VEC3 or len(kinds) > 1):
            return None
        if len(kinds) == 1:
            return Operation(want, lambda builder, value: convert(builder, value, kinds[0], want))
        if want not in _WIDE:
            return None
        part, join = (FLOAT, aggregate) if want == VEC3 else (want.scalar, vector)

        def emit(builder: Builder, *values: Value) -> Value:
            return join(builder, [convert(builder, v, have, part) for v, have in zip(values, kinds, strict=True)])

        return Operation(want, emit) if len(kinds) == (3 if want == VEC3 else want.width) else None


for _function, _kind in {
    bool: types.boolean,
    int: types.int64,
    float: types.float32,
    lanes.Int: INT,
    lanes.Float: FLOAT,
    lanes.Vec3: VEC3,
    lanes.Int4: INT4,
    lanes.Float4: FLOAT4,
    lanes.Double4: DOUBLE4,
}.items():
    _constructor(_function, _kind)


@rule(operator.not_)
def _not(kind: Type) -> Operation | None:
    if scalar_of(kind) is None or kind in _WIDE:
        return None
    return Operation(types.boolean, lambda builder, value: builder.not_(convert(builder, value, kind, types.boolean)))


def _reinterpretation(function: Any, have: Type, want: Type, emit: _Emit | None = None) -> None:
    operation = Operation(want, emit or (lambda builder, value: builder.bitcast(value, llvm_type(want))))
    rule(function)(lambda kind: operation if types.unliteral(kind) == have else None)


def _reduction(symbol: str) -> _Emit:
    def emit(builder: Builder, value: Value) -> Value:
        while (half := value.type.count // 2) >= 1:
            low, high = (shuffle(builder, value, value, list(range(start, start + half))) for start in (0, half))
            value = builder.select(builder.fcmp_ordered(symbol, low, high), low, high)
        return builder.extract_element(value, I32(0))

    return emit


_PACKED, _TRUTHS = ir.IntType(WIDTH), ir.VectorType(I1, WIDTH)
_reinterpretation(lanes.float_bits, FLOAT, INT)
_reinterpretation(lanes.from_bits, INT, FLOAT)
_reinterpretation(lanes.bits, MASK, types.int64, lambda b, mask: b.zext(b.bitcast(as_truths(b, mask), _PACKED), I64))
_reinterpretation(
    lanes.mask_of, types.int64, MASK, lambda b, word: as_mask(b, b.bitcast(b.trunc(word, _PACKED), _TRUTHS))
)
_reinterpretation(lanes.smallest, FLOAT, types.float32, _reduction("<"))
_reinterpretation(
    lanes.smallest, INT, types.int64, lambda b, x: b.sext(call(b, f"llvm.vector.reduce.smin.v{WIDTH}i32", I32, x), I64)
)
_reinterpretation(lanes.largest, FLOAT, types.float32, _reduction(">"))
rule(lanes.lane_index)(lambda: Operation(INT, lambda builder: ir.Constant(INT.llvm, list(range(WIDTH)))))
