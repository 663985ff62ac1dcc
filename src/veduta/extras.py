"""Libraries that only some jobs need, and so are not installed with Veduta."""

from importlib import import_module
from typing import Any

from veduta.errors import VedutaError


def lacking(job: str, extra: str) -> str:
    """What to tell someone who has not installed an extra."""
    return f'{job} needs an extra: pip install "veduta[{extra}]"'


def import_extra(module: str, job: str, extra: str) -> Any:
    """A module, or an error that says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise VedutaError(lacking(job, extra)) from None
