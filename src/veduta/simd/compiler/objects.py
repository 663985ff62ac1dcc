"""Links a kernel with the inline functions that it uses, and has LLVM optimise the whole once."""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types

from veduta.simd.compiler import calls
from veduta.simd.compiler.numba_internals import Translation, translate
from veduta.simd.compiler.values import I32, I64, convert
from veduta.simd.kernels import Kernel
from veduta.simd.target import target_machine


def compile_object(kernel: Kernel[..., Any]) -> bytes:
    """An object file that defines `kernel.symbol`."""
    machine = target_machine()
    return bytes(machine.emit_object(optimised_module(kernel, machine)))


def optimised_module(kernel: Kernel[..., Any], machine: llvm.TargetMachine) -> llvm.ModuleRef:
    """The kernel as one LLVM function. `machine.emit_assembly` of it shows what the CPU will run."""
    body = translate(kernel, calls.parameter_types(kernel))
    module = llvm.parse_assembly(str(_entry(kernel, body)))
    for part in _reachable(body):
        module.link_in(llvm.parse_assembly(str(part.module)))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for function in module.functions:
        if not function.is_declaration and function.name != kernel.symbol:
            function.linkage = "internal"
        elif function.is_declaration and not function.name.startswith("llvm."):
            # Call through a table of addresses: a kernel loaded earlier may be beyond a direct call's 2 GiB.
            function.add_function_attribute("nonlazybind")

    # The source says what is a vector, so the automatic vectorisers could only cost time.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return module


def _entry(kernel: Kernel[..., Any], body: Translation) -> ir.Module:
    kinds, result = body.descriptor.argtypes, body.descriptor.restype
    module = ir.Module(kernel.name)
    module.add_named_metadata("llvm.module.flags", [I32(1), "RtLibUseGOT", I32(1)])  # `memset` may be far away too
    entry = ir.Function(module, ir.FunctionType(I64, calls.word_types(kinds)), kernel.symbol)
    entry.attributes.add("nounwind")
    builder = ir.IRBuilder(entry.append_basic_block())
    value = body.emit_call(builder, *calls.from_words(builder, kinds, entry.args))
    builder.ret(I64(0) if result == types.none else convert(builder, value, result, types.int64))
    return module


def _reachable(root: Translation) -> list[Translation]:
    found = [root]
    for translation in found:
        found += [used for used in dict.fromkeys(translation.uses) if used not in found]
    return found
