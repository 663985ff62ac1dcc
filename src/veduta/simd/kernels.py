"""The two decorators that mark Python functions for compiling. Neither imports Numba."""

import ctypes
from collections.abc import Callable, Iterator
from functools import cached_property
from hashlib import blake2b
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

from veduta.simd import loader
from veduta.simd.layout import Layout, layout_of, record_fields
from veduta.simd.records import Record, words_for

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])


class Inline:
    """A function that is copied into the kernels that call it, once for each set of argument types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = cast(FunctionType, function)
        self.name = f"{function.__module__}.{function.__name__}"
        self.__doc__ = function.__doc__

    def globals_used(self) -> Iterator[Any]:
        """The functions, classes and constants that the body names."""
        space = self.function.__globals__
        return (space[name] for name in self.function.__code__.co_names if name in space)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the machine code could: with the body, and with anything that the body uses."""
        code = self.function.__code__
        parts = self.name, code.co_code, code.co_consts, code.co_names, list(map(_describe, self.globals_used()))
        return _digest(parts)

    @cached_property
    def callees(self) -> list["Kernel[..., Any]"]:
        """The kernels that this calls by name, which must be loaded before it."""
        used = [value for value in self.globals_used() if isinstance(value, Inline)]
        return [callee for value in used for callee in ([value] if isinstance(value, Kernel) else value.callees)]


class Kernel(Inline, Generic[P, R]):
    """A function with machine code of its own, compiled on first use and kept on disk.

    Its annotations are its signature: records, arrays and numbers in, an int or nothing out.
    Kernels call it as a function, and Python through `run`.
    """

    @cached_property
    def parameters(self) -> list[Layout]:
        return [layout_of(note) for name, note in self.function.__annotations__.items() if name != "return"]

    @cached_property
    def fingerprint(self) -> str:
        return _digest((super().fingerprint, list(map(_describe, self.parameters))))

    @property
    def symbol(self) -> str:
        return f"{self.name}.{self.fingerprint}"

    @cached_property
    def address(self) -> int:
        """Where the machine code is. The first use loads it, or compiles it."""
        return loader.load(self)

    @cached_property
    def _entry(self) -> tuple[Callable[..., int], list[Callable[[Any], Any]]]:
        c_types: list[Any] = []
        for layout in self.parameters:
            word = ctypes.c_float if layout.dtype.kind == "f" else ctypes.c_int64
            c_types += [word] * (2 if layout.role == "array" else 1)
        return ctypes.CFUNCTYPE(ctypes.c_int64, *c_types)(self.address), list(map(words_for, self.parameters))

    def run(self, *arguments: Any) -> int:
        """Check the arguments and run, with the GIL released."""
        entry, converters = self._entry
        return entry(*[word for words, value in zip(converters, arguments, strict=True) for word in words(value)])

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        raise TypeError(f"{self.name} is a kernel: from Python, call its `run`")


def inline(function: F) -> F:
    """Mark a function that only kernels call."""
    return cast(F, Inline(function))


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a function that is compiled on its own. It cannot allocate, print, raise or call itself."""
    return Kernel(function)


def _digest(parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()


_record_digests: dict[type, str] = {}


def _describe(value: Any) -> object:
    """What the compiler would see of a value, in a form that is the same in every process."""
    if isinstance(value, Inline):
        return value.fingerprint
    if isinstance(value, Layout):
        return value.role, value.dtype.base.str, value.dtype.shape, _describe(value.target)
    if isinstance(value, type) and issubclass(value, Record):
        if value not in _record_digests:
            record: type = value
            fields = record_fields(record).items()
            _record_digests[value] = _digest([(name, _describe(layout)) for name, (_, layout) in fields])
        return _record_digests[value]
    if isinstance(value, int | float):
        return value
    return getattr(value, "__name__", None), getattr(value, "_fields", None)
