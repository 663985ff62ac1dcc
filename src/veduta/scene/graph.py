"""The scene graph: a tree of nodes, each of which places one thing. Nothing here recurses, so any depth works."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_flag, as_integer, as_non_negative, as_text, is_scalar, refusal
from veduta.color import Color, as_color
from veduta.errors import SceneError
from veduta.scene import copying, trimeshes
from veduta.scene.cameras import Camera
from veduta.scene.environments import as_environment
from veduta.scene.flattening import FlatScene, Flattener
from veduta.scene.geometry import Geometry
from veduta.scene.joints import Joint, set_joints, settable_joints
from veduta.scene.lights import Light
from veduta.scene.materials import Material, as_material
from veduta.scene.posable import Posable
from veduta.scene.poses import UP_AXES
from veduta.scene.tracking import Field, one_of, optional, unknown_field


def _as_thing(value: Any, name: str) -> Geometry | Light | Camera | None:
    if value is None or isinstance(value, (Geometry, Light, Camera)):
        return value
    if trimeshes.is_geometry(value):
        return trimeshes.to_geometry(value)
    raise refusal(name, "geometry, a light, a camera, a scene or a trimesh object (load() reads a file)", value)


def _as_ambient(value: Any, name: str) -> float | Color:
    return as_non_negative(value, name) if is_scalar(value) else as_color(value, name)


class Node(Posable):
    """One thing, or a group, placed relative to its parent. `add` makes them.

    A node's `material` replaces that of its geometry; a group's reaches everything below it. `id` is the object id
    of everything at or below the node, and `visible = False` hides all of that.
    """

    thing = Field(_as_thing)
    material = Field(as_material)
    name = Field(optional(as_text))
    id = Field(optional(lambda value, name: as_integer(value, name, 1, 2**31 - 1)))
    visible = Field(as_flag)

    _children: dict[int, Node]  # in order, by their `_key`
    _key = 0  # a copy keeps it, so it finds the same child in a pickled tree
    _joint: Joint | None = None
    _is_robot = False

    def __init__(self, thing: Any = None, **fields: Any) -> None:
        thing = _as_thing(thing, "thing")
        self.__dict__.update(thing=thing, material=None, name=None, id=None, visible=True, _children={})
        if fields:
            self._assign(fields)

    def add(
        self,
        thing: Any = None,
        *,
        material: Material | None = None,
        position: ArrayLike | None = None,
        rotation: Any = None,
        scale: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        name: str | None = None,
        id: int | None = None,
    ) -> Node:
        """Add geometry, a light, a camera, a scene, a node or a trimesh object, or else a group; return its node.

        Geometry, materials and lights are shared, so adding one twice instances it. The nodes of a scene are copied,
        and so is a node that already has a parent.
        """
        fields: dict[str, Any] = {"material": material, "name": name, "id": id}
        fields |= {"position": position, "rotation": rotation, "scale": scale, "matrix": matrix}
        if isinstance(thing, Node):
            self._refuse_cycle(thing, "thing")
            Node(**fields)  # a bad field must be refused before any other is changed
            is_free = thing._above is None and not isinstance(thing, Scene)
            node = thing if is_free else copying.plain_copy(thing, Node, material)
        elif trimeshes.is_scene(thing):
            node = Node()
            for part_name, geometry, world_from_part in trimeshes.parts(thing):
                node.add(geometry, matrix=world_from_part, name=part_name)
        else:
            node = Node(thing)
        node._assign(fields)
        node._attach(self)
        return node

    @property
    def parent(self) -> Node | None:
        """The node above. Assigning one moves this node there, with its local transform unchanged.

        A node does not keep its parent alive. If nothing else does, this becomes None, and the node stays in its place.
        """
        return self._parent

    @parent.setter
    def parent(self, parent: Node) -> None:
        if isinstance(self, Scene):
            raise SceneError("a Scene has no parent; use add() to put a copy of it in another")
        if not isinstance(parent, Node):
            raise refusal("parent", "a Node (remove() takes a node out)", parent)
        parent._refuse_cycle(self, "parent")
        self.remove()
        self._attach(parent)

    @property
    def children(self) -> tuple[Node, ...]:
        """The nodes directly below, in the order they were added."""
        return tuple(self._children.values())

    def remove(self) -> None:
        """Take this node, and all below it, out of its scene. It can be added again."""
        if (parent := self._parent) is not None:
            del parent._children[self._key]
            parent._restructured()
        self._link_to(None)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, depth first."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node._children.values()))

    def find(self, name: str) -> Node:
        """The first node of this name, depth first."""
        as_text(name, "name")
        for node in self.walk():
            if node.name == name:
                return node
        names = list(dict.fromkeys(node.name for node in self.walk() if node.name))
        raise refusal("name", f"that of a node ({', '.join(map(repr, names[:20])) or 'none has one'})", name)

    @property
    def joints(self) -> dict[str, Joint]:
        """The joints that can be set in the robots at or below this node, by name, depth first."""
        return settable_joints(self)

    def set_joints(self, *, degrees: Any = None, radians: Any = None) -> None:
        """Pose robots, from a mapping by name or a value for each of `joints`. Prismatic joints take lengths."""
        set_joints(self, degrees, radians)

    def _assign(self, fields: dict[str, Any]) -> None:
        given = {name: value for name, value in fields.items() if value is not None}
        if "matrix" in given and not given.keys().isdisjoint(("position", "rotation", "scale")):
            raise SceneError("give either matrix, or position, rotation and scale")
        for name, value in given.items():
            setattr(self, name, value)

    def _attach(self, parent: Node, key: int | None = None) -> None:
        self._link_to(parent)
        self.__dict__["_key"] = next(reversed(parent._children), -1) + 1 if key is None else key
        parent._children[self._key] = self
        parent._restructured()

    def _refuse_cycle(self, newcomer: Node, name: str) -> None:
        ancestor: Node | None = self
        while ancestor is not None:
            if ancestor is newcomer:
                raise SceneError(f"{name} would make a cycle: {newcomer!r} cannot be put inside itself")
            # A node without children is nobody's ancestor, which keeps building a long chain linear in time.
            ancestor = ancestor._parent if newcomer._children else None

    def _store(self, name: str, value: Any) -> None:
        old, self.__dict__[name] = self.__dict__[name], value
        if name != "name" and old is not value:
            self._restructured()
        elif name == "name" and self._listener is not None:
            self._listener[0].announce()

    def _restructured(self) -> None:
        if self._listener is not None:
            self._listener[0].structure = True
            self._listener[0].announce()

    def __copy__(self) -> Node:
        return copying.rebuild(type(self), Node, copying.records_of(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return copying.recipe_for(self, Node)

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" and not hasattr(type(self), name):
            raise unknown_field(self, name)
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        holds = f"{len(self._children):,} children" if self.thing is None else type(self.thing).__name__
        return f"<{type(self).__name__}{f' {self.name!r}' if self.name else ''}: {holds}>"


class Scene(Node):
    """The root node, and what applies to the whole picture.

    `background` is a colour, or None for transparent. `ambient` is a linear factor or a colour. `environment` is an
    `Environment`, or an image for one. `up` is the axis that cameras keep upright. With `linear_light=False`, light
    adds up on stored sRGB values, as in classic OpenGL.
    """

    background = Field(optional(as_color))
    ambient = Field(optional(_as_ambient))
    environment = Field(optional(as_environment))
    up = Field(one_of(*UP_AXES))
    linear_light = Field(as_flag)

    def __init__(
        self,
        *,
        background: Any = None,
        ambient: Any = None,
        environment: Any = None,
        up: str = "+y",
        linear_light: bool = True,
    ):
        super().__init__()
        self._flattener = Flattener()
        self.background = background
        self.ambient = ambient
        self.environment = environment
        self.up = up
        self.linear_light = linear_light

    def flatten(self) -> FlatScene:
        """The scene as arrays. It is the same object for as long as nothing in the scene changes."""
        return self._flattener.flatten(self)

    def on_edit(self, listener: Callable[[], object]) -> Callable[[], None]:
        """Call `listener`, in the editing thread, when the scene is edited. Returns a function that ends this.

        Something newly added or shown reports its own edits only once the scene has been rendered or flattened.
        """
        self.flatten()
        listeners = self._flattener.listeners
        listeners.append(listener)
        return lambda: listeners.remove(listener)

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The low and high corner of the visible vertices in world space, or None if there are none."""
        return self.flatten().extent.bounds

    @property
    def cameras(self) -> list[Camera]:
        """The cameras that were added, depth first, each moved to where its node is now."""
        return [
            node.thing.placed(node.world_from_local, self) for node in self.walk() if isinstance(node.thing, Camera)
        ]

    def normalized(self) -> Scene:
        """A new scene that shares this one's things, centred on the origin and with a longest side of 1."""
        scene = Scene(**{name: getattr(self, name) for name in copying.SCENE_FIELDS})
        low, high = np.zeros((2, 3)) if self.bounds is None else self.bounds
        factor = 1 / ((high - low).max() or 1.0)
        scene.add(position=-factor * (low + high) / 2, scale=factor).add(self)
        return scene

    def _store(self, name: str, value: Any) -> None:
        if name not in copying.SCENE_FIELDS:
            return super()._store(name, value)
        self.__dict__[name] = value
        if self._listener is not None:
            changes, _ = self._listener
            setattr(changes, "contents" if name == "linear_light" else "lighting", True)
            changes.announce()


def as_scene(thing: Any) -> Scene:
    """A scene as it is, or a new one round anything that `add` takes."""
    if isinstance(thing, Scene):
        return thing
    if not (isinstance(thing, (Geometry, Node)) or trimeshes.is_geometry(thing) or trimeshes.is_scene(thing)):
        raise refusal("scene", "a Scene, geometry or a trimesh object (load() reads a file)", thing)
    scene = Scene()
    if not isinstance(thing, Node):
        scene.add(thing)
        return scene
    # A node keeps what it has from above: its place, its group's material, and its scene's up.
    scene.add(copying.plain_copy(thing, Node), matrix=thing.world_from_local)
    ancestor = thing.parent
    while ancestor is not None:
        if scene.material is None and not isinstance(ancestor.thing, Geometry):
            scene.material = ancestor.material
        if isinstance(ancestor, Scene):
            scene.up = ancestor.up
        ancestor = ancestor.parent
    return scene
