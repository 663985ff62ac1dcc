"""Give a file's named objects their nodes."""

from collections.abc import Sequence
from typing import Any

from veduta.scene.graph import Node


def add_parts(parent: Node, parts: Sequence[Any], **fields: Any) -> Node:
    """Add one node for an object. It holds a single part itself, and several parts as its children."""
    if len(parts) == 1:
        return parent.add(parts[0], **fields)
    node = parent.add(**fields)
    for part in parts:
        node.add(part)
    return node
