"""Which nodes each of a document's scenes has, checked before any of them is made."""

from collections.abc import Iterator

from veduta.formats.gltf.fields import Fields, distinct_names
from veduta.scene.layout import MOST_NODES

INSTANCING = "EXT_mesh_gpu_instancing"
TRANSFORMS = {"translation": ("position", "VEC3"), "rotation": ("rotation", "VEC4"), "scale": ("scale", "VEC3")}
"""For each part of a transform, the field of `Node` and the type of accessor."""

Family = dict[Fields, Fields | None]
"""Nodes with the parent of each. Parents come first."""


class Hierarchy:
    """`scenes` holds the nodes of each scene by its name, the default scene first."""

    def __init__(self, document: Fields) -> None:
        self._source, self._count = document.source, 0
        nodes = document.children("nodes")
        children = {child for node in nodes for child in node.follow_all("children", "nodes")}
        roots = [node for node in nodes if node not in children]
        self._parents = dict(_walk(roots))
        if cyclic := [node for node in nodes if node not in self._parents]:
            raise cyclic[0].error("the node is in or below a cycle: following its parents never reaches a root")
        if not (entries := document.children("scenes")):
            self.scenes = {"": self._family(roots)}
        else:
            names = dict(zip(entries, distinct_names(entries, "scene"), strict=True))
            default = document.follow("scene", "scenes") if "scene" in document else entries[0]
            ordered = dict.fromkeys([default, *entries])
            families = {names[entry]: self._family(entry.follow_all("nodes", "nodes")) for entry in ordered}
            self.scenes = {name: family for name, family in families.items() if family}
        if not self.scenes:
            raise document.error("the scene has no nodes, so there is nothing to draw")

    def stray_joints(self, family: Family) -> Family:
        """The joints that a scene's skins use but the scene leaves out, with their ancestors."""
        strays: Family = {}
        for skin in dict.fromkeys(node.follow("skin", "skins") for node in family if "skin" in node and "mesh" in node):
            for joint in skin.follow_all("joints", "nodes"):
                chain: list[Fields] = []
                node: Fields | None = joint
                while node is not None and node not in family and node not in strays:
                    chain.append(node)
                    node = self._parents[node]
                strays |= {node: self._parents[node] for node in reversed(chain)}
        self._spend(len(strays))
        return strays

    def _family(self, roots: list[Fields]) -> Family:
        family = dict(_walk(roots))
        self._spend(sum(map(_node_count, family)))
        return family

    def _spend(self, count: int) -> None:
        self._count += count
        if self._count > MOST_NODES:
            raise self._source.error("nodes", f"with its instances, the scene has over {MOST_NODES:,} nodes")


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


def instance_accessors(entry: Fields) -> dict[str, Fields]:
    """The accessors that place the instances of a node's mesh, by the part of their transform."""
    if (instancing := entry.extension(INSTANCING)) is None:
        return {}
    attributes = instancing.child("attributes")
    return {part: attributes.follow(part.upper(), "accessors") for part in TRANSFORMS if part.upper() in attributes}


def _node_count(entry: Fields) -> int:
    if "mesh" not in entry:
        return 1
    parts = len(entry.follow("mesh", "meshes").children("primitives"))
    instances = max((accessor.whole("count") for accessor in instance_accessors(entry).values()), default=1)
    return instances * (1 if parts == 1 else 1 + parts)
