"""The options that the viewer passes to `render`."""

from collections.abc import Callable, Iterator, MutableMapping
from inspect import signature
from typing import Any

import veduta as vd
from veduta.arguments import as_choice
from veduta.engines.rendering import ENGINES

_NAMES = [
    name
    for name in signature(vd.render).parameters
    if name not in ("scene", "camera", "size", "outputs", "on_progress")
]


class Options(MutableMapping[str, Any]):
    """A dictionary of render options that reports each change."""

    def __init__(self, values: dict[str, Any], on_change: Callable[[], object]) -> None:
        self._values: dict[str, Any] = {}
        self._on_change = on_change
        self.update(values)

    def copy(self) -> dict[str, Any]:
        return self._values.copy()

    def __setitem__(self, name: str, value: Any) -> None:
        as_choice(name, "a render option", _NAMES)
        self._values[name] = as_choice(value, name, ENGINES) if name == "engine" else value
        self._on_change()

    def __delitem__(self, name: str) -> None:
        del self._values[name]
        self._on_change()

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.copy())

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def switches(options: dict[str, Any]) -> dict[str, Any]:
    """How the page's switches stand for these options, with `render`'s defaults filled in."""
    engine, ground, shadows = options.get("engine", "raster"), options.get("ground") is not None, options.get("shadows")
    return {
        "engine": engine,
        "shadows": (engine != "raster" or ground) if shadows is None else bool(shadows),
        "ground": ground,
        "ambient_occlusion": bool(options.get("ambient_occlusion")),
    }
