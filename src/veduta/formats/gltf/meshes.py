"""glTF meshes, as one geometry for each primitive."""

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_srgb
from veduta.formats.gltf.attributes import Attributes
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.materials import Materials
from veduta.formats.polygons import Indices, segments, strip_triangles
from veduta.formats.source import CUT_SHORT
from veduta.formats.vertices import usable_normals
from veduta.scene.geometry import Geometry, Lines, Mesh, Points

_MODES = dict(enumerate(["points", "lines", "line loop", "line strip", "triangles", "triangle strip", "triangle fan"]))


class Meshes:
    """Makes each mesh once, so that the nodes that use it are instances."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        self._materials = Materials(buffers)
        self._made: dict[str, list[Geometry]] = {}

    def get(self, mesh: Fields) -> list[Geometry]:
        """The primitives of `mesh` that have anything to draw."""
        if mesh.place not in self._made:
            parts = map(self._geometry, mesh.children("primitives"))
            self._made[mesh.place] = [part for part in parts if part is not None]
        return self._made[mesh.place]

    def _geometry(self, primitive: Fields) -> Geometry | None:
        if "POSITION" not in primitive.child("attributes"):
            primitive.source.note(f"{primitive.place} has no positions and is left out")
            return None
        attributes = Attributes(self._buffers, primitive)
        elements = _elements(primitive, attributes.indices)
        if not len(elements):
            return None
        positions, colors = attributes.read("POSITION", "VEC3"), _colors(attributes)
        if elements.shape[1] == 1:
            rows = elements.ravel()
            colors = None if colors is None else colors[rows]
            return Points(positions[rows], colors=colors, material=self._materials.for_strokes(primitive))
        if elements.shape[1] == 2:
            return Lines(positions, elements, colors=colors, material=self._materials.for_strokes(primitive))

        material, uv = self._materials.for_surface(primitive, attributes)
        if uv is None and "TEXCOORD_0" in attributes:
            uv = np.nan_to_num(attributes.read("TEXCOORD_0", "VEC2"), posinf=0, neginf=0)
        normals = usable_normals(attributes.read("NORMAL", "VEC3", normalized=True)) if "NORMAL" in attributes else None
        return Mesh(positions, elements, normals=normals, uv=uv, colors=colors, material=material, crease_angle=0)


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
