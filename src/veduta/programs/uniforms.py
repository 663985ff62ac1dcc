"""A shader's uniforms: values that all its vertices and fragments share, and that change without compiling."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from veduta.arguments import as_array, as_mapping, read_only, refusal
from veduta.color import Color, as_color
from veduta.errors import SceneError
from veduta.packing.colors import amounts
from veduta.packing.textures import ALPHA, SRGB, STORED, decode_texture, pack_texture
from veduta.programs.interfaces import UNIFORM_TYPES, Sampler, check_name, record_of
from veduta.scene.textures import Texture
from veduta.simd.records import Record

_FORMS = "a number, three numbers, a colour's name, a 3x3 or 4x4 matrix, or a Texture"
_LARGEST = float(np.finfo(np.float32).max)
_KINDS = {(): "number", (3,): "vector", (3, 3): "matrix", (4, 4): "matrix"}


class Uniforms(Mapping[str, Any]):
    """Assign to a name to change it. The names, and the kind of value that each has, are fixed."""

    def __init__(self, values: Mapping[str, Any] | None) -> None:
        values = as_mapping(values, "uniforms", "values")
        for name in values:
            check_name(name, "uniforms")
        self._entries = {name: _checked(name, value) for name, value in values.items()}
        self.on_change: Callable[[], object] = lambda: None
        self.record = record_of(
            "uniforms", tuple((name, UNIFORM_TYPES[kind]) for name, (kind, _) in self._entries.items())
        )

    def __getitem__(self, name: str) -> Any:
        return self._entries[name][1]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __setitem__(self, name: str, value: Any) -> None:
        if name not in self._entries:
            raise SceneError(f"uniforms has no {name!r}; this shader was made with {', '.join(self) or 'none'}")
        entry, (kind, _) = _checked(name, value), self._entries[name]
        if entry[0] != kind:
            raise refusal(f"uniforms[{name!r}]", f"a {kind}, as it was when the shader was made", value)
        self._entries[name] = entry
        self.on_change()

    def __copy__(self) -> "Uniforms":
        other = Uniforms({})
        other._entries, other.record = dict(self._entries), self.record
        return other

    def __repr__(self) -> str:
        return repr(dict(self))

    def packed(self, linear_light: bool) -> Record:
        """The values as they are now, for a kernel."""
        return self.record(**{name: _packed(value, linear_light) for name, value in self.items()})


def _checked(name: str, value: Any) -> tuple[str, Any]:
    label = f"uniforms[{name!r}]"
    if isinstance(value, Texture):
        return "texture", value
    if isinstance(value, str | Color):
        return "vector", as_color(value, label)
    if type(value) is float and abs(value) <= _LARGEST:  # the commonest case, without NumPy's overhead
        return "number", value
    array = as_array(value, label).astype(np.float64)
    if array.shape not in _KINDS or not (abs(array) <= _LARGEST).all():
        raise refusal(label, f"finite, and {_FORMS}", value)
    return _KINDS[array.shape], read_only(array) if array.shape else float(array)


def _packed(value: Any, linear_light: bool) -> Any:
    if isinstance(value, Texture):
        reading = SRGB if linear_light else STORED
        atlases = pack_texture(value, (reading, ALPHA)).atlases
        decode_texture(value)
        return Sampler(color=atlases[reading], alpha=atlases[ALPHA])
    if isinstance(value, Color):
        return amounts(value, linear_light)
    if isinstance(value, float) or value.ndim < 2:
        return value
    matrix = np.eye(4)
    matrix[: len(value), : len(value)] = value
    return matrix.T  # as columns
