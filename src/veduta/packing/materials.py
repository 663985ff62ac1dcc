"""Every kind of material as one record."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from veduta.color import BLACK, Color
from veduta.packing.caching import Derived
from veduta.packing.colors import amounts
from veduta.packing.texels import Atlas
from veduta.packing.textures import pack_texture
from veduta.scene.materials import Lit, Material, Phong
from veduta.scene.textures import Texture
from veduta.simd.memory import Uniform3
from veduta.simd.records import Record


class Finish(Record):
    """A material for kernels. What a material lacks stays zero."""

    color: Uniform3
    color_map: Atlas
    textured: bool
    flat: bool

    alpha: float
    alpha_map: Atlas
    opacity_map: Atlas
    cutout: bool
    cutoff: float

    lit: bool
    emissive: Uniform3
    emissive_map: Atlas
    has_own_ambient: bool
    ambient: Uniform3
    glossy: bool
    specular: Uniform3
    shininess: float
    blinn: bool

    # A user's fragment shader.
    program: Callable[..., int]
    uniforms: int  # the address of a record that only it understands
    reads_lights: bool

    # For rays that go on.
    bounces_light: bool
    mirror: Uniform3
    mirrors_surface: bool
    transmission: float
    ior: float

    cull_front: bool
    cull_back: bool
    clockwise: bool

    ink_width: float  # of edges drawn over the surface, in pixels
    ink: Uniform3


# What Python needs to know of a material, as a row of a table.
TRAITS = np.dtype(
    [
        ("address", np.uint64),
        ("wire_width", float),  # if it shows edges alone
        ("has_alpha", bool),  # of its own
        ("heeds_alpha", bool),  # its own or its geometry's
        ("shows_faces", bool),  # so that a sphere must stay a mesh
        ("cutout", bool),
        ("reads_lights", bool),
        ("bounces_light", bool),
        ("transmission", bool),
        ("cull_front", bool),
        ("cull_back", bool),
        ("clockwise", bool),
    ]
)


class PackedMaterial(NamedTuple):
    record: Finish
    traits: tuple[Any, ...]


_materials = Derived[PackedMaterial]()


def pack_material(material: Material, linear_light: bool, with_color: bool) -> PackedMaterial:
    """The packed form of a material as it is now. Without `with_color`, it has only the textures that make holes."""
    version = material.revision, linear_light, with_color
    return _materials.get(material, version, lambda: _pack(material, linear_light, with_color))


def textures_used(material: Material, linear_light: bool, with_color: bool) -> Iterator[tuple[str, Texture, bool]]:
    """Each texture that packing will decode: its role, itself, and whether it is taken as sRGB."""
    heeds_alpha = material.alpha_mode != "opaque"
    if material.texture and (with_color or heeds_alpha):
        yield "color", material.texture, linear_light
    if material.opacity_texture and heeds_alpha:
        yield "opacity", material.opacity_texture, False
    if isinstance(material, Lit) and material.emissive_texture and with_color:
        yield "emissive", material.emissive_texture, linear_light


def _pack(material: Material, linear_light: bool, with_color: bool) -> PackedMaterial:
    cutout, alpha = material.alpha_mode == "cutout", material.color.a * material.opacity
    fields: dict[str, Any] = {
        "color": amounts(material.color, linear_light),
        "flat": material.shading == "flat",
        "alpha": alpha,
        "cutout": cutout,
        "cutoff": min(material.alpha_cutoff, 2.0) * cutout,
        "cull_front": material.cull in ("front", "both"),
        "cull_back": material.cull in ("back", "both"),
        "clockwise": material.front == "cw",
    }
    for role, texture, decode_srgb in textures_used(material, linear_light, with_color):
        packed = pack_texture(texture, decode_srgb)
        fields["textured"] = True
        fields[f"{role}_map"] = (packed.alpha or packed.color) if role == "opacity" else packed.color
        if role == "color":
            fields["alpha_map"] = packed.alpha
    if isinstance(material.wireframe, Color):
        fields.update(ink=amounts(material.wireframe, linear_light), ink_width=min(material.wireframe_width, 1e6))
    if isinstance(material, Lit):
        fields.update(lit=True, emissive=amounts(material.emissive, linear_light))
    if isinstance(material, Phong):
        fields.update(_phong_fields(material, linear_light))

    if program := material.program(linear_light):
        fields.update(program=program.kernel, uniforms=program.uniforms.address, reads_lights=program.reads_lights)
        fields["textured"] = fields.get("textured", False) or program.reads_footprint

    record = Finish(**fields).keep(program)
    fields.update(
        address=record.address,
        wire_width=material.wireframe_width if material.wireframe is True else 0.0,
        has_alpha=alpha < 1
        or bool(program and program.sets_alpha)
        or fields["cutoff"] > 1
        or any(map(fields.get, ("alpha_map", "opacity_map"))),
        heeds_alpha=material.alpha_mode != "opaque",
        shows_faces=material.shading == "flat" or material.wireframe is not False,
    )
    return PackedMaterial(record, tuple(fields.get(name, False) for name in TRAITS.names or ()))


def _phong_fields(material: Phong, linear_light: bool) -> dict[str, Any]:
    return {
        "has_own_ambient": material.ambient is not None,
        "ambient": amounts(material.ambient or material.color, linear_light),
        "glossy": any(material.specular[:3]),
        "specular": amounts(material.specular, linear_light),
        "shininess": min(material.shininess, 1e30),
        "blinn": material.highlight == "blinn",
        "bounces_light": material.mirror is not None or material.transmission > 0,
        "mirror": amounts(material.mirror if isinstance(material.mirror, Color) else BLACK, linear_light),
        "mirrors_surface": material.mirror == "surface",
        "transmission": material.transmission,
        "ior": min(max(material.ior, 1e-6), 1e6),
    }
