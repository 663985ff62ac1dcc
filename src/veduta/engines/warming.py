"""Finds every kernel in the package, so that all can be compiled before a picture needs them."""

from importlib import import_module
from pathlib import Path
from typing import Any

from veduta.simd.kernels import Kernel

_PACKAGE = Path(__file__).parents[1]


def all_kernels() -> list[Kernel[..., Any]]:
    """The kernels of every engine. Only the modules that define one are imported."""
    files = [path for path in sorted(_PACKAGE.rglob("*.py")) if b"\n@kernel" in path.read_bytes()]
    modules = [import_module(".".join(path.relative_to(_PACKAGE.parent).with_suffix("").parts)) for path in files]
    values = [value for module in modules for value in vars(module).values()]
    return list(dict.fromkeys(value for value in values if isinstance(value, Kernel)))


def warm_up() -> None:
    """Load every kernel now, compiling those that have to be."""
    for kernel in all_kernels():
        kernel.load()
