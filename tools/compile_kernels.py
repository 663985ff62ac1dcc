"""`python tools/compile_kernels.py LEVEL FOLDER` compiles every kernel for one kind of CPU, as a wheel carries them."""

import sys
from pathlib import Path

from veduta.engines.warming import all_kernels
from veduta.simd.cache import ship
from veduta.simd.target import cross_compile_for


def compile_kernels(level: str, folder: Path) -> None:
    cross_compile_for(level)
    from veduta.simd.compiler.objects import compile_object  # its types depend on the level, from import on

    for kernel in all_kernels():
        ship(kernel.symbol, compile_object(kernel), folder)


if __name__ == "__main__":
    compile_kernels(sys.argv[1], Path(sys.argv[2]))
