"""JSON objects whose values are checked as they are read, so that every fault names its place."""

import json
import sys
from typing import Any, TypeVar

from veduta.errors import ModelError
from veduta.formats.source import Source

_Option = TypeVar("_Option")


class Fields:
    """One JSON object. A value that is absent or null gives the default, or an error if there is no default."""

    def __init__(self, source: Source, values: object, place: str = "", document: "Fields | None" = None) -> None:
        self.source = source
        self.place = place  # such as "meshes[0].primitives[2]"; also tells objects apart
        self._document = document or self
        self._lists: dict[str, list[Fields]] = {}
        if not isinstance(values, dict):
            raise self.error(f"expected an object, not {_shown(values)}")
        self._values: dict[str, Any] = values

    def __contains__(self, key: str) -> bool:
        return self._values.get(key) is not None

    @property
    def name(self) -> str | None:
        """The optional label that most objects may have."""
        return str(self._values["name"]) if "name" in self else None

    def error(self, cause: str) -> ModelError:
        """The error to raise for a fault in this object."""
        return self.source.error(self.place or "top level", cause)

    def reserve(self, size: int) -> None:
        """Call before allocating `size` bytes for this object: compressed or reused data can ask for any amount."""
        self.source.reserve(self.place, size)

    def child(self, key: str) -> "Fields":
        """A nested object, empty if it is absent."""
        return Fields(self.source, self._get(key, {}), self._place_of(key), self._document)

    def extension(self, name: str) -> "Fields | None":
        """This object's data for an extension, if it has any."""
        if "extensions" not in self._values or name not in (extensions := self.child("extensions")):
            return None
        return extensions.child(name)

    def children(self, key: str) -> list["Fields"]:
        """A list of objects, empty if it is absent."""
        if key not in self._lists:
            self._lists[key] = [
                Fields(self.source, values, f"{self._place_of(key)}[{index}]", self._document)
                for index, values in enumerate(self._list(key))
            ]
        return self._lists[key]

    def follow(self, key: str, table: str, owner: "Fields | None" = None) -> "Fields":
        """The entry that `key` is the index of, in a `table` of the document or of `owner`."""
        return self._entry(key, self._get(key, None), table, owner or self._document)

    def follow_all(self, key: str, table: str, owner: "Fields | None" = None) -> list["Fields"]:
        """The entries that `key` lists, in a `table` of the document or of `owner`."""
        return [self._entry(key, index, table, owner or self._document) for index in self._list(key)]

    def whole(self, key: str, default: int | None = None) -> int:
        """A count, offset or code."""
        return self._whole(key, self._get(key, default))

    def number(self, key: str, default: float | None = None) -> float:
        """A finite number."""
        value = self._get(key, default)
        if not _is_finite(value):
            raise self._expected(key, "a finite number", value)
        return float(value)

    def numbers(self, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
        """As many finite numbers as the default has."""
        values = self._get(key, default)
        if not (isinstance(values, list | tuple) and len(values) == len(default) and all(map(_is_finite, values))):
            raise self._expected(key, f"{len(default)} finite numbers", values)
        return tuple(map(float, values))

    def number_list(self, key: str) -> tuple[float, ...]:
        """Any number of finite numbers, none if the list is absent."""
        return self.numbers(key, (0.0,) * len(self._list(key)))

    def flag(self, key: str) -> bool:
        """A boolean, false if it is absent."""
        return self.choice(key, {False: False, True: True}, False)

    def text(self, key: str, default: str | None = None) -> str:
        """A string."""
        value = self._get(key, default)
        if not isinstance(value, str):
            raise self._expected(key, "a string", value)
        return value

    def texts(self, key: str) -> list[str]:
        """A list of names, empty if it is absent."""
        return [str(value) for value in self._list(key)]

    def choice(self, key: str, options: dict[Any, _Option], default: object = None) -> _Option:
        """What `options` makes of the value."""
        value = self._get(key, default)
        if isinstance(value, list | dict) or value not in options:
            raise self._expected(key, f"one of {', '.join(map(_shown, options))}", value)
        return options[value]

    def _get(self, key: str, default: object) -> Any:
        value = self._values.get(key)
        if value is None and default is None:
            raise self.error(f"{key} is missing")
        return default if value is None else value

    def _list(self, key: str) -> list[Any]:
        values = self._get(key, [])
        if not isinstance(values, list):
            raise self._expected(key, "a list", values)
        return values

    def _whole(self, key: str, value: Any) -> int:
        if not (type(value) in (int, float) and 0 <= value < 2**53 and value % 1 == 0):
            raise self._expected(key, "a whole number, 0 or more", value)
        return int(value)

    def _entry(self, key: str, index: object, table: str, owner: "Fields") -> "Fields":
        entries, number = owner.children(table), self._whole(key, index)
        if number >= len(entries):
            raise self.error(f"{key} refers to {table}[{number}], but the file has {len(entries)} of those")
        return entries[number]

    def _place_of(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def _expected(self, key: str, kind: str, value: object) -> ModelError:
        return self.error(f"{key} must be {kind}, not {_shown(value)}")


def distinct_names(entries: list[Fields], kind: str) -> list[str]:
    """A name for each entry. One that has none, or that of an earlier entry, is told apart by its number."""
    names: dict[str, None] = {}
    for number, entry in enumerate(entries):
        name = entry.name or f"{kind}_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def _is_finite(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _shown(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else text[:57] + "..."
