"""The scene tree, as the page lists it."""

from itertools import count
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
        self._picked: vd.Node | None = None
        self.is_stale = False

    def describe(self) -> dict[str, Any]:
        """A row for each listed node, depth first, and whether there are more nodes than that."""
        listed, rows = self._listed(), []
        self._numbers = {node: self._numbers.get(node, next(self._unused)) for node in listed}
        self.is_stale = False
        pending: list[tuple[vd.Node, int]] = [(self._scene, -1)]
        while pending:
            node, depth = pending.pop()
            children = list(filter(listed.__contains__, node.children))
            pending += [(child, depth + 1) for child in reversed(children)]
            row = {"node": self._numbers.get(node), "depth": depth, "visible": node.visible, **caption(node)}
            rows.append(row | {"unlisted": len(node.children) - len(children)})
        return {"rows": rows[1:], "more": any(row["unlisted"] for row in rows)}

    def reveal(self, node: vd.Node) -> int:
        """The number of a picked node, which is listed from now on, however large the tree is."""
        self._picked, self.is_stale = node, node not in self._numbers
        return self._numbers.setdefault(node, next(self._unused))

    def find(self, number: int) -> vd.Node | None:
        return next((node for node, its_number in self._numbers.items() if its_number == number), None)

    def _listed(self) -> set[vd.Node]:
        """The nodes nearest the root, so that one large group cannot crowd out the others; and the picked one."""
        nodes: list[vd.Node] = [self._scene]
        for node in nodes:
            nodes += node.children[: MOST_ROWS + 1 - len(nodes)]
        above = self._picked
        while above is not None:
            nodes.append(above)
            above = above.parent
        return set(nodes) - {self._scene}


def caption(node: vd.Node) -> dict[str, str]:
    kind = "Group" if node.thing is None else type(node.thing).__name__
    return {"name": (node.name or "")[:_LONGEST_NAME], "kind": kind}
