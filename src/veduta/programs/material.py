"""The material that runs a user's own Python functions."""

import dis
from collections.abc import Callable, Mapping
from copy import copy
from inspect import isfunction, signature
from typing import Any, Self
from weakref import WeakKeyDictionary, ref

from veduta.arguments import refusal
from veduta.color import WHITE
from veduta.errors import SceneError
from veduta.programs.interfaces import as_fields, fragment_record, vertex_record
from veduta.programs.stages import fragment_stage, vertex_stage
from veduta.programs.uniforms import Uniforms
from veduta.programs.vertices import VertexTable
from veduta.scene.geometry import Geometry
from veduta.scene.materials import Phong, Program
from veduta.simd.kernels import Inline

_Function = Callable[[Any, Any], Any]


class Shader(Phong):
    """A material whose vertices, or colours, or both come from Python functions. They are compiled at once.

    `vertex(v, uniforms)` may change `v.position`, `normal`, `color`, `alpha`, `u` and `v`, and sets the `varyings`.
    `fragment(f, uniforms)` returns the light that leaves the surface; without it, the surface is lit as `Phong`, whose
    arguments this also takes. `attributes` and `varyings` map names to `float` or `Vec3`; both reach the fragments.
    """

    def __init__(
        self,
        fragment: _Function | None = None,
        vertex: _Function | None = None,
        *,
        uniforms: Mapping[str, Any] | None = None,
        attributes: Mapping[str, Any] | None = None,
        varyings: Mapping[str, Any] | None = None,
        color: Any = WHITE,
        **common: Any,
    ) -> None:
        super().__init__(color, **common)
        self._functions = _as_function(fragment, "fragment"), _as_function(vertex, "vertex")
        self._attributes = as_fields(attributes, "attributes")
        self._varyings = as_fields(varyings, "varyings", self._attributes)
        self._compile(uniforms)

    @property
    def uniforms(self) -> Uniforms:
        """Assign `uniforms[name] = value` to change one. Nothing is compiled again."""
        return self._uniforms

    def _compile(self, uniforms: Mapping[str, Any] | None) -> None:
        (fragment, vertex), carried = self._functions, self._attributes + self._varyings
        self._adopt(Uniforms(uniforms))
        self._vertex_names, self._vertex_writes = _names_in(vertex)
        self._fragment_names, self._fragment_writes = _names_in(fragment)
        if unset := [name for name, _ in self._varyings if name not in self._vertex_writes]:
            raise SceneError(f"varyings declares {unset[0]!r}, but no vertex function assigns it")
        self._vertex = vertex and vertex_stage(vertex, vertex_record(carried), self._uniforms.record)
        self._fragment = fragment and fragment_stage(fragment, fragment_record(carried), self._uniforms.record)
        for stage in filter(None, (self._vertex, self._fragment)):
            stage.load()

    def _adopt(self, uniforms: Uniforms) -> None:
        owner = ref(self)  # a cycle would keep a dropped shader's textures until the next collection

        def note_change() -> None:
            if shader := owner():
                shader._store("_uniforms", shader._uniforms)

        self._uniforms, uniforms.on_change = uniforms, note_change
        self._shaded: WeakKeyDictionary[Geometry, tuple[object, Geometry]] = WeakKeyDictionary()

    def __copy__(self) -> Self:
        """Another material with the same compiled code, and fields and uniforms of its own."""
        other = object.__new__(type(self))
        vars(other).update(super().__getstate__())
        other._adopt(copy(self._uniforms))
        return other

    @property
    def changes_geometry(self) -> bool:
        return bool(self._vertex or self._attributes)

    def applied_to(self, geometry: Geometry, linear_light: bool) -> Geometry:
        version = geometry.revision, self.revision if self._vertex else None, linear_light
        known, result = self._shaded.get(geometry) or (None, copy(geometry))
        if known != version:
            table = VertexTable(geometry, self._attributes, self._varyings, self._vertex_names, linear_light)
            if self._vertex:
                self._vertex.run(table.rows, self._uniforms.packed(linear_light))
            # One object stands for every version, so that a ray tracer can refit its tree.
            result.become(geometry, **table.changes(geometry, self._vertex_writes, linear_light))
            self._shaded[geometry] = version, result
        return result

    def program(self, linear_light: bool) -> Program | None:
        if not self._fragment:
            return None
        names, uniforms = self._fragment_names, self._uniforms.packed(linear_light)
        return Program(
            self._fragment, uniforms, "alpha" in self._fragment_writes, "lights" in names, "uv_width" in names
        )

    def __getstate__(self) -> dict[str, Any]:
        compiled = dict.fromkeys(["_vertex", "_fragment", "_shaded"])
        return {**super().__getstate__(), **compiled, "_uniforms": dict(self._uniforms)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._compile(state["_uniforms"])


def _as_function(value: Any, name: str) -> _Function | None:
    if value is not None and not (isfunction(value) and len(signature(value).parameters) == 2):
        raise refusal(name, f"a function of two arguments: the {name} and the uniforms", value)
    return value


def _names_in(function: _Function | None) -> tuple[frozenset[str], frozenset[str]]:
    """The names that a function or anything that it calls mentions, and the attributes that they assign."""
    if function is None:
        return frozenset(), frozenset()
    steps = [step for each in Inline(function).reachable() for step in dis.get_instructions(each.function)]
    names = frozenset(step.argval for step in steps if step.opname.endswith("_ATTR"))
    return names, frozenset(step.argval for step in steps if step.opname == "STORE_ATTR")
