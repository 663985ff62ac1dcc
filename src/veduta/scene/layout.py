"""What a scene draws, apart from where: the one walk over the tree."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import read_only
from veduta.errors import SceneError
from veduta.scene.geometry import Geometry
from veduta.scene.lights import Light
from veduta.scene.materials import Material
from veduta.scene.tracking import Changes

if TYPE_CHECKING:
    from veduta.scene.graph import Node

MOST_NODES = 10_000_000


def check_node_count(count: int) -> None:
    if count > MOST_NODES:
        raise SceneError(f"scene has over {MOST_NODES:,} nodes; merge small parts into one Mesh, Lines or Points")


@dataclass(frozen=True, eq=False)
class Layout:
    """A scene's n visible instances and m lights, depth first. It outlives changes to transforms and contents."""

    nodes: tuple[Node, ...]
    """The node of each instance."""
    geometries: tuple[Geometry, ...]
    """Each geometry in use, once."""
    materials: tuple[Material, ...]
    """Each material in use, once, defaults included."""
    geometry_index: NDArray[np.int32]
    material_index: NDArray[np.int32]
    object_ids: NDArray[np.int32]
    nodes_by_id: dict[int, Node]
    """The node that each id stands for, hidden ones included. If several were given one id, the first."""
    lights: tuple[Light, ...]


class Tree(NamedTuple):
    """Every node of a scene as a row, depth first."""

    nodes: list[Node]
    parents: list[int]  # -1 for the root
    instance_rows: list[int]
    light_rows: list[int]


def survey(root: Node, changes: Changes) -> tuple[Layout, Tree]:
    """Walk the tree, and have everything in it report to `changes` from now on."""
    tree = Tree([], [], [], [])
    geometries: dict[Geometry, int] = {}
    materials: dict[Material, int] = {}
    nodes_by_id: dict[int, Node] = {}
    lights: list[Light] = []
    instances: list[tuple[Node, int | None, tuple[int, int] | None]] = []  # no indices if hidden

    # With each node goes what it inherits: its parent's row, visibility, id and material.
    pending: list[tuple[Node, int, bool, int | None, Material | None]] = [(root, -1, True, None, None)]
    while pending:
        node, parent, visible, object_id, material = pending.pop()
        row = len(tree.nodes)
        tree.nodes.append(node)
        tree.parents.append(parent)
        node.__dict__["_listener"] = changes, row
        thing, visible = node.thing, visible and node.visible
        if node.id is not None:
            object_id = node.id
            nodes_by_id.setdefault(object_id, node)
        if isinstance(thing, Geometry):
            indices = None
            if visible:
                used = node.material or material or thing.material or thing.default_material
                indices = geometries.setdefault(thing, len(geometries)), materials.setdefault(used, len(materials))
                tree.instance_rows.append(row)
            instances.append((node, object_id, indices))
        else:
            material = node.material or material
            if visible and isinstance(thing, Light):
                lights.append(thing)
                tree.light_rows.append(row)
        if node._children:
            check_node_count(len(tree.nodes) + len(pending) + len(node._children))
            pending += [(child, row, visible, object_id, material) for child in reversed(node._children.values())]

    # Hidden instances use up an id too, so hiding one renumbers nothing.
    free_ids = (number for number in count(1) if number not in nodes_by_id)
    table: list[int] = []
    for node, object_id, indices in instances:
        if object_id is None:
            object_id = next(free_ids)
            nodes_by_id[object_id] = node
        if indices is not None:
            table += (*indices, object_id)
    geometry_index, material_index, object_ids = read_only(np.array(table, np.int32).reshape(-1, 3).T.copy())

    for shared in (*geometries, *materials, *lights):
        shared.watch(changes)
    nodes = tuple([tree.nodes[row] for row in tree.instance_rows])
    return Layout(
        nodes,
        tuple(geometries),
        tuple(materials),
        geometry_index,
        material_index,
        object_ids,
        nodes_by_id,
        tuple(lights),
    ), tree


def with_shaders_applied(layout: Layout, linear_light: bool) -> Layout:
    """A layout in which each geometry is as its material's vertex shader leaves it."""
    if not any(material.changes_geometry for material in layout.materials):
        return layout
    pairs, pair_index = np.unique([layout.geometry_index, layout.material_index], axis=1, return_inverse=True)
    geometries: dict[Geometry, int] = {}
    numbers = []
    for geometry_number, material_number in pairs.T.tolist():
        geometry, material = layout.geometries[geometry_number], layout.materials[material_number]
        drawn = material.applied_to(geometry, linear_light) if material.changes_geometry else geometry
        numbers.append(geometries.setdefault(drawn, len(geometries)))
    geometry_index = read_only(np.array(numbers, np.int32)[pair_index.ravel()])
    return replace(layout, geometries=tuple(geometries), geometry_index=geometry_index)
