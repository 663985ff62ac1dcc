"""Build a scene from a glTF document's nodes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from veduta.errors import SceneError
from veduta.formats.gltf import materials
from veduta.formats.gltf.accessors import as_floats, stored_values
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.container import unpack
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.meshes import Meshes
from veduta.formats.gltf.optics import read_camera, read_light
from veduta.formats.nodes import add_parts
from veduta.formats.source import Source
from veduta.scene.graph import Node, Scene
from veduta.scene.layout import MOST_NODES

_LIGHTS, _INSTANCING = "KHR_lights_punctual", "EXT_mesh_gpu_instancing"
_SUPPORTED = {
    *materials.EXTENSIONS,
    _LIGHTS,
    _INSTANCING,
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
}
_IDENTITY = tuple(np.eye(4).ravel().tolist())
_INSTANCE_ATTRIBUTES = {
    "TRANSLATION": ("position", "VEC3"),
    "ROTATION": ("rotation", "VEC4"),
    "SCALE": ("scale", "VEC3"),
}


def read(source: Source) -> Scene:
    """The document's default scene, with a node for each of its nodes."""
    document, binary_chunk = unpack(source)
    _check_extensions(document)
    entries = _parents_first(document)
    if sum(_node_count(entry) for entry, _ in entries) > MOST_NODES:
        raise source.error("nodes", f"with its instances, the scene has over {MOST_NODES:,} nodes")

    scene, builder = Scene(), _Builder(document, Buffers(binary_chunk))
    nodes: dict[Fields | None, Node] = {None: scene}
    for entry, parent in entries:
        try:
            nodes[entry] = builder.add(nodes[parent], entry)
        except SceneError as error:
            raise entry.error(str(error)) from error
    return scene


def _check_extensions(document: Fields) -> None:
    if lacking := [name for name in document.texts("extensionsRequired") if name not in _SUPPORTED]:
        cause = f"Veduta does not support {', '.join(lacking)}; export the model without that"
        raise document.source.error("extensionsRequired", cause)
    for name in document.texts("extensionsUsed"):
        if name.startswith("KHR_materials_") and name not in _SUPPORTED:  # the others seldom change the picture
            document.source.omit(name)


def _parents_first(document: Fields) -> list[tuple[Fields, Fields | None]]:
    """The nodes of the default scene, each with its parent."""
    nodes = document.children("nodes")
    children = {child for node in nodes for child in node.follow_all("children", "nodes")}
    forest = dict(_walk([node for node in nodes if node not in children]))
    if cyclic := [node for node in nodes if node not in forest]:
        raise cyclic[0].error("the node is in or below a cycle: following its parents never reaches a root")
    if not (scenes := document.children("scenes")):
        entries = list(forest.items())
    else:
        scene = document.follow("scene", "scenes") if "scene" in document else scenes[0]
        entries = list(_walk(scene.follow_all("nodes", "nodes")))
    if not entries:
        raise document.error("the scene has no nodes, so there is nothing to draw")
    return entries


def _walk(roots: list[Fields]) -> Iterator[tuple[Fields, Fields | None]]:
    stack: list[tuple[Fields, Fields | None]] = [(root, None) for root in reversed(roots)]
    seen = set()
    while stack:
        node, parent = stack.pop()
        if node in seen:
            raise node.error("the node has two parents or is in a cycle, but nodes must form trees")
        seen.add(node)
        yield node, parent
        stack += [(child, node) for child in reversed(node.follow_all("children", "nodes"))]


def _instance_accessors(entry: Fields) -> dict[str, Fields]:
    attributes = entry.child("extensions").child(_INSTANCING).child("attributes")
    return {name: attributes.follow(name, "accessors") for name in _INSTANCE_ATTRIBUTES if name in attributes}


def _node_count(entry: Fields) -> int:
    if "mesh" not in entry:
        return 1
    parts = len(entry.follow("mesh", "meshes").children("primitives"))
    instances = max((accessor.whole("count") for accessor in _instance_accessors(entry).values()), default=1)
    return instances * (1 if parts == 1 else 1 + parts)


def _transform(entry: Fields) -> dict[str, Any]:
    if "matrix" in entry and (by_column := entry.numbers("matrix", _IDENTITY)) != _IDENTITY:
        matrix = np.array(by_column).reshape(4, 4).T
        matrix[3] = 0, 0, 0, 1  # what it must be, without the exporter's rounding
        return {"matrix": matrix}
    parts = (
        ("position", "translation", (0, 0, 0)),
        ("rotation", "rotation", (0, 0, 0, 1)),
        ("scale", "scale", (1, 1, 1)),
    )
    return {option: entry.numbers(key, default) for option, key, default in parts if key in entry}


class _Builder:
    """Turns node entries into nodes."""

    def __init__(self, document: Fields, buffers: Buffers) -> None:
        self._source = document.source
        self._light_table = document.child("extensions").child(_LIGHTS)
        self._buffers = buffers
        self._meshes = Meshes(buffers)

    def add(self, parent: Node, entry: Fields) -> Node:
        """Add the node and what it holds, but not its children."""
        geometry = self._geometry(entry)
        instances = self._instances(entry) if geometry else None
        parts = [*(geometry if instances is None else []), *self._optics(entry)]
        node = add_parts(parent, parts, name=entry.name, **_transform(entry))
        for transform in instances or ():
            add_parts(node, geometry, **transform)
        return node

    def _geometry(self, entry: Fields) -> list[Any]:
        if "mesh" not in entry:
            return []
        mesh = entry.follow("mesh", "meshes")
        if "skin" in entry:
            self._source.omit("skins")
        if (entry if "weights" in entry else mesh).any_nonzero("weights"):
            self._source.omit("morph targets")
        return self._meshes.get(mesh)

    def _optics(self, entry: Fields) -> Iterator[Any]:
        if "camera" in entry:
            camera = entry.follow("camera", "cameras")
            try:
                yield read_camera(camera)
            except SceneError as error:
                self._source.note(f"{camera.place} is left out ({error})")
        if self._source.lights and (light := entry.extension(_LIGHTS)) is not None:
            yield read_light(light.follow("light", "lights", self._light_table))

    def _instances(self, entry: Fields) -> Iterator[dict[str, Any]] | None:
        """The transform of each instance, or None if the node's mesh is not instanced."""
        columns = {}
        for name, accessor in _instance_accessors(entry).items():
            option, kind = _INSTANCE_ATTRIBUTES[name]
            columns[option] = as_floats(stored_values(self._buffers, accessor, kind), accessor.flag("normalized"))
        if len({len(column) for column in columns.values()}) > 1:
            raise entry.error(f"the attributes of {_INSTANCING} differ in length")
        rows = zip(*columns.values(), strict=True)
        return (dict(zip(columns, row, strict=True)) for row in rows) if columns else None
