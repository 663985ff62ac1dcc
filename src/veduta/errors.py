"""What Veduta raises and warns. Every message names the culprit and the cure."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from sys import _getframe

_PACKAGE = f"{Path(__file__).parent}{os.sep}"
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class VedutaError(Exception):
    """The base of every error that Veduta raises on purpose."""


class ModelError(VedutaError):
    """A file cannot be read."""


class SceneError(VedutaError, ValueError):
    """An argument is wrong."""


class VedutaWarning(UserWarning):
    """A picture was made, but something in it was left out or replaced."""


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    """Gather this thread's Veduta warnings in a list. `warnings.catch_warnings` would take every thread's."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def warn(message: str) -> None:
    """Issue a `VedutaWarning` that points at the caller's own line, however deep in Veduta it arose."""
    if (collected := _collected.get()) is not None:
        collected.append(message)
        return
    frame, level = _getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, VedutaWarning, stacklevel=level)
