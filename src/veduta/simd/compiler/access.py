"""Rules for reading and writing single things: a record's fields, an array's items, a vector's parts."""

import operator
from itertools import takewhile

from llvmlite import ir
from numba import from_dtype, types

from veduta.simd import memory
from veduta.simd.compiler.values import (
    ADDRESS,
    FLOAT,
    FLOAT4,
    I8,
    I32,
    I64,
    STAGE,
    VEC3,
    ArrayOf,
    Builder,
    Callee,
    Operation,
    Reference,
    Type,
    Value,
    Vector,
    aggregate,
    call,
    convert,
    for_storing,
    llvm_type,
    on_stack,
    rule,
    scalar_of,
    vector,
)
from veduta.simd.lanes import WIDTH, Float
from veduta.simd.layout import CACHE_LINE, Layout, item_layout, record_fields
from veduta.simd.target import checks_bounds

_NUMBER_SIZE = 4
_LANES_SIZE = _NUMBER_SIZE * WIDTH


def _widened(scalar: Type) -> Type:
    return types.int64 if scalar in types.integer_domain else scalar


def value_type(layout: Layout, one_lane: bool = False) -> Type:
    """The type of what a kernel gets by reading memory with this layout."""
    match layout.role:
        case "number":
            return _widened(from_dtype(layout.dtype))
        case "vector":
            scalar = from_dtype(layout.dtype.base)
            return _widened(scalar) if one_lane else Vector(scalar, layout.dtype.shape[0])
        case "vec3" | "uniform":
            return FLOAT4 if one_lane else VEC3
        case "array" | "inner array":
            return ArrayOf(layout.target)
        case "record" | "reference":
            return Reference(layout.target)
    return STAGE


def _stored_type(layout: Layout, one_lane: bool) -> Type:
    if layout.role == "number" or (layout.role == "vector" and one_lane):
        return types.uint8 if layout.dtype == bool else from_dtype(layout.dtype.base)
    return value_type(layout)


def load_from(builder: Builder, address: Value, kind: ir.Type, offset: int = 0) -> Value:
    return builder.load(builder.bitcast(builder.gep(address, [I64(offset)]), kind.as_pointer()), align=1)


def store_to(builder: Builder, address: Value, value: Value, offset: int = 0) -> None:
    place = builder.bitcast(builder.gep(address, [I64(offset)]), value.type.as_pointer())
    builder.store(for_storing(builder, value), place, align=1)


def _read(builder: Builder, address: Value, layout: Layout, one_lane: bool = False) -> Value:
    kind = value_type(layout, one_lane)
    if layout.role == "record":
        return address
    if layout.role == "inner array":
        return aggregate(builder, [address, I64(layout.dtype.shape[0])], kind.llvm)
    if layout.role == "vec3" and not one_lane:
        return aggregate(builder, [load_from(builder, address, FLOAT.llvm, i * _LANES_SIZE) for i in range(3)])
    if layout.role in ("vec3", "uniform"):
        step = _LANES_SIZE if one_lane else _NUMBER_SIZE
        parts = [load_from(builder, address, ir.FloatType(), i * step) for i in range(3)]
        if one_lane:
            return vector(builder, [*parts, ir.FloatType()(0)])
        return aggregate(builder, [convert(builder, part, types.float32, FLOAT) for part in parts])
    stored = _stored_type(layout, one_lane)
    return convert(builder, load_from(builder, address, llvm_type(stored)), stored, kind)


def _write(builder: Builder, address: Value, layout: Layout, value: Value, have: Type, one_lane: bool = False) -> None:
    kind = value_type(layout, one_lane)
    value = convert(builder, value, have, kind)
    if layout.role == "vec3":
        for i in range(3):
            part = builder.extract_element(value, I32(i)) if one_lane else builder.extract_value(value, i)
            store_to(builder, address, part, i * _LANES_SIZE)
    else:
        store_to(builder, address, convert(builder, value, kind, _stored_type(layout, one_lane)))


def _accepts(layout: Layout, have: Type, one_lane: bool = False) -> bool:
    """A value may be spread or change precision as it is stored, but a float never silently becomes an integer."""
    want = value_type(layout, one_lane)
    if layout.role in ("record", "inner array", "uniform"):
        return False
    if have == want or scalar_of(have) is None or scalar_of(want) is None:
        return bool(have == want)
    single = (not isinstance(have, Vector) and have != VEC3) or (have == FLOAT and want == VEC3)
    return single and (scalar_of(want) in types.real_domain or scalar_of(have) not in types.real_domain)


def check_bounds(builder: Builder, array: Value, index: Value, count: int) -> None:
    if checks_bounds():
        length = builder.extract_value(array, 1)
        last = builder.add(index, I64(count - 1))
        outside = builder.or_(builder.icmp_unsigned(">=", index, length), builder.icmp_unsigned(">=", last, length))
        with builder.if_then(outside, likely=False):
            call(builder, "llvm.trap", ir.VoidType())


def within_array(builder: Builder, array: Value, index: Value) -> Value:
    """A user's index: counted from the end if it is negative, and 0 if it is outside."""
    length = builder.extract_value(array, 1)
    index = builder.select(builder.icmp_signed("<", index, I64(0)), builder.add(index, length), index)
    return builder.select(builder.icmp_unsigned("<", index, length), index, I64(0))


def item_address(builder: Builder, array: Value, item: Layout, index: Value, count: int = 1) -> Value:
    """Where `count` items start."""
    check_bounds(builder, array, index, count)
    return builder.gep(builder.extract_value(array, 0), [builder.mul(index, I64(item.dtype.itemsize))])


def attribute(owner: Type, name: str) -> Operation | None:
    """The rule for `owner.name`."""
    if isinstance(owner, Reference) and name in record_fields(owner.record):
        offset, layout = record_fields(owner.record)[name]
        return Operation(
            value_type(layout, owner.one_lane),
            lambda builder, record: _read(builder, builder.gep(record, [I64(offset)]), layout, owner.one_lane),
        )
    if owner == VEC3 and name in ("x", "y", "z"):
        return Operation(FLOAT, lambda builder, value: builder.extract_value(value, "xyz".index(name)))
    if isinstance(owner, Vector) and owner.width == 4 and name in ("x", "y", "z", "w"):
        part = _lane(owner, types.int64)
        return part and Operation(part.result, lambda b, value: part.emit(b, value, I64("xyzw".index(name))))
    return None


def assignment(owner: Type, name: str, have: Type) -> Operation | None:
    """The rule for `owner.name = value`."""
    if not isinstance(owner, Reference) or name not in record_fields(owner.record):
        return None
    offset, layout = record_fields(owner.record)[name]

    def emit(builder: Builder, record: Value, value: Value) -> None:
        _write(builder, builder.gep(record, [I64(offset)]), layout, value, have, owner.one_lane)

    return Operation(types.none, emit) if _accepts(layout, have, owner.one_lane) else None


@rule(operator.getitem)
def _get_item(array: Type, index: Type) -> Operation | None:
    if not isinstance(array, ArrayOf) or not isinstance(index, types.Integer):
        return None
    item = array.item
    return Operation(value_type(item), lambda b, values, place: _read(b, item_address(b, values, item, place), item))


@rule(operator.setitem)
def _set_item(array: Type, index: Type, have: Type) -> Operation | None:
    if not isinstance(array, ArrayOf) or not isinstance(index, types.Integer) or not _accepts(array.item, have):
        return None

    def emit(builder: Builder, values: Value, place: Value, value: Value) -> None:
        _write(builder, item_address(builder, values, array.item, place), array.item, value, have)

    return Operation(types.none, emit)


@rule(len)
def _length(array: Type) -> Operation | None:
    return Operation(types.int64, lambda b, value: b.extract_value(value, 1)) if isinstance(array, ArrayOf) else None


@rule(bool)
def _is_set(kind: Type) -> Operation | None:
    if kind != STAGE and not isinstance(kind, Reference):
        return None
    return Operation(types.boolean, lambda builder, address: builder.icmp_unsigned("!=", address, ADDRESS(None)))


@rule(memory.local)
def _local(kind: Type, count: Type = None) -> Operation | None:
    if not isinstance(kind, Callee) or not (count is None or isinstance(count, types.IntegerLiteral)):
        return None
    item, length = item_layout(kind.function), 1 if count is None else count.literal_value

    def emit(builder: Builder, *_: Value) -> Value:
        room = builder.bitcast(on_stack(builder, ir.ArrayType(I8, length * item.dtype.itemsize), CACHE_LINE), ADDRESS)
        return room if count is None else aggregate(builder, [room, I64(length)], ArrayOf(item).llvm)

    return Operation(value_type(item) if count is None else ArrayOf(item), emit)


@rule(memory.part_of)
def _part_of(array: Type, start: Type, count: Type) -> Operation | None:
    def emit(builder: Builder, values: Value, first: Value, length: Value) -> Value:
        address = builder.gep(builder.extract_value(values, 0), [builder.mul(first, I64(array.item.dtype.itemsize))])
        return aggregate(builder, [address, length], array.llvm)

    return Operation(array, emit) if isinstance(array, ArrayOf) else None


@rule(memory.as_floats)
def _as_floats(kind: Type) -> Operation | None:
    sizes = [layout.dtype.itemsize for _, layout in record_fields(kind.record).values()]
    count = sum(takewhile(lambda size: not size % _LANES_SIZE, sizes)) // _LANES_SIZE
    floats = ArrayOf(item_layout(Float))
    return Operation(floats, lambda builder, record: aggregate(builder, [record, I64(count)], floats.llvm))


@rule(memory.lane)
def _lane(kind: Type, index: Type) -> Operation | None:
    def of_record(builder: Builder, record: Value, place: Value) -> Value:
        return builder.gep(record, [builder.mul(place, I64(_NUMBER_SIZE))])

    def of_vector(builder: Builder, value: Value, place: Value) -> Value:
        return convert(builder, builder.extract_element(value, place), kind.scalar, _widened(kind.scalar))

    def of_vec3(builder: Builder, value: Value, place: Value) -> Value:
        parts = [builder.extract_element(builder.extract_value(value, i), place) for i in range(3)]
        return vector(builder, [*parts, ir.FloatType()(0)])

    if isinstance(kind, Reference):
        return Operation(Reference(kind.record, one_lane=True), of_record)
    if isinstance(kind, Vector):
        return Operation(_widened(kind.scalar), of_vector)
    return Operation(FLOAT4, of_vec3) if kind == VEC3 else None


@rule(memory.take_next)
def _take_next(counter: Type) -> Operation | None:
    def emit(builder: Builder, array: Value) -> Value:
        address = builder.bitcast(item_address(builder, array, counter.item, I64(0)), I64.as_pointer())
        return builder.atomic_rmw("add", address, I64(1), "monotonic")

    return Operation(types.int64, emit) if isinstance(counter, ArrayOf) and counter.item.dtype == "int64" else None
