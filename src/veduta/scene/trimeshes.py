"""Objects from the trimesh library, recognised by their attributes so that it is never imported."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from veduta.arguments import as_array, refusal
from veduta.color import BLACK, WHITE, as_colors, linear, to_srgb
from veduta.scene.geometry import Geometry, Lines, Mesh, Points
from veduta.scene.materials import Material, Phong
from veduta.scene.pbr import PBR
from veduta.scene.textures import Texture

_UNSET_COLOR = (102, 102, 102, 255)  # what trimesh fills in for a colour that nobody gave
_ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}

_Converted = dict[int, Any]
"""What has been made already, by the id of its source, so that shared materials and images stay shared."""


def is_scene(thing: Any) -> bool:
    return hasattr(thing, "graph") and hasattr(thing, "geometry")


def is_geometry(thing: Any) -> bool:
    return hasattr(thing, "vertices") and any(hasattr(thing, name) for name in ("faces", "entities", "colors"))


def parts(scene: Any) -> Iterator[tuple[str, Geometry, Any]]:
    """The name, geometry and world matrix of each instance in a `trimesh.Scene`."""
    converted: _Converted = {}
    geometries: dict[str, Geometry] = {}
    for node in scene.graph.nodes_geometry:
        matrix, key = scene.graph[node]
        if key not in geometries:
            geometries[key] = to_geometry(scene.geometry[key], converted)
        yield str(node), geometries[key], matrix


def to_geometry(thing: Any, converted: _Converted | None = None) -> Geometry:
    """A copy of a `Trimesh`, `PointCloud` or path as it is now."""
    if not is_geometry(thing):
        raise refusal("each part of a trimesh scene", "a Trimesh, a PointCloud or a path", thing)
    if hasattr(thing, "entities"):
        return _lines(thing)
    if not hasattr(thing, "faces"):
        return Points(thing.vertices, colors=thing.colors if thing.colors is not None and len(thing.colors) else None)
    # Asking for `vertex_normals` would compute some that blur every crease. Those a file gave are in this cache.
    normals = thing.vertex_normals if "vertex_normals" in getattr(thing, "_cache", ()) else None
    mesh = Mesh(thing.vertices, thing.faces, normals=normals)
    visual: Any = getattr(thing, "visual", None)
    kind = getattr(visual, "kind", None)
    if kind == "vertex":
        mesh.colors = visual.vertex_colors
    elif kind == "face":
        mesh.face_colors = visual.face_colors
    elif kind == "texture":
        if visual.uv is not None:
            mesh.uv = as_array(visual.uv, "uv")[:, :2] * (1, -1) + (0, 1)  # trimesh counts V from the bottom
        if "color" in visual.vertex_attributes:
            mesh.colors = _gltf_colors(visual.vertex_attributes["color"])
        mesh.material = _material(visual.material, {} if converted is None else converted)
    return mesh


def _lines(path: Any) -> Lines:
    """A path's `vertices` are only the control points of its arcs and splines, so each entity is traced."""
    if not len(path.entities):
        return Lines([])
    scale = path.scale
    curves = [np.reshape(each.discrete(path.vertices, scale), (-1, path.vertices.shape[1])) for each in path.entities]
    vertices = np.concatenate(curves)
    entity = np.repeat(np.arange(len(curves)), [len(curve) for curve in curves])
    starts = np.flatnonzero(entity[1:] == entity[:-1])
    return Lines(
        np.pad(vertices, ((0, 0), (0, 3 - vertices.shape[1]))),
        np.column_stack((starts, starts + 1)),
        colors=None if path.colors is None else path.colors[entity],
    )


def _gltf_colors(values: Any) -> Any:
    """trimesh leaves the vertex colours of a glTF mesh with a material as the file has them: linear."""
    colors = as_colors(values / 65535 if values.dtype == np.uint16 else values)
    colors[:, :3] = to_srgb(colors[:, :3])
    return colors


def _material(source: Any, converted: _Converted) -> Material | None:
    if id(source) not in converted:
        convert = _pbr if hasattr(source, "baseColorFactor") else _phong if hasattr(source, "diffuse") else None
        converted[id(source)] = convert and convert(source, converted)
    material: Material | None = converted[id(source)]
    return material


def _texture(image: Any, converted: _Converted, channel: str | None = None) -> Texture | None:
    if image is not None and id(image) not in converted:
        converted[id(image)] = Texture(image)
    texture: Texture | None = converted.get(id(image))
    return texture.using(channel=channel) if texture and channel else texture


def _phong(source: Any, converted: _Converted) -> Phong:
    unset = source.image is not None and tuple(source.diffuse) == _UNSET_COLOR
    material = Phong(WHITE if unset else source.diffuse, texture=_texture(source.image, converted), name=source.name)
    if tuple(source.specular) != _UNSET_COLOR:
        material.specular, material.shininess = source.specular, source.glossiness
    return material


def _pbr(source: Any, converted: _Converted) -> PBR:
    def given(value: Any, default: float) -> Any:
        return default if value is None else value

    return PBR(
        WHITE if source.baseColorFactor is None else linear(*source.baseColorFactor / 255),
        texture=_texture(source.baseColorTexture, converted),
        metallic=given(source.metallicFactor, 1.0),  # glTF's defaults
        roughness=given(source.roughnessFactor, 1.0),
        metallic_texture=_texture(source.metallicRoughnessTexture, converted, "b"),
        roughness_texture=_texture(source.metallicRoughnessTexture, converted, "g"),
        normal_texture=_texture(source.normalTexture, converted),
        occlusion_texture=_texture(source.occlusionTexture, converted, "r"),
        emissive=BLACK if source.emissiveFactor is None else linear(*source.emissiveFactor),
        emissive_texture=_texture(source.emissiveTexture, converted),
        alpha_mode=_ALPHA_MODES.get(source.alphaMode, "opaque"),
        alpha_cutoff=given(source.alphaCutoff, 0.5),
        name=source.name,
    )
