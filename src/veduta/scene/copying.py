"""A tree of nodes as a flat list, which is how it is copied and pickled. No depth can overflow a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from veduta.scene.geometry import Geometry
from veduta.scene.layout import check_node_count
from veduta.scene.materials import Material

if TYPE_CHECKING:
    from veduta.scene.graph import Node

SCENE_FIELDS = ("background", "ambient", "environment", "up", "linear_light")
_LINKS = ("_above", "_link", "_children", "_listener", "_flattener")  # these tie a node to its own tree


class NodeRecord(NamedTuple):
    parent_row: int  # -1 for the first
    fields: dict[str, Any]


def records_of(root: Node) -> list[NodeRecord]:
    """`root` and all below it, depth first."""
    rows = {node: row for row, node in enumerate(root.walk())}
    records = []
    for node, row in rows.items():
        fields = {key: value for key, value in vars(node).items() if key not in _LINKS}
        if node._skin is not None:
            fields["_skin"] = node._skin.by_row(node, rows)
        records.append(NodeRecord(rows[node._parent] if row and node._parent else -1, fields))
    return records


def rebuild(root_type: type[Node], node_type: type[Node], records: list[NodeRecord]) -> Node:
    """The root of a new tree."""
    nodes: list[Node] = []
    for parent_row, fields in records:
        node = node_type() if nodes else root_type()
        vars(node).update(fields)
        if nodes:
            node._attach(nodes[parent_row], node._key)
        nodes.append(node)
    for node, (_, fields) in zip(nodes, records, strict=True):
        if "_skin" in fields:
            node._skin = fields["_skin"].on(nodes)
    return nodes[0]


def plain_copy(root: Node, node_type: type[Node], material: Material | None = None) -> Node:
    """Nodes like these, sharing their things, without a scene's settings. `material` is about to go on the top one."""
    records = records_of(root)
    check_node_count(len(records))
    for name in SCENE_FIELDS:
        records[0].fields.pop(name, None)
    if material is not None:
        # A group's material reaches all below it, if nothing there has its own. That of a node with geometry does not.
        for _, fields in records:
            fields["material"] = material if isinstance(root.thing, Geometry) else None
    return rebuild(node_type, node_type, records)


def recipe_for(node: Node, node_type: type[Node]) -> tuple[Any, ...]:
    """What `pickle` stores. A root is its whole tree, and any other node is its root and the way down from there."""
    if node._above is None:
        return rebuild, (type(node), node_type, records_of(node))
    if node._parent is None:  # it has outlived its parent, so a stand-in holds its place
        stand_in = node_type(matrix=node._world_from_parent())
        stand_in.add(node)
        return _descend, (stand_in, [0])
    root, path = node, []
    while root._parent is not None:
        path.append(root._key)
        root = root._parent
    return _descend, (root, path[::-1])


def _descend(node: Node, path: list[int]) -> Node:
    for key in path:
        node = node._children[key]
    return node
