"""Which instructions this CPU has. Code is made for a level, not a model, so one cache serves many machines."""

import os
import platform
from functools import cache

import llvmlite.binding as llvm

from veduta.errors import VedutaError

# Each level needs its own features and those of the levels before it.
_X86_LEVELS = {
    "x86-64": "",
    "x86-64-v2": "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    "x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    "x86-64-v4": "avx512f avx512bw avx512cd avx512dq avx512vl",
}
_chosen_level: str | None = None


def supported_levels() -> list[str]:
    """The instruction-set levels that this CPU runs, best last."""
    machine = platform.machine().lower()
    if machine not in ("x86_64", "amd64"):
        return [machine]
    features, levels = llvm.get_host_cpu_features(), []
    for level, needs in _X86_LEVELS.items():
        if not all(features.get(name) for name in needs.split()):
            break
        levels.append(level)
    return levels


@cache
def instruction_set() -> str:
    """The level to compile for: the best one, or a lower one named by VEDUTA_ISA."""
    if _chosen_level:
        return _chosen_level
    levels = supported_levels()
    level = os.environ.get("VEDUTA_ISA") or levels[-1]
    if level not in levels:
        raise VedutaError(f"VEDUTA_ISA is {level!r}, but this CPU runs only {', '.join(levels)}")
    return level


def cross_compile_for(level: str) -> None:
    """Make code for another CPU with this operating system. Call it before importing the compiler; run no kernel."""
    global _chosen_level
    _chosen_level = level
    instruction_set.cache_clear()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()


def checks_bounds() -> bool:
    """Whether kernels test every index. It is for finding faults, and slow."""
    return os.environ.get("VEDUTA_CHECK_BOUNDS", "") not in ("", "0")


def target_machine() -> llvm.TargetMachine:
    """LLVM's code generator for `instruction_set()`."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    level, triple = instruction_set(), llvm.get_process_triple()
    architecture, cpu = ("x86_64", level) if level in _X86_LEVELS else (level, "generic")
    if _chosen_level:
        triple = f"{architecture}-{triple.partition('-')[2]}"
    return llvm.Target.from_triple(triple).create_target_machine(cpu, opt=2, reloc="pic", codemodel="small", jit=True)
