"""Objects that live in a process of their own.

Mesa reads its settings once, as it loads, and Open3D brings its own Embree and TBB, so peers cannot share a process.
"""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pkgutil import resolve_name
from typing import Any, Self
from unittest.mock import patch

_resident: Any = None


class Remote:
    """Makes a "module:Class" in a new process with extra environment variables, and forwards method calls to it."""

    def __init__(self, environment: dict[str, str], class_path: str, *arguments: Any) -> None:
        self._process = ProcessPoolExecutor(1, mp_context=get_context("spawn"))
        with patch.dict(os.environ, environment):
            self._process.submit(_create, class_path, *arguments).result()

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._forward, method)

    def _forward(self, method: str, *arguments: Any) -> Any:
        return self._process.submit(_call, method, *arguments).result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.shutdown()


def _create(class_path: str, *arguments: Any) -> None:
    global _resident
    _resident = resolve_name(class_path)(*arguments)


def _call(method: str, *arguments: Any) -> Any:
    return getattr(_resident, method)(*arguments)
