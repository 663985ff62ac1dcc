"""Drives Numba from bytecode to LLVM IR. Every private Numba name that Veduta uses is in this file.

Numba reads the function, infers its types and lays out its control flow. Operators and calls are looked up in our
own table of rules, and the passes for arrays, objects and exceptions are left out, which makes compiling several
times as quick as `njit`. Nothing is registered with Numba's own contexts, so other users of Numba are not affected.
"""

import inspect
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from numbers import Integral
from types import ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import (
    callconv,
    compiler,
    cpu,
    errors,
    funcdesc,
    lowering,
    postproc,
    ssa,
    targetconfig,
    typed_passes,
    typing,
)
from numba.core import ir as numba_ir
from numba.core.compiler_lock import global_compiler_lock
from numba.cpython import builtins, numbers, tupleobj  # noqa: F401  (they register casts and tuples)

from veduta.errors import SceneError
from veduta.simd.compiler import access, arithmetic, calls, loops, mistakes, transfers  # noqa: F401  (they register rules)
from veduta.simd.compiler.values import RULES, STAGE, VEC3, Builder, Callee, Operation, Type, Value, convert, scalar_of
from veduta.simd.kernels import Inline, Kernel, is_users_function
from veduta.simd.records import Record
from veduta.simd.series import power, powers


@dataclass(eq=False)
class Translation:
    """One function as LLVM IR, for one set of argument types."""

    descriptor: Any
    is_users: bool
    module: Any = None
    uses: list["Translation"] = field(default_factory=list)

    # Numba's lowering takes this object for its code library.
    def create_ir_module(self, name: str) -> ir.Module:
        return ir.Module(name)

    def add_ir_module(self, module: ir.Module) -> None:
        self.module = module

    def emit_call(self, builder: Builder, *values: Value) -> Value:
        function = _TARGET.declare_function(builder.module, self.descriptor)
        result, kinds = self.descriptor.restype, self.descriptor.argtypes
        return _TARGET.call_conv.call_function(builder, function, result, kinds, values)[1]


class _Resolved(typing.Signature):  # type: ignore[misc]
    """A call's signature, with the rule that accepted it."""

    operation: Operation
    callee: Translation | None = None


def _resolved(operation: Operation | None, kinds: tuple[Type, ...]) -> Any:
    if operation is None:
        return None
    signature = _Resolved(operation.result, kinds, None)
    signature.operation = operation
    return signature


@cache
def _resolve_call(function: Any, kinds: tuple[Type, ...]) -> Any:
    if isinstance(function, Kernel):
        return _resolved(calls.kernel_call(function, kinds), kinds)
    if isinstance(function, Inline):
        return _inline_call(function, kinds)
    if function in (operator.pow, operator.ipow) and not isinstance(kinds[1], types.IntegerLiteral):
        return _inline_call(powers if kinds[0] == VEC3 else power, kinds)
    if hasattr(function, "_fields"):
        result = types.BaseTuple.from_types([types.unliteral(kind) for kind in kinds], function)
        return _resolved(Operation(result, lambda b, *values: _TARGET.make_tuple(b, result, values)), kinds)
    operations = (meaning(*kinds) for meaning in RULES[function] if _takes(meaning, kinds))
    return _resolved(next(filter(None, operations), None), kinds)


def _takes(meaning: Any, kinds: tuple[Type, ...]) -> bool:
    with suppress(TypeError):
        return bool(inspect.signature(meaning).bind(*kinds))
    return False


def _inline_call(function: Any, kinds: tuple[Type, ...]) -> Any:
    missing = function.function.__code__.co_argcount - len(kinds)
    defaults = (function.function.__defaults__ or ())[-missing:] if missing else ()
    if len(defaults) != missing:
        return None
    default_kinds = tuple(map(_TYPING.resolve_value_type, defaults))
    callee = translate(function, tuple(map(types.unliteral, kinds + default_kinds)))

    def emit(builder: Builder, *values: Value) -> Value:
        constants = map(partial(_TARGET.get_constant_generic, builder), default_kinds, defaults)
        return callee.emit_call(builder, *values, *constants)

    signature = _resolved(Operation(callee.descriptor.restype, emit), kinds)
    signature.callee = callee
    return signature


def _is_operator(value: Any) -> bool:
    return getattr(value, "__module__", None) == "_operator"


def _or_refuse(resolve: Callable[[], Any], reason: Callable[[], str]) -> Any:
    """Numba tries again as types settle, and reports the first refusal that lasts."""
    try:
        if result := resolve():
            return result
    except errors.TypingError as error:
        raise errors.TypingError(f"{reason()}\n{error}") from None
    raise errors.TypingError(reason())


class _Typing(typing.Context):  # type: ignore[misc]
    def load_additional_registries(self) -> None:
        pass

    def resolve_value_type(self, value: Any) -> Type:
        if isinstance(value, float | np.floating):
            return types.float32
        if is_users_function(value):
            function = Inline(value, is_users=True)
            return Callee(_users_functions.setdefault(function.fingerprint, function))
        is_structure = isinstance(value, type) and issubclass(value, Record | tuple)
        if is_structure or isinstance(value, Inline) or (callable(value) and value in RULES) or _is_operator(value):
            return Callee(value)
        if value is None or isinstance(value, Integral | tuple | ModuleType):
            return types.int64 if isinstance(value, np.integer) else super().resolve_value_type(value)
        raise errors.TypingError(mistakes.bad_value(value))

    def resolve_function_type(self, function: Any, kinds: Any, keywords: Any) -> Any:
        if function == STAGE:
            return _resolved(calls.stage_call(tuple(kinds)), tuple(kinds))
        key = function.function if isinstance(function, Callee) else function
        if isinstance(function, Callee) or key in RULES:
            if keywords:
                raise errors.TypingError("arguments cannot be passed by name here")
            return _or_refuse(lambda: _resolve_call(key, tuple(kinds)), lambda: mistakes.bad_call(key, tuple(kinds)))
        return super().resolve_function_type(function, kinds, keywords)

    def unify_pairs(self, first: Type, second: Type) -> Type:
        """Where branches meet, a number spreads over the lanes that the other branch has."""
        return super().unify_pairs(first, second) or arithmetic.common_type((first, second))

    def resolve_getattr(self, owner: Type, name: str) -> Type:
        operation = access.attribute(owner, name)
        if operation is None and isinstance(owner, types.Module | types.BaseNamedTuple):
            return super().resolve_getattr(owner, name)
        return _or_refuse(lambda: operation, lambda: mistakes.bad_field(owner, name)).result

    def resolve_setattr(self, owner: Type, name: str, have: Type) -> Any:
        operation = access.assignment(owner, name, have)
        return _or_refuse(lambda: _resolved(operation, (owner, have)), lambda: mistakes.bad_field(owner, name, have))

    def resolve_setitem(self, *kinds: Type) -> Any:
        return _resolve_call(operator.setitem, kinds)


class _Target(cpu.CPUContext):  # type: ignore[misc]
    enable_nrt = False

    def init(self) -> None:
        pass

    def codegen(self) -> None:
        pass

    def get_abi_sizeof(self, kind: ir.Type) -> int:
        return 0  # asked only for debugging information, which is off

    def load_additional_registries(self) -> None:
        pass

    def post_lowering(self, module: ir.Module, library: Translation) -> None:
        pass

    @property
    def call_conv(self) -> Any:
        return callconv.MinimalCallConv(self)

    def cast(self, builder: Builder, value: Value, have: Type, want: Type) -> Value:
        if scalar_of(have) and scalar_of(want):
            return convert(builder, value, have, types.unliteral(want))
        return super().cast(builder, value, have, want)

    def get_constant_generic(self, builder: Builder, kind: Type, value: Any) -> Value:
        return kind.llvm(None) if isinstance(kind, Callee) else super().get_constant_generic(builder, kind, value)


class _Lowering(lowering.Lower):  # type: ignore[misc]
    def emit_environment_object(self) -> None:
        pass

    def debug_print(self, message: str) -> None:
        pass

    def lower_inst(self, statement: Any) -> None:
        if isinstance(statement, numba_ir.SetAttr):
            self._emit(statement, [statement.target, statement.value])
        elif isinstance(statement, numba_ir.SetItem):
            self._emit(statement, [statement.target, statement.index, statement.value])
        else:
            super().lower_inst(statement)

    def lower_expr(self, result: Type, expression: Any) -> Value:
        if expression.op == "getattr":
            operation = access.attribute(self.typeof(expression.value.name), expression.attr)
            if operation:
                return operation.emit(self.builder, self.loadvar(expression.value.name))
        signature = self.fndesc.calltypes.get(expression)
        if not isinstance(signature, _Resolved):
            return super().lower_expr(result, expression)
        if expression.op == "call":
            operands = [expression.func] * (self.typeof(expression.func.name) == STAGE) + list(expression.args)
        else:
            operands = [expression._kws[name] for name in ("lhs", "rhs", "value", "index") if name in expression._kws]
        value = self._emit(expression, operands)
        if signature.return_type == types.none:
            return self.context.get_dummy_value()
        return self.context.cast(self.builder, value, signature.return_type, result)

    def _emit(self, node: Any, operands: list[Any]) -> Value:
        signature = self.fndesc.calltypes[node]
        if signature.callee:
            self.library.uses.append(signature.callee)
        values = [self.loadvar(operand.name) for operand in operands]
        if self.library.is_users and getattr(node, "op", None) == "getitem":
            values[1] = access.within_array(self.builder, *values)
        return signature.operation.emit(self.builder, *values)


_users_functions: dict[str, Inline] = {}
_TYPING = _Typing()
_TARGET = _Target(_TYPING, "cpu")
_TARGET.refresh()


@cache
def translate(function: Inline, kinds: tuple[Type, ...]) -> Translation:
    """Type `function` for these arguments and turn it into LLVM IR."""
    if not function.is_users:
        return _translate(function, kinds)
    mistakes.check_syntax(function.function)
    try:
        translation = _translate(function, kinds)
    except SceneError:
        raise
    except Exception as error:  # whatever it is, the user's function brought it about
        raise mistakes.at_its_line(error, function.function) from None
    if function.returns_color:
        mistakes.check_color(function.function, translation.descriptor.restype)
    return translation


def _translate(function: Inline, kinds: tuple[Type, ...]) -> Translation:
    with global_compiler_lock, targetconfig.ConfigStack().enter(compiler.Flags()):
        body = ssa.reconstruct_ssa(compiler.run_frontend(function.function))  # lets a name change its type
        variables, result, call_types, _ = typed_passes.type_inference_stage(_TYPING, _TARGET, body, kinds, None)
        body = typed_passes.PreLowerStripPhis()._strip_phi_nodes(body)
        postproc.PostProcessor(body).run(emit_dels=False)
        descriptor = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            body, variables, result, call_types, mangler=_TARGET.mangler, inline=True, noalias=False, abi_tags=()
        )
        translation = Translation(descriptor, function.is_users)
        with _TARGET.push_code_library(translation):
            _Lowering(_TARGET, translation, descriptor, body, metadata={}).lower()
        return translation
