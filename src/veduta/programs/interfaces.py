"""The records that a shader sees. Each shader gets its own kinds, with a field for every name that it declared."""

from collections.abc import Mapping
from functools import cache
from keyword import iskeyword
from typing import Annotated, Any

from veduta.arguments import as_mapping
from veduta.errors import SceneError
from veduta.packing.texels import Atlas
from veduta.packing.world import Instance, World
from veduta.shading.hits import Hits, Surface
from veduta.shading.reflection import Incoming
from veduta.simd.lanes import Float, Float4, Vec3
from veduta.simd.memory import Array, Uniform3
from veduta.simd.records import Record

Fields = tuple[tuple[str, Any], ...]


class Sampler(Record):
    """A texture uniform."""

    color: Atlas
    alpha: Atlas


UNIFORM_TYPES = {"number": float, "vector": Uniform3, "matrix": Annotated[Array[Float4], 4], "texture": Sampler}

_SHARED = (("position", Vec3), ("normal", Vec3), ("color", Vec3), ("alpha", Float), ("u", Float), ("v", Float))
_FRAGMENT_ONLY = (("uv_width", Float), ("to_eye", Vec3), ("ambient", Vec3), ("lights", Array[Incoming]))
_FOR_INQUIRIES = (("_world", World), ("_instance", Instance), ("_hits", Hits), ("_lanes", int), ("_surface", Surface))


def as_fields(declared: Mapping[str, Any] | None, argument: str, taken: Fields = ()) -> Fields:
    """Check a declaration of attributes or varyings."""
    declared = as_mapping(declared, argument, "float or Vec3, such as {'height': float}")
    for name, kind in declared.items():
        check_name(name, argument)
        if name in dict(_SHARED + _FRAGMENT_ONLY + taken):
            raise SceneError(f"{argument} cannot declare {name!r}, as a shader has that already; choose another name")
        if not any(kind is allowed for allowed in (float, Float, Vec3)):
            raise SceneError(f"{argument}[{name!r}] must be the type float or Vec3, not {kind!r}")
    return tuple((name, Vec3 if kind is Vec3 else Float) for name, kind in declared.items())


def check_name(name: object, argument: str) -> None:
    if not isinstance(name, str) or not name.isidentifier() or iskeyword(name) or name.startswith("_"):
        raise SceneError(f"{argument} must have names that can follow a dot and start with a letter, not {name!r}")


def floats_in(fields: Fields) -> int:
    return sum(3 if kind is Vec3 else 1 for _, kind in fields)


@cache
def record_of(name: str, fields: Fields) -> type[Record]:
    return type(name, (Record,), {"__annotations__": dict(fields) or {"_nothing": float}})


def vertex_record(carried: Fields) -> type[Record]:
    return record_of("vertex", carried + _SHARED)


def fragment_record(carried: Fields) -> type[Record]:
    """What the vertices carry comes first, filled up to whole rows of four, so that it can be written by number."""
    filling = tuple((f"_{index}", Float) for index in range(-floats_in(carried) % 4))
    return record_of("fragment", carried + filling + _SHARED + _FRAGMENT_ONLY + _FOR_INQUIRIES)
