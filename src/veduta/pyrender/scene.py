"""A tree of nodes, a background and ambient light."""

from collections.abc import Iterable
from itertools import compress, count, repeat
from operator import attrgetter, eq
from typing import Any

import numpy as np

from veduta.errors import SceneError
from veduta.pyrender.camera import Camera
from veduta.pyrender.fields import Bounded, Floats, Named, box_corners, color_of
from veduta.pyrender.light import DirectionalLight, Light, PointLight, SpotLight
from veduta.pyrender.mesh import Mesh
from veduta.pyrender.node import Node
from veduta.scene.tracking import Field

_SLOTS = {"mesh": Mesh, "light": Light, "camera": Camera}


def _listings(slot: str, kind: type) -> tuple[property, property]:
    """The set of the nodes that hold a `kind` of thing, and the set of those things."""

    def holders(scene: "Scene") -> set[Node]:
        return {node for node in scene._parents if isinstance(getattr(node, slot), kind)}

    return property(holders), property(lambda scene: {getattr(node, slot) for node in holders(scene)})


class Scene(Named, Bounded):
    """By default the background is opaque white, and there is no light. The first camera added is the main one."""

    bg_color = Field(color_of(4, 1.0))
    ambient_light = Field(color_of(3, 0.0))

    _chosen_camera: Node | None

    mesh_nodes, meshes = _listings("mesh", Mesh)
    camera_nodes, cameras = _listings("camera", Camera)
    light_nodes, lights = _listings("light", Light)
    point_light_nodes, point_lights = _listings("light", PointLight)
    spot_light_nodes, spot_lights = _listings("light", SpotLight)
    directional_light_nodes, directional_lights = _listings("light", DirectionalLight)

    def __init__(
        self,
        nodes: Iterable[Node] | None = None,
        bg_color: Any = None,
        ambient_light: Any = None,
        name: str | None = None,
    ) -> None:
        self.bg_color, self.ambient_light, self.name = bg_color, ambient_light, name
        self.clear()
        given = list(nodes or ())
        children = {child for node in given for child in node.children}
        for node in given:
            if node not in children:
                self.add_node(node)

    @staticmethod
    def from_trimesh_scene(trimesh_scene: Any, bg_color: Any = None, ambient_light: Any = None) -> "Scene":
        """A node for each instance of each of its meshes."""
        scene, graph = Scene(bg_color=bg_color, ambient_light=ambient_light), trimesh_scene.graph
        meshes = {name: Mesh.from_trimesh(geometry) for name, geometry in trimesh_scene.geometry.items()}
        for pose, name in (graph[frame] for frame in graph.nodes_geometry):
            scene.add(meshes[name], pose=pose)
        return scene

    @property
    def nodes(self) -> set[Node]:
        return set(self._parents)

    @property
    def main_camera_node(self) -> Node | None:
        """The one that was assigned, while it is in the scene; else the first with a camera."""
        if self._chosen_camera in self._parents:
            return self._chosen_camera
        return next(filter(attrgetter("camera"), self._parents), None)

    @main_camera_node.setter
    def main_camera_node(self, node: Node) -> None:
        self._require(node, "main_camera_node")
        self._chosen_camera = node

    def add(
        self,
        obj: Mesh | Light | Camera,
        name: str | None = None,
        pose: Any = None,
        parent_node: Node | None = None,
        parent_name: str | None = None,
    ) -> Node:
        """Put a mesh, a light or a camera in a new node, and return that."""
        held: dict[str, Any] = {slot: obj for slot, kind in _SLOTS.items() if isinstance(obj, kind)}
        if not held:
            raise TypeError(f"obj must be a Mesh, a Light or a Camera, not a {type(obj).__name__}")
        if parent_node is None and parent_name is not None:
            named = self.get_nodes(name=parent_name)
            if len(named) != 1:
                raise SceneError(f"parent_name must be the name of one node, but {len(named)} are {parent_name!r}")
            (parent_node,) = named
        node = Node(name, matrix=pose, **held)
        self._enter(node, parent_node)
        if parent_node is not None:
            parent_node.children.append(node)
        return node

    def add_node(self, node: Node, parent_node: Node | None = None) -> None:
        """Add a node and all below it."""
        self._enter(node, parent_node)
        if parent_node is not None and node not in parent_node.children:
            parent_node.children.append(node)

    def _enter(self, node: Node, parent_node: Node | None) -> None:
        if parent_node is not None:
            self._require(parent_node, "parent_node")
        added, pending = {}, [(node, parent_node)]
        while pending:
            each, parent = pending.pop()
            if each in self._parents or each in added:
                raise SceneError("a node can be in a scene only once; to show a mesh twice, add the mesh again")
            added[each] = parent
            pending += [(child, each) for child in reversed(each.children)]
        self._parents.update(added)

    def remove_node(self, node: Node) -> None:
        """Take out a node and all below it."""
        self._require(node, "node")
        if parent := self._parents[node]:
            parent.children.remove(node)
        pending = [node]
        while pending:
            each = pending.pop()
            del self._parents[each]
            pending += [child for child in each.children if self._parents.get(child) is each]

    def clear(self) -> None:
        """Take out every node."""
        self._parents: dict[Node, Node | None] = {}  # parents come before their children
        self._chosen_camera = None

    def has_node(self, node: Node) -> bool:
        return node in self._parents

    def get_nodes(
        self, node: Node | None = None, name: str | None = None, obj: Any = None, obj_name: str | None = None
    ) -> set[Node]:
        """The nodes that have this `name`, hold `obj`, and hold something called `obj_name`; or just `node`."""
        if node is not None:
            return {node} if node in self._parents else set()

        def matches(each: Node) -> bool:
            held = [thing for thing in (each.mesh, each.light, each.camera) if thing is not None]
            names = [thing.name for thing in held]
            return obj in (None, *held) and obj_name in (None, *names)

        is_named = repeat(True) if name is None else map(eq, map(attrgetter("name"), self._parents), repeat(name))
        return set(filter(matches, compress(self._parents, is_named)))

    def get_pose(self, node: Node) -> Floats:
        """The node's world_from_local."""
        self._require(node, "node")
        pose, above = node.matrix, self._parents[node]
        while above is not None:
            pose, above = above.matrix @ pose, self._parents[above]
        return pose

    def set_pose(self, node: Node, pose: Any) -> None:
        """Place a node relative to its parent. It keeps the array itself, and so follows later edits of that."""
        self._require(node, "node")
        node._share_pose(pose)

    def world_poses(self) -> tuple[list[Node], Floats]:
        """Every node, in the order in which they were added, and `get_pose` of each."""
        parents = self._parents.copy()
        nodes = list(parents)
        poses = np.array(list(map(attrgetter("_pose"), nodes)), np.float64).reshape(-1, 4, 4)
        rows: dict[Node | None, int] = dict(zip(nodes, count()))
        above = np.fromiter(map(rows.get, parents.values(), repeat(-1)), np.intp)
        while len(pending := np.flatnonzero(above >= 0)):  # each round doubles the ancestors that a pose takes in
            poses[pending] = poses[above[pending]] @ poses[pending]
            above[pending] = above[above[pending]]
        return nodes, poses

    def _require(self, node: Node, name: str) -> None:
        if node not in self._parents:
            raise SceneError(f"{name} is not in this scene; add it first")

    def _outline(self) -> Iterable[Floats]:
        nodes, poses = self.world_poses()
        rows: dict[Mesh | None, list[int]] = {}
        for row, node in enumerate(nodes):
            rows.setdefault(node.mesh, []).append(row)
        return [box_corners(mesh.bounds, poses[its_rows]) for mesh, its_rows in rows.items() if mesh]
