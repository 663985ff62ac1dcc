"""The two decorators that mark Python functions for compiling. Neither imports Numba."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache, cached_property
from hashlib import blake2b
from numbers import Real
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Generic, ParamSpec, TypeVar, cast

from veduta.simd import loader
from veduta.simd.layout import Layout, layout_of, record_fields
from veduta.simd.records import Record, words_for

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
_LIBRARIES = {"numpy", "numba", *sys.stdlib_module_names}


class Inline:
    """A function that is copied into the kernels that call it, once for each set of argument types."""

    def __init__(self, function: Callable[..., Any], is_users: bool = False, returns_color: bool = False) -> None:
        self.returns_color = returns_color
        self.is_users = is_users  # so that its mistakes are explained
        self.function = cast(FunctionType, function)
        self.name = f"{function.__module__}.{function.__name__}"
        self.__doc__ = function.__doc__
        self._body = _describe_body(self.function)

    @cached_property
    def used(self) -> list[Any]:
        """The functions, classes and constants that the body names, directly or through a module."""
        function, names = self.function, sorted(self.function.__code__.co_names)
        values = [function.__globals__[name] for name in names if name in function.__globals__]
        values += [cell.cell_contents for cell in function.__closure__ or ()] + list(function.__defaults__ or ())
        modules = [value for value in values if isinstance(value, ModuleType)]
        values += [vars(module)[name] for module in modules for name in names if name in vars(module)]
        return [Inline(value, is_users=True) if is_users_function(value) else value for value in values]

    def reachable(self) -> list["Inline"]:
        """This function, and all that are copied into it."""
        found = {self.function: self}
        waiting = [self]
        while waiting:
            for value in waiting.pop().used:
                if type(value) is Inline and value.function not in found:
                    found[value.function] = value
                    waiting.append(value)
        return list(found.values())

    @cached_property
    def _own_digest(self) -> str:
        return _digest((self.name, self._body, list(map(_describe, self.used))))

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the machine code could: with the body, and with anything that the body uses."""
        return _digest([each._own_digest for each in self.reachable()])

    @cached_property
    def callees(self) -> list["Kernel[..., Any]"]:
        """The kernels that this calls by name, which must be loaded before it."""
        return [value for each in self.reachable() for value in each.used if isinstance(value, Kernel)]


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

    def load(self) -> None:
        """Do now what the first use would."""
        _ = self.address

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


def is_users_function(value: object) -> bool:
    """A plain function that is no primitive and no library's. A shader may call one, and it is inlined."""
    if not isinstance(value, FunctionType):
        return False
    module = value.__module__ or ""
    return not module.startswith("veduta.simd.") and module.partition(".")[0] not in _LIBRARIES


def _digest(parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest()


def _describe_body(function: FunctionType) -> object:
    """Our own functions stand for their source, which unlike bytecode is the same in every version of Python.

    A user's function may have no file, or one that has been edited since, so it stands for its bytecode.
    """
    code = function.__code__
    if not (function.__module__ or "").startswith("veduta."):
        return code.co_code, code.co_consts, code.co_names
    source = Path(code.co_filename)
    return _file_digest(source, source.stat().st_mtime_ns), code.co_firstlineno


@cache
def _file_digest(path: Path, _modified: int) -> str:
    """The time is an argument so that a module that is edited and reloaded is read again."""
    return _digest(path.read_bytes())


_record_digests: dict[type, str] = {}


def _describe(value: Any) -> object:
    """What the compiler would see of a value, in a form that is the same in every process."""
    if isinstance(value, Inline):
        return value.fingerprint if isinstance(value, Kernel) else value.name
    if isinstance(value, Layout):
        return value.role, value.dtype.base.str, value.dtype.shape, _describe(value.target)
    if isinstance(value, type) and issubclass(value, Record):
        if value not in _record_digests:
            record: type = value
            fields = record_fields(record).items()
            _record_digests[value] = _digest([(name, _describe(layout)) for name, (_, layout) in fields])
        return _record_digests[value]
    if isinstance(value, Real):
        return value
    if isinstance(value, tuple):
        return list(map(_describe, value))
    return getattr(value, "__name__", None), getattr(value, "_fields", None)
