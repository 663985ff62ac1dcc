"""Veduta scenes that follow a plan from frame to frame, and are edited only where it has changed."""

from collections.abc import Callable
from itertools import compress, count
from operator import ne
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

import veduta as vd
from veduta.color import Color
from veduta.pyrender.fields import Floats
from veduta.pyrender.finishes import Finish, Material, Triple, color_material, look_from
from veduta.pyrender.planning import Part, Plan

Aspect = Callable[[Finish], Material]

_IDENTITY = np.eye(4)[None]


class Followers:
    """The children of one group: a node for each item of a list. With `numbered`, their ids count from 1."""

    def __init__(self, group: vd.Node, *, numbered: bool = False) -> None:
        self._group, self._is_numbered = group, numbered
        self.nodes: list[vd.Node] = []
        self._items: list[Any] = []
        self._poses: Floats = _IDENTITY[:0]

    def follow(self, items: list[Any], poses: Floats, dress: Callable[[vd.Node, Any], object]) -> None:
        """Move the nodes whose pose is new, and call `dress` for those whose item is."""
        if len(items) != len(self.nodes):
            self._resize(len(items))
        for row in list(compress(count(), map(ne, items, self._items))):
            self._items[row] = None  # it is half dressed if that fails
            dress(self.nodes[row], items[row])
            self._items[row] = items[row]
        for row in np.flatnonzero((poses != self._poses).any(axis=(1, 2))).tolist():
            self.nodes[row].matrix = self._poses[row] = poses[row]

    def _resize(self, length: int) -> None:
        kept = min(length, len(self.nodes))
        for node in self.nodes[kept:]:
            node.remove()
        self.nodes[kept:] = [self._group.add(id=row + 1 if self._is_numbered else None) for row in range(kept, length)]
        self._items[kept:] = [None] * (length - kept)
        self._poses = np.concatenate([self._poses[:kept], _IDENTITY.repeat(length - kept, axis=0)])


class Materials:
    """Gives equal finishes one material, for as long as that is in use."""

    def __init__(self) -> None:
        self._made: WeakValueDictionary[tuple[Aspect, Finish], Material] = WeakValueDictionary()
        self._eye: Triple | None = None

    def get(self, aspect: Aspect, finish: Finish) -> Material:
        key = aspect, finish if aspect is color_material else finish.without_color()
        if (material := self._made.get(key)) is None:
            material = self._made[key] = aspect(key[1])
            if self._eye:
                look_from(material, self._eye)
        return material

    def look_from(self, eye: Triple | None) -> None:
        """`eye` is the place of a camera without perspective, or None for any other."""
        if eye != self._eye:
            self._eye = eye
            for material in self._made.values():
                look_from(material, eye)


class Stage:
    """A Veduta scene that shows one aspect of a plan. The parts have ids that count from 1."""

    def __init__(self, materials: Materials, aspect: Aspect, up: str = "+y") -> None:
        self.scene = vd.Scene(ambient=0.0, up=up, linear_light=False)
        self._materials, self._aspect = materials, aspect
        self._parts = Followers(self.scene.add(name="meshes"), numbered=True)
        self._lamps = Followers(self.scene.add(name="lights"))
        self._instances: dict[vd.Node, Followers] = {}

    def show(self, plan: Plan) -> None:
        for node in self._parts.nodes[len(plan.parts) :]:
            self._instances.pop(node, None)
        self._parts.follow(plan.parts, plan.poses, self._dress)

    def light_up(self, plan: Plan, ambient: Floats) -> None:
        self._lamps.follow(plan.lamps, plan.lamp_poses, lambda node, lamp: hold(node, lamp.light()))
        if self.scene.ambient != (color := Color(*ambient.tolist())):
            self.scene.ambient = color

    def set_background(self, color: Color) -> None:
        if self.scene.background != color:
            self.scene.background = color

    def _dress(self, node: vd.Node, part: Part) -> None:
        node.name, node.material = part.name, self._materials.get(self._aspect, part.finish)
        node.thing = part.geometry if part.instances is None else None
        if part.instances is not None or node in self._instances:
            poses = np.frombuffer(part.instances or b"", np.float32).reshape(-1, 4, 4)
            instances = self._instances.setdefault(node, Followers(node))
            instances.follow([part.geometry] * len(poses), poses, hold)


def hold(node: vd.Node, thing: Any) -> None:
    node.thing = thing
