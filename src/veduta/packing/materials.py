"""Every kind of material as one record."""

from collections.abc import Callable
from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.color import BLACK, Color
from veduta.packing.caching import Derived
from veduta.packing.colors import amounts
from veduta.packing.layers import (
    FIRST_PBR_SLOT,
    NORMAL,
    SLOTS,
    Layer,
    Use,
    lit_uses,
    pack_layers,
    plain_uses,
    starting_values,
)
from veduta.scene.materials import Lit, Material, Phong
from veduta.scene.pbr import PBR
from veduta.simd.memory import Array, Uniform3
from veduta.simd.records import Record

_SMOOTH_GLASS = 0.1  # one ray is enough for glass up to this roughness
ROUGHEST_MIRROR = 0.3  # the ray engine traces the reflections of smoother `PBR` surfaces


class Finish(Record):
    """A material for kernels. What a material lacks stays zero."""

    color: Uniform3
    layers: Array[Layer]  # of colour and alpha
    lit_layers: Array[Layer]
    needs_steps: bool  # how things change from pixel to pixel: for textures, edges or gloss
    needs_edges: bool  # for a normal texture
    flat: bool

    alpha: float
    cutout: bool
    cutoff: float

    lit: bool
    emissive: Uniform3
    has_own_ambient: bool
    ambient: Uniform3
    glossy: bool
    specular: Uniform3
    shininess: float
    blinn: bool

    physical: bool
    values: Array[float]  # for the fields of `Paint` from `metallic` on
    reflectance: float  # head-on, of a non-metal
    has_gloss: bool
    is_coated: bool
    film_ior: float
    is_frosted: bool
    is_solid: bool  # rather than a thin sheet of glass
    absorption: Uniform3  # the halvings of light in one scene unit
    thickness: float  # in the mesh's units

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
        ("physical", bool),
        ("is_coated", bool),
        ("lit", bool),
        ("glow", float),  # the most that it emits, in any channel
        ("has_layers", bool),
        ("has_lit_layers", bool),
        ("has_program", bool),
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


def textures_used(material: Material, with_color: bool) -> list[Use]:
    """What packing will decode."""
    return [*plain_uses(material, with_color), *_lit_uses(material, with_color)]


def _lit_uses(material: Material, with_color: bool) -> list[Use]:
    return list(lit_uses(material)) if with_color else []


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
    layers = pack_layers(list(plain_uses(material, with_color)), linear_light)
    lit_layers = pack_layers(_lit_uses(material, with_color), linear_light)
    if layers or lit_layers:
        fields.update(layers=_table(layers), lit_layers=_table(lit_layers), needs_steps=True)
        fields["needs_edges"] = any(use.kind == NORMAL for use, _ in lit_layers)
    if isinstance(material.wireframe, Color):
        fields.update(ink=amounts(material.wireframe, linear_light), ink_width=min(material.wireframe_width, 1e6))
        fields["needs_steps"] = True
    if isinstance(material, Lit):
        fields.update(lit=True, emissive=amounts(material.emissive, linear_light))
    if isinstance(material, Phong):
        fields.update(_phong_fields(material, linear_light))
    if isinstance(material, PBR):
        fields.update(_pbr_fields(material, linear_light))

    if program := material.program(linear_light):
        fields.update(program=program.kernel, uniforms=program.uniforms.address, reads_lights=program.reads_lights)
        fields["glossy"], fields["specular"] = False, (0, 0, 0)  # it makes its own highlights
        fields["needs_steps"] = fields.get("needs_steps", False) or program.reads_footprint

    record = Finish(**fields).keep((program, layers, lit_layers))
    fields.update(
        address=record.address,
        wire_width=material.wireframe_width if material.wireframe is True else 0.0,
        has_alpha=alpha < 1
        or bool(program and program.sets_alpha)
        or fields["cutoff"] > 1
        or any(use.field == "alpha" for use, _ in layers),
        glow=max(fields.get("emissive", (0,))),
        has_layers=bool(layers),
        has_lit_layers=bool(lit_layers),
        has_program=program is not None,
        heeds_alpha=material.alpha_mode != "opaque",
        shows_faces=material.shading == "flat" or material.wireframe is not False,
    )
    return PackedMaterial(record, tuple(fields.get(name, False) for name in TRAITS.names or ()))


def _table(layers: list[tuple[Use, Layer]]) -> NDArray[Any]:
    return Layer.table_of([layer for _, layer in layers])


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


def _pbr_fields(material: PBR, linear_light: bool) -> dict[str, Any]:
    values = np.zeros(max(SLOTS.values()) + 1, np.float32)
    for name, value in starting_values(material).items():
        values[SLOTS[name]] = min(value, 1e18)
    for name in ("specular_color", "sheen_color"):
        values[SLOTS[name] :][:3] = amounts(getattr(material, name), linear_light)
    ior = min(max(material.ior, 1e-6), 1e6) if material.ior else 1e6
    tint, distance = amounts(material.attenuation_color, linear_light), material.attenuation_distance
    is_coated = material.clearcoat > 0 or any(material.sheen_color[:3])
    may_be_smooth = material.roughness < ROUGHEST_MIRROR or bool(material.roughness_texture)
    return {
        "physical": True,
        "needs_steps": True,
        "values": values[FIRST_PBR_SLOT:],
        "reflectance": ((ior - 1) / (ior + 1)) ** 2,
        "ior": ior,
        "has_gloss": is_coated
        or max(material.specular, material.metallic, material.transmission, material.iridescence) > 0,
        "is_coated": is_coated,
        "film_ior": min(max(material.iridescence_ior, 1e-3), 1e3) * (material.iridescence > 0),
        "transmission": material.transmission,
        "is_frosted": material.transmission > 0 and material.roughness > _SMOOTH_GLASS,
        "is_solid": material.transmission > 0 and material.thickness > 0,
        "thickness": min(material.thickness, 1e18),
        "absorption": [min(-log2(min(max(part, 1e-6), 1)) / distance, 1e30) if distance else 0 for part in tint],
        "bounces_light": material.transmission > 0 or may_be_smooth,
    }
