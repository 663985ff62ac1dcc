"""Checked fields, and how an assignment reaches the scenes that it affects."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar
from weakref import ref

import numpy as np

from veduta.arguments import as_choice, read_only, refusal
from veduta.errors import SceneError

T = TypeVar("T")
Check = Callable[[Any, str], T]
"""Takes a value and its argument's name, and gives the value to store or raises a `SceneError`."""


class Changes:
    """What has happened to one scene since it was last flattened."""

    __slots__ = ("__weakref__", "contents", "lighting", "listeners", "moved", "structure")

    def __init__(self, listeners: list[Callable[[], object]]) -> None:
        self.listeners = listeners  # the scene's own list, which outlives this record
        self.structure = False  # which things are drawn, with which material and id
        self.contents = False  # a field of a geometry or material
        self.lighting = False  # a field of a light, an environment or the scene, which leaves the contents as they are
        self.moved: set[int] = set()  # the rows of nodes whose transform was set

    def announce(self) -> None:
        """Call after marking a change, so that a listener who flattens at once will find it."""
        for listener in tuple(self.listeners):
            listener()


class Field(Generic[T]):
    """An attribute that checks what is assigned to it, and then tells its owner."""

    def __init__(self, check: Check[T]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, owner: Any, value: Any) -> None:
        owner._store(self.name, self.check(value, self.name))

    if TYPE_CHECKING:
        # With no __get__ at run time, a read comes straight from the owner's dictionary, at full speed.
        def __get__(self, owner: Any, kind: type | None = None) -> T: ...


class Tracked:
    """Something that scenes share. Every assignment bumps its `revision`, and marks the scenes that use it."""

    revision = 0
    _MARK: ClassVar[str] = "contents"  # the field of `Changes` that an assignment sets
    _watchers: set[ref[Changes]] | None = None

    def watch(self, changes: Changes) -> None:
        """Record every later assignment in `changes`, for as long as that exists."""
        watchers = self._watchers
        if watchers is None:
            watchers = self._watchers = set()
        watchers.add(ref(changes, watchers.discard))

    def _store(self, name: str, value: Any, *, structure: bool = False) -> None:
        state = self.__dict__
        state[name] = value
        state["revision"] = self.revision + 1
        # Copied in one step, which a WeakSet cannot be: another thread may be flattening a scene that uses this.
        for watcher in tuple(self._watchers or ()):
            if (changes := watcher()) is not None:
                setattr(changes, self._MARK, True)
                changes.structure |= structure
                changes.announce()

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" and not hasattr(type(self), name):
            raise unknown_field(self, name)
        object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_watchers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            self.__dict__[name] = read_only(value) if isinstance(value, np.ndarray) else value


def unknown_field(owner: Any, name: str) -> AttributeError:
    """The error for a misspelt field, which would otherwise be stored and ignored."""
    from difflib import get_close_matches

    similar = get_close_matches(name, [each for each in dir(owner) if each[0] != "_"], n=1)
    hint = f"; did you mean {similar[0]!r}?" if similar else ""
    return AttributeError(f"{type(owner).__name__} has no field {name!r}{hint}")


def optional(check: Check[T]) -> Check[T | None]:
    return lambda value, name: None if value is None else check(value, name)


def one_of(*choices: str) -> Check[str]:
    return lambda value, name: as_choice(value, name, choices)


def instance_of(kind: type[T], wanted: str) -> Check[T]:
    def check(value: Any, name: str) -> T:
        if isinstance(value, kind):
            return value
        raise refusal(name, wanted, value)

    return check


def made_into(kind: type[T]) -> Check[T]:
    """Takes an instance of `kind`, or anything that one can be made from."""
    make: Callable[[Any], T] = kind

    def check(value: Any, name: str) -> T:
        try:
            return value if isinstance(value, kind) else make(value)
        except SceneError as error:
            raise SceneError(f"{name}: {error}") from None

    return check
