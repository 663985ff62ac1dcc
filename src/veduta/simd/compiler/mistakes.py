"""Says in plain words what a function did that cannot be compiled, and where."""

import dis
import linecache
import re
from typing import Any

from numba import types

from veduta.errors import SceneError
from veduta.simd.compiler.values import MASK, ArrayOf, Callee, Reference, Type, scalar_of
from veduta.simd.layout import record_fields

_SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@",
    "and_": "&", "or_": "|", "xor": "^", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=",
    "getitem": "[]", "setitem": "[] =", "getiter": "for",
}  # fmt: skip
_NOT_IN_SHADERS = {
    "BUILD_LIST": "lists", "BUILD_MAP": "dictionaries", "BUILD_CONST_KEY_MAP": "dictionaries", "BUILD_SET": "sets",
    "BUILD_SLICE": "slices", "MAKE_FUNCTION": "inner functions or comprehensions", "RAISE_VARARGS": "raise or assert",
    "STORE_SUBSCR": "[] =",
    "YIELD_VALUE": "yield", "IMPORT_NAME": "import", "STORE_GLOBAL": "global", "PUSH_EXC_INFO": "try or with",
}  # fmt: skip
_HOW_TO_CHOOSE = (
    "a condition differs from lane to lane, so `if`, `while`, `and`, `or` and `not` cannot test it; "
    "use where(condition, a, b), and &, | and ~"
)
_WHAT_TO_CALL = "a shader can call its own functions and those of veduta.shaders, and use numbers from outside"


def _named(kind: Type) -> str:
    kind = types.unliteral(kind)
    if isinstance(kind, Reference):
        return kind.record.__name__
    if isinstance(kind, ArrayOf | Callee):
        return "array" if isinstance(kind, ArrayOf) else "function"
    return "condition" if kind == MASK else re.sub(r"(32|64)$", "", kind.name)


def bad_call(function: Any, kinds: tuple[Type, ...]) -> str:
    name = function if isinstance(function, str) else getattr(function, "function", function).__name__
    if name in ("bool", "not_") and kinds == (MASK,):
        return _HOW_TO_CHOOSE
    symbol = _SYMBOLS.get(name) or _SYMBOLS.get(name.removeprefix("i"), name)
    return f"`{symbol}` cannot take ({', '.join(map(_named, kinds))})"


def bad_field(owner: Type, name: str, value: Type = None) -> str:
    fields = [each for each in record_fields(owner.record) if each[0] != "_"] if isinstance(owner, Reference) else []
    if name in fields:
        return f"{_named(owner)}.{name} cannot be set to a {_named(value)}"
    if fields:
        return f"{_named(owner)} has no `{name}`; it has {', '.join(fields)}"
    if value is not None:
        return f"a {_named(owner)} cannot be changed in place; make a new one"
    return f"a {_named(owner)} has no `{name}`"


def bad_value(value: Any) -> str:
    name = getattr(value, "__name__", None)
    return f"{f'`{name}`' if name else f'a {type(value).__name__}'} cannot be used here: {_WHAT_TO_CALL}"


def check_syntax(function: Any) -> None:
    """Refuse what the compiler would stumble over much later, or somewhere else."""
    for step in dis.get_instructions(function):
        if step.opname in _NOT_IN_SHADERS:
            line = step.positions and step.positions.lineno
            raise _mistake(function, line, f"a shader cannot use {_NOT_IN_SHADERS[step.opname]}")


def check_color(function: Any, result: Type) -> None:
    if scalar_of(result) is None:
        raise _mistake(function, None, f"it must return a Vec3 or one value for grey, not {_named(result)}")


def at_its_line(error: Exception, function: Any) -> SceneError:
    """A user's mistake, from the compiler's long account of it."""
    plain, place = re.sub(r"\x1b\[[0-9;]*m", "", str(error)), getattr(error, "loc", None)
    reason = next((text for text in plain.splitlines() if text.strip()), type(error).__name__)
    line = place.line if place and place.filename == function.__code__.co_filename else None
    if name := re.match(r"(?:Untyped global|NameError:) name '(\w+)'", reason):
        steps = dis.get_instructions(function)
        line = next((step.positions.lineno for step in steps if step.argval == name[1] and step.positions), line)
    if "re-entrant" in reason:
        reason = "a shader's function cannot call itself"
    return _mistake(function, line, re.sub(r"^Untyped global name '\w+': |, defined at .*| \d{8,}", "", reason))


def _mistake(function: Any, line: int | None, reason: str) -> SceneError:
    code = function.__code__
    line = line or code.co_firstlineno
    source = linecache.getline(code.co_filename, line).strip()
    message = f"{code.co_filename}, line {line}, in {code.co_name}: {reason}"
    return SceneError(f"{message}\n    {source}" if source else message)
