"""The scene tree, as the page lists it."""

from itertools import count, islice
from typing import Any

import veduta as vd

MOST_ROWS = 2000
_LONGEST_NAME = 200


class Outline:
    """Gives each listed node a number that it keeps while the tree changes round it."""

    def __init__(self, scene: vd.Scene) -> None:
        self._scene = scene
        self._numbers: dict[vd.Node, int] = {}
        self._unused = count()

    def describe(self) -> dict[str, Any]:
        """A row for each node below the root, depth first."""
        nodes = list(islice(self._scene.walk(), 1, MOST_ROWS + 2))
        self._numbers = {node: self._numbers.get(node, next(self._unused)) for node in nodes[:MOST_ROWS]}
        depths: dict[vd.Node | None, int] = {}
        rows = []
        for node, number in self._numbers.items():
            depth = depths[node] = depths.get(node.parent, -1) + 1
            rows.append({"node": number, "depth": depth, "visible": node.visible, **caption(node)})
        return {"rows": rows, "more": len(nodes) > MOST_ROWS}

    def number_of(self, node: vd.Node) -> int | None:
        return self._numbers.get(node)

    def find(self, number: int) -> vd.Node | None:
        return next((node for node, its_number in self._numbers.items() if its_number == number), None)


def caption(node: vd.Node) -> dict[str, str]:
    kind = "Group" if node.thing is None else type(node.thing).__name__
    return {"name": (node.name or "")[:_LONGEST_NAME], "kind": kind}
