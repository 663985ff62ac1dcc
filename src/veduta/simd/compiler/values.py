"""The types of values inside kernels, their LLVM forms, and the table of rules that operate on them."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from veduta.simd.lanes import WIDTH
from veduta.simd.layout import Layout
from veduta.simd.target import instruction_set

I1, I8, I32, I64 = (ir.IntType(width) for width in (1, 8, 32, 64))
ADDRESS = I8.as_pointer()

Type = Any  # a Numba type
Value = Any  # an LLVM value
Builder = Any

# Without mask registers, a truth value is a whole lane of ones or zeros, as the CPU's comparisons give it.
_HAS_MASK_REGISTERS = instruction_set() == "x86-64-v4"
_SCALARS = {
    types.boolean: I1,
    types.uint8: I8,
    types.int32: I32,
    types.int64: I64,
    types.float32: ir.FloatType(),
    types.float64: ir.DoubleType(),
}


class Plain(types.Type):  # type: ignore[misc]
    """A type that is just one LLVM value."""

    def __init__(self, name: str, llvm: ir.Type) -> None:
        self.llvm = llvm
        super().__init__(name)


class Vector(Plain):
    def __init__(self, scalar: Type, width: int) -> None:
        self.scalar, self.width = scalar, width
        name = {"bool": "Mask", "int32": "Int", "float32": "Float", "float64": "Double"}[scalar.name]
        number = I32 if scalar == types.boolean and not _HAS_MASK_REGISTERS else _SCALARS[scalar]
        super().__init__(name if width == WIDTH else f"{name}{width}", ir.VectorType(number, width))


class ArrayOf(Plain):
    def __init__(self, item: Layout) -> None:
        self.item = item
        label = f"{item.target.__name__} {id(item.target)}" if item.role == "record" else item.dtype
        super().__init__(f"Array[{label}]", ir.LiteralStructType([ADDRESS, I64]))


class Reference(Plain):
    """The address of a record. For one lane of it, the address is that many numbers further on."""

    def __init__(self, record: type, one_lane: bool = False) -> None:
        self.record, self.one_lane = record, one_lane
        super().__init__(f"{'lane of ' * one_lane}{record.__name__} {id(record)}", ADDRESS)


class Callee(Plain):
    """A function or class, known while compiling. It has no value at run time."""

    def __init__(self, function: Any) -> None:
        self.function = function
        super().__init__(f"{getattr(function, '__name__', None) or function.name} {id(function)}", ADDRESS)


class _PlainModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Plain) -> None:
        super().__init__(manager, kind, kind.llvm)


def register_plain(*classes: type[Plain]) -> None:
    for each in classes:
        register_model(each)(_PlainModel)


register_plain(Plain, Vector, ArrayOf, Reference, Callee)

MASK, INT, FLOAT = (Vector(scalar, WIDTH) for scalar in (types.boolean, types.int32, types.float32))
INT4, FLOAT4, DOUBLE4 = (Vector(scalar, 4) for scalar in (types.int32, types.float32, types.float64))
VEC3 = Plain("Vec3", ir.ArrayType(FLOAT.llvm, 3))
STAGE = Plain("stage", ADDRESS)


class Operation(NamedTuple):
    """What a rule gives for argument types that it accepts. `emit` takes a builder and the arguments' values."""

    result: Type
    emit: Callable[..., Value]


Rule = Callable[..., Operation | None]
RULES: defaultdict[Any, list[Rule]] = defaultdict(list)


def rule(*functions: Any) -> Callable[[Rule], Rule]:
    """Register a rule for calls to these functions or operators. It is given the arguments' types."""

    def register(meaning: Rule) -> Rule:
        for function in functions:
            RULES[function].append(meaning)
        return meaning

    return register


def llvm_type(kind: Type) -> ir.Type:
    return kind.llvm if isinstance(kind, Plain) else _SCALARS[types.unliteral(kind)]


def scalar_of(kind: Type) -> Type:
    """The type of one number of `kind`, or None if it is not made of numbers."""
    if kind == VEC3:
        return types.float32
    if isinstance(kind, Vector):
        return kind.scalar
    return types.unliteral(kind) if types.unliteral(kind) in _SCALARS else None


def convert(builder: Builder, value: Value, have: Type, want: Type) -> Value:
    """Change a value's kind of number, and spread it over lanes or over a `Vec3`, as `want` needs."""
    have = types.unliteral(have)
    if have == want:
        return value
    if want == VEC3:
        if isinstance(have, Vector) and have.width == 4:
            parts = [convert(builder, builder.extract_element(value, I32(i)), have.scalar, FLOAT) for i in range(3)]
            return aggregate(builder, parts)
        return aggregate(builder, [convert(builder, value, have, FLOAT)] * 3)
    if isinstance(want, Vector) and not isinstance(have, Vector):
        one = vector(builder, [convert(builder, value, have, want.scalar)])
        spread = shuffle(builder, one, one, [0] * want.width)
        return as_mask(builder, spread) if want == MASK else spread
    if have == MASK:
        value = as_truths(builder, value)
    return _convert_numbers(builder, value, scalar_of(have), scalar_of(want), llvm_type(want))


def _convert_numbers(builder: Builder, value: Value, have: Type, want: Type, result: ir.Type) -> Value:
    unsigned = have in (types.boolean, types.uint8)
    if want == types.boolean:
        compare = builder.fcmp_unordered if have in types.real_domain else builder.icmp_unsigned
        return compare("!=", value, ir.Constant(value.type, None))
    if have in types.real_domain and want in types.real_domain:
        return (builder.fpext if want == types.float64 else builder.fptrunc)(value, result)
    if want in types.real_domain:
        return (builder.uitofp if unsigned else builder.sitofp)(value, result)
    if have in types.real_domain:
        # Out of range this gives poison, which would spoil even lanes that are masked off later.
        frozen = ir.Instruction(builder.block, result, "freeze", [builder.fptosi(value, result)])
        builder._insert(frozen)
        return frozen
    if _SCALARS[want].width < _SCALARS[have].width:
        return builder.trunc(value, result)
    return (builder.zext if unsigned else builder.sext)(value, result)


def as_mask(builder: Builder, truths: Value) -> Value:
    """A `Mask` from sixteen single bits."""
    if _HAS_MASK_REGISTERS:
        return truths
    # Left to itself, LLVM would narrow the lanes to bytes between uses, at the cost of several shuffles each time.
    return _opaque(builder, builder.sext(truths, MASK.llvm))


def for_storing(builder: Builder, value: Value) -> Value:
    """LLVM turns a stored `where` into a masked store, which without mask registers is very slow on some CPUs."""
    return value if _HAS_MASK_REGISTERS or value.type not in (INT.llvm, FLOAT.llvm) else _opaque(builder, value)


def _opaque(builder: Builder, lanes: Value) -> Value:
    """The same value, at no cost, but the optimiser cannot see where it came from."""
    fenced = call(builder, f"llvm.arithmetic.fence.v{WIDTH}f32", FLOAT.llvm, builder.bitcast(lanes, FLOAT.llvm))
    return builder.bitcast(fenced, lanes.type)


def as_truths(builder: Builder, mask: Value) -> Value:
    """The reverse of `as_mask`."""
    return mask if _HAS_MASK_REGISTERS else builder.icmp_signed("<", mask, MASK.llvm(None))


def aggregate(builder: Builder, parts: list[Value], kind: ir.Type | None = None) -> Value:
    """An LLVM array of `parts`, or a structure if its `kind` is given."""
    whole = ir.Constant(kind or ir.ArrayType(parts[0].type, len(parts)), ir.Undefined)
    for place, part in enumerate(parts):
        whole = builder.insert_value(whole, part, place)
    return whole


def vector(builder: Builder, numbers: list[Value]) -> Value:
    whole = ir.Constant(ir.VectorType(numbers[0].type, len(numbers)), ir.Undefined)
    for place, number in enumerate(numbers):
        whole = builder.insert_element(whole, number, I32(place))
    return whole


def shuffle(builder: Builder, a: Value, b: Value, picks: list[int]) -> Value:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(I32, len(picks)), picks))


def call(builder: Builder, name: str, result: ir.Type, *arguments: Value) -> Value:
    """Call a function of LLVM's own, or one that is linked in later."""
    function = builder.module.globals.get(name)
    if function is None:
        function = ir.Function(builder.module, ir.FunctionType(result, [a.type for a in arguments]), name)
    return builder.call(function, arguments)


def on_stack(builder: Builder, kind: ir.Type, align: int | None = None) -> Value:
    """Room that is reserved once for each call, even if this is reached in a loop."""
    with builder.goto_entry_block():
        room = builder.alloca(kind)
    room.align = align
    return room
