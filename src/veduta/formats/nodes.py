"""Give a file's named objects their nodes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from veduta.formats.source import Source
from veduta.scene.geometry import Geometry
from veduta.scene.graph import Node
from veduta.scene.layout import MOST_NODES
from veduta.transform import Floats

NODE_BYTES = 1000  # about what Python needs for one


def add_parts(parent: Node, parts: Sequence[Any], **fields: Any) -> Node:
    """Add one node for an object. It holds a single part itself, and several parts as its children."""
    if len(parts) == 1:
        return parent.add(parts[0], **fields)
    node = parent.add(**fields)
    for part in parts:
        node.add(part)
    return node


@dataclass(eq=False)
class Blueprint:
    """A node that a file may use any number of times. `place` is where the file defines it."""

    place: str
    name: str | None
    matrix: Floats | None = None
    parts: list[Any] = field(default_factory=list)
    children: list[Blueprint] = field(default_factory=list)

    def placed(self, matrix: Floats) -> Blueprint:
        """The same elsewhere. It shares the lists, so they can still be filled."""
        return replace(self, matrix=matrix)


def build(source: Source, scene: Node, roots: list[Blueprint]) -> None:
    """Add a node for each use of a blueprint. They are counted first, since a few lines can ask for billions."""
    count = _node_count(source, Blueprint("scene", None, children=roots))
    if count > MOST_NODES:
        raise source.error("scene", f"with its instances, the scene has over {MOST_NODES:,} nodes")
    source.reserve("scene", count * NODE_BYTES)
    is_empty, uses = True, [(scene, root) for root in reversed(roots)]
    while uses:
        parent, blueprint = uses.pop()
        node = add_parts(parent, blueprint.parts, name=blueprint.name, matrix=blueprint.matrix)
        uses += [(node, child) for child in reversed(blueprint.children)]
        is_empty &= not any(isinstance(part, Geometry) for part in blueprint.parts)
    if is_empty:
        raise source.error("scene", "there are no meshes to draw")


def _node_count(source: Source, root: Blueprint) -> int:
    counts: dict[int, int | None] = {}  # by the id of a list of children; None while they are being counted
    pending = [(root, False)]
    while pending:
        blueprint, is_leaving = pending.pop()
        key = id(blueprint.children)
        if is_leaving:
            below = (1 + len(child.parts) + (counts[id(child.children)] or 0) for child in blueprint.children)
            counts[key] = min(sum(below), MOST_NODES + 1)
        elif key not in counts:
            counts[key] = None
            pending += [(blueprint, True), *((child, False) for child in blueprint.children)]
        elif counts[key] is None:
            raise source.error(blueprint.place, "it contains itself, but nodes must form a tree")
    return counts[id(root.children)] or 0
