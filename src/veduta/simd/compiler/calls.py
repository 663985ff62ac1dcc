"""How kernels are entered: as C functions of addresses and numbers that return a 64-bit integer."""

from typing import Any

from llvmlite import ir
from numba import types

from veduta.simd.compiler.access import value_type
from veduta.simd.compiler.values import (
    I64,
    ArrayOf,
    Builder,
    Operation,
    Type,
    Value,
    aggregate,
    call,
    convert,
    llvm_type,
    scalar_of,
)
from veduta.simd.kernels import Kernel


def parameter_types(kernel: Kernel[..., Any]) -> tuple[Type, ...]:
    return tuple(value_type(layout) for layout in kernel.parameters)


def word_types(kinds: tuple[Type, ...]) -> list[ir.Type]:
    """The C parameters for arguments of these types. An array is two: its address and its length."""
    nested = [kind.llvm.elements if isinstance(kind, ArrayOf) else [llvm_type(kind)] for kind in kinds]
    return [word for words in nested for word in words]


def from_words(builder: Builder, kinds: tuple[Type, ...], words: list[Value]) -> list[Value]:
    left = iter(words)
    return [
        aggregate(builder, [next(left), next(left)], kind.llvm) if isinstance(kind, ArrayOf) else next(left)
        for kind in kinds
    ]


def _to_words(builder: Builder, kinds: tuple[Type, ...], values: tuple[Value, ...]) -> list[Value]:
    words = []
    for kind, value in zip(kinds, values, strict=True):
        words += [builder.extract_value(value, i) for i in range(2)] if isinstance(kind, ArrayOf) else [value]
    return words


def kernel_call(kernel: Kernel[..., Any], kinds: tuple[Type, ...]) -> Operation | None:
    """The rule for calling a kernel by name. The loader links the two."""
    wanted = parameter_types(kernel)
    if len(kinds) != len(wanted):
        return None
    if not all(have == want or (scalar_of(have) and scalar_of(want)) for have, want in zip(kinds, wanted, strict=True)):
        return None

    def emit(builder: Builder, *values: Value) -> Value:
        converted = tuple(convert(builder, *row) for row in zip(values, kinds, wanted, strict=True))
        return call(builder, kernel.symbol, I64, *_to_words(builder, wanted, converted))

    return Operation(types.int64, emit)


def stage_call(kinds: tuple[Type, ...]) -> Operation:
    """The rule for calling a kernel whose address is in a record, so that it need not exist unless it is used."""

    def emit(builder: Builder, address: Value, *values: Value) -> Value:
        function = builder.bitcast(address, ir.FunctionType(I64, word_types(kinds)).as_pointer())
        return builder.call(function, _to_words(builder, kinds, values))

    return Operation(types.int64, emit)
