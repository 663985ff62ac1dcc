"""Keeps what was derived from an object until the object changes or is forgotten."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


class Derived(Generic[T]):
    """One result for each living source. A result must not refer to its source, or neither would ever be freed.

    There is no lock: two threads may both build a result, and either will do.
    """

    def __init__(self) -> None:
        self._results: WeakKeyDictionary[Any, tuple[Hashable, T]] = WeakKeyDictionary()

    def __contains__(self, source: object) -> bool:
        return source in self._results

    def get(self, source: object, version: Hashable, build: Callable[[], T]) -> T:
        """The result for this `version` of `source`."""
        entry = self._results.get(source)
        if entry is None or entry[0] != version:
            entry = self._results[source] = version, build()
        return entry[1]
