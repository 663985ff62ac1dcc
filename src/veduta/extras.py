"""Libraries that only some jobs need, and so are not installed with Veduta."""

from importlib import import_module
from typing import Any

from veduta.errors import VedutaError


def import_extra(module: str, job: str, package: str | None = None) -> Any:
    """A module, or an error that says how to install it. `package` is its name on PyPI, if that differs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise VedutaError(f"{job} needs another library ({error}); run: pip install {package or module}") from None
