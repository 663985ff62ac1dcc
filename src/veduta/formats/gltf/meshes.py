"""glTF meshes, as one geometry for each primitive."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_srgb
from veduta.formats.gltf.attributes import Attributes
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.deformations import read_deformation
from veduta.formats.gltf.fields import Fields, distinct_names
from veduta.formats.gltf.materials import Materials
from veduta.formats.polygons import Indices, segments, strip_triangles
from veduta.formats.source import CUT_SHORT
from veduta.formats.vertices import usable_normals
from veduta.scene.deformations import Deformation
from veduta.scene.geometry import Geometry, Lines, Mesh, Points
from veduta.scene.materials import Material
from veduta.scene.textures import MOST_UV_SETS

VARIANTS = "KHR_materials_variants"
_MODES = dict(enumerate(["points", "lines", "line loop", "line strip", "triangles", "triangle strip", "triangle fan"]))


class Part(NamedTuple):
    """One primitive."""

    geometry: Geometry
    deformation: Deformation | None
    variants: dict[str, Material | None]


class Meshes:
    """Makes each mesh once, so that the nodes that use it are instances."""

    def __init__(self, document: Fields, buffers: Buffers) -> None:
        self._buffers = buffers
        self._materials = Materials(buffers)
        self._made: dict[str, list[Part]] = {}
        self._variant_table = document.child("extensions").child(VARIANTS)
        variants = self._variant_table.children("variants")
        self._variant_names = dict(zip(variants, distinct_names(variants, "variant"), strict=True))

    def get(self, mesh: Fields) -> list[Part]:
        """The primitives of `mesh` that have anything to draw."""
        if mesh.place not in self._made:
            parts = map(self._part, mesh.children("primitives"))
            self._made[mesh.place] = [part for part in parts if part is not None]
        return self._made[mesh.place]

    def _part(self, primitive: Fields) -> Part | None:
        if "POSITION" not in primitive.child("attributes"):
            primitive.source.note(f"{primitive.place} has no positions and is left out")
            return None
        attributes = Attributes(self._buffers, primitive)
        elements = _elements(primitive, attributes.indices)
        if not len(elements):
            return None
        if elements.shape[1] == 3:
            uv_sets = next((n for n in range(MOST_UV_SETS) if f"TEXCOORD_{n}" not in attributes), MOST_UV_SETS)
            material = self._materials.for_surface(primitive, uv_sets)
            variants = self._variants(primitive, lambda user: self._materials.for_surface(user, uv_sets))
            used = [texture for each in {material, *variants.values()} if each for texture in each.textures.values()]
            needed = max((texture.uv_set + 1 for texture in used), default=min(uv_sets, 1))
            geometry: Geometry = _surface(attributes, elements, needed, material)
        else:
            geometry = _strokes(attributes, elements, self._materials.for_strokes(primitive))
            variants = self._variants(primitive, self._materials.for_strokes)
        return Part(geometry, read_deformation(primitive, attributes, geometry), variants)

    def _variants(self, primitive: Fields, read: Callable[[Fields], Material | None]) -> dict[str, Material | None]:
        """The primitive's material in each variant; nothing if it is the same in all."""
        if not (mappings := primitive.child("extensions").child(VARIANTS).children("mappings")):
            return {}
        primitive.reserve(64 * len(self._variant_names))
        materials: dict[str, Material | None] = dict.fromkeys(self._variant_names.values())
        for mapping in mappings:
            for variant in mapping.follow_all("variants", "variants", self._variant_table):
                materials[self._variant_names[variant]] = read(mapping)
        return materials


def _surface(attributes: Attributes, faces: Indices, uv_sets: int, material: Material) -> Mesh:
    positions, colors = attributes.read("POSITION", "VEC3"), _colors(attributes)
    mesh = Mesh(positions, faces, colors=colors, material=material, crease_angle=0, **_uv(attributes, uv_sets))
    if "NORMAL" in attributes:
        mesh.normals = usable_normals(attributes.read("NORMAL", "VEC3", normalized=True))
    if "TANGENT" in attributes and mesh.normals is not None:  # they belong to the normals
        tangents = _finite(attributes.read("TANGENT", "VEC4", "VEC3", normalized=True))
        mesh.tangents = tangents if tangents.shape[1] == 4 else None  # some exporters forget the sign
    return mesh


def _strokes(attributes: Attributes, elements: Indices, material: Material | None) -> Lines | Points:
    if elements.shape[1] == 2:
        return Lines(attributes.read("POSITION", "VEC3"), elements, colors=_colors(attributes), material=material)
    attributes.make_points()
    return Points(attributes.read("POSITION", "VEC3"), colors=_colors(attributes), material=material)


def _uv(attributes: Attributes, count: int) -> dict[str, Any]:
    """The first sets of texture coordinates, as arguments of `Mesh`."""
    sets = [_finite(attributes.read(f"TEXCOORD_{index}", "VEC2")) for index in range(count)]
    return {"uv": sets[0] if sets else None, "extra_uv": np.stack(sets[1:], axis=1) if sets[1:] else None}


def _finite(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=0, neginf=0)


def _elements(primitive: Fields, indices: Indices) -> Indices:
    """A row of one, two or three indices for each point, segment or triangle."""
    mode = primitive.choice("mode", _MODES, 4)
    if mode == "triangle strip" and primitive.extension("KHR_draco_mesh_compression") is not None:
        mode = "triangles"  # the decoder has undone the strips
    match mode:
        case "line loop":
            return np.stack([indices, np.roll(indices, -1)], axis=1)
        case "line strip":
            return indices[segments(np.array([len(indices)]))]
        case "triangle strip":
            return indices[strip_triangles(np.array([len(indices)]))]
        case "triangle fan":
            return np.stack([indices[1:-1], indices[2:], np.repeat(indices[:1], len(indices[2:]))], axis=1)
    width = {"points": 1, "lines": 2, "triangles": 3}[mode]
    if len(indices) % width:
        raise primitive.error(f"{len(indices):,} corners do not make whole {mode}: {CUT_SHORT}")
    return indices.reshape(-1, width)


def _colors(attributes: Attributes) -> NDArray[np.float32] | None:
    if "COLOR_0" not in attributes:
        return None
    colors = np.clip(np.nan_to_num(attributes.read("COLOR_0", "VEC3", "VEC4", normalized=True)), 0, 1)
    colors[:, :3] = np.minimum(to_srgb(colors[:, :3]), 1)
    return colors
