"""Puts kernels' object code into this process. With a warm cache that needs llvmlite alone, never Numba."""

import os
import sys
from functools import cache
from threading import RLock
from typing import TYPE_CHECKING, Any

import llvmlite.binding as llvm

from veduta.simd.cache import cached
from veduta.simd.target import target_machine

if TYPE_CHECKING:
    from veduta.simd.kernels import Kernel

_addresses: dict[str, int] = {}
_lock = RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit a half-loaded kernel
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def load(kernel: "Kernel[..., Any]") -> int:
    """The address of a kernel's code, once it and the kernels that it calls are in memory."""
    with _lock:
        if kernel.symbol not in _addresses:
            for callee in kernel.callees:
                load(callee)
            code = cached(kernel.symbol, lambda: _compile(kernel))
            _linker().add_object_file(llvm.ObjectFileRef.from_data(code))
            _linker().finalize_object()
            _addresses[kernel.symbol] = _linker().get_function_address(kernel.symbol)
        return _addresses[kernel.symbol]


@cache
def _linker() -> llvm.ExecutionEngine:
    # llvmlite's memory manager keeps a kernel's code beside its constants, which it reaches by short offsets.
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(), use_lmm=True)


def _compile(kernel: "Kernel[..., Any]") -> bytes:
    _show_status(f"Compiling for this CPU, only this once: {kernel.function.__name__.strip('_').replace('_', ' ')}")
    try:
        from veduta.simd.compiler.objects import compile_object

        return compile_object(kernel)
    finally:
        _show_status("")


def _show_status(text: str) -> None:
    if sys.stderr and sys.stderr.isatty():
        print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
