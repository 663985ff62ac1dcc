"""glTF nodes, with what they hold."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from veduta.errors import SceneError
from veduta.formats.gltf.accessors import finite_values
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.deformations import read_skin, read_weights
from veduta.formats.gltf.fields import Fields
from veduta.formats.gltf.hierarchy import INSTANCING, TRANSFORMS, Family, instance_accessors
from veduta.formats.gltf.meshes import Meshes, Part
from veduta.formats.gltf.optics import read_camera, read_light
from veduta.formats.nodes import add_parts
from veduta.scene.graph import Node
from veduta.scene.skins import Skin

LIGHTS, VISIBILITY = "KHR_lights_punctual", "KHR_node_visibility"
_POSED_BYTES_PER_VERTEX = 40
_UNMOVED = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
_IDENTITY = tuple(np.eye(4).ravel().tolist())


class Builder:
    """Turns node entries into nodes."""

    def __init__(self, document: Fields, buffers: Buffers) -> None:
        self._source = document.source
        self._light_table = document.child("extensions").child(LIGHTS)
        self._buffers = buffers
        self._meshes = Meshes(document, buffers)

    def add_scene(self, root: Node, family: Family, stray_joints: Family) -> dict[Fields, Node]:
        """Add the nodes of one scene below `root`, and give the node of each entry."""
        nodes: dict[Fields, Node] = {}
        for entry, parent in (family | stray_joints).items():
            above = root if parent is None else nodes[parent]
            try:
                is_shown = entry in family
                nodes[entry] = self._add(above, entry) if is_shown else above.add(name=entry.name, **_transform(entry))
            except SceneError as error:
                raise entry.error(str(error)) from error
        skins: dict[Fields, Skin] = {}
        for entry in family:
            if "skin" in entry and "mesh" in entry:
                if (skin := entry.follow("skin", "skins")) not in skins:
                    skins[skin] = read_skin(self._buffers, skin, nodes)
                self._check_joints(entry, skins[skin])
                nodes[entry]._skin = skins[skin]
        return nodes

    def _add(self, parent: Node, entry: Fields) -> Node:
        """Add the node and what it holds, but not its children."""
        parts = self._parts(entry)
        weights = read_weights(entry) if any(part.deformation for part in parts) else ()
        if weights or "skin" in entry:  # each such node gets its own posed copy
            entry.reserve(_POSED_BYTES_PER_VERTEX * sum(len(part.geometry.vertices) for part in parts))
        else:
            parts = [part._replace(deformation=None) if part.deformation else part for part in parts]
        instances = self._instances(entry) if parts else None
        node = _add_mesh(parent, [] if instances else parts, *self._optics(entry), name=entry.name, **_transform(entry))
        for transform in instances or ():
            _add_mesh(node, parts, **transform)
        if weights:
            node._weights = weights
        if (visibility := entry.extension(VISIBILITY)) is not None and "visible" in visibility:
            node.visible = visibility.flag("visible")
        return node

    def _parts(self, entry: Fields) -> list[Part]:
        return self._meshes.get(entry.follow("mesh", "meshes")) if "mesh" in entry else []

    def _check_joints(self, entry: Fields, skin: Skin) -> None:
        entry.reserve(skin.joint_from_mesh.nbytes)  # each user of a skin is posed by itself
        for part in self._parts(entry):
            influences = part.deformation and part.deformation.influences
            if influences and influences.joint_count > len(skin.joints):
                used, count = influences.joint_count - 1, len(skin.joints)
                raise entry.error(f"its mesh uses joint {used:,}, but its skin has {count:,} joints")

    def _optics(self, entry: Fields) -> Iterator[Any]:
        if "camera" in entry:
            camera = entry.follow("camera", "cameras")
            try:
                yield read_camera(camera)
            except SceneError as error:
                self._source.note(f"{camera.place} is left out ({error})")
        if self._source.lights and (light := entry.extension(LIGHTS)) is not None:
            yield read_light(light.follow("light", "lights", self._light_table))

    def _instances(self, entry: Fields) -> Iterator[dict[str, Any]] | None:
        """The transform of each instance, or None if the node's mesh is not instanced."""
        if not (accessors := instance_accessors(entry)):
            return None
        columns = {}
        for part, accessor in accessors.items():
            option, kind = TRANSFORMS[part]
            columns[option] = finite_values(self._buffers, accessor, kind)
        if len({len(column) for column in columns.values()}) > 1:
            raise entry.error(f"the attributes of {INSTANCING} differ in length")
        return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _add_mesh(parent: Node, parts: list[Part], *others: Any, **fields: Any) -> Node:
    node = add_parts(parent, [*(part.geometry for part in parts), *others], **fields)
    for holder, part in zip(node.children or [node], parts, strict=False):
        if part.deformation:
            holder._deformation = part.deformation
        if part.variants:
            holder._variants = part.variants
    return node


def _transform(entry: Fields) -> dict[str, Any]:
    if "matrix" in entry and (by_column := entry.numbers("matrix", _IDENTITY)) != _IDENTITY:
        matrix = np.array(by_column).reshape(4, 4).T
        matrix[3] = 0, 0, 0, 1  # what it must be, without the exporter's rounding
        return {"matrix": matrix}
    return {field: entry.numbers(part, _UNMOVED[part]) for part, (field, _) in TRANSFORMS.items() if part in entry}
