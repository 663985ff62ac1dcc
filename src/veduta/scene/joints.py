"""A robot's joints. Each is kept on the node that it moves and names no other node, so copies work on their own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import degrees as to_degrees
from math import inf, pi
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from veduta import transform
from veduta.arguments import as_array, as_number, refusal
from veduta.errors import SceneError, warn
from veduta.tuples import Entries, Vector

if TYPE_CHECKING:
    from veduta.scene.graph import Node

_SLACK = 2e-3  # files round their limits: 180 degrees must pass for 3.14


class Mimic(NamedTuple):
    """Makes a joint's value `multiplier` x its leader's + `offset`."""

    leader: str
    multiplier: float
    offset: float


class Joint(NamedTuple):
    """A joint as it is now. `value` and `limits` are radians, or for a prismatic joint, lengths."""

    name: str
    kind: str  # "revolute", "continuous" or "prismatic"
    axis: Vector  # of length 1, in the moved node's space
    origin: Entries  # parent_from_local at a value of 0
    limits: tuple[float, float] = (-inf, inf)
    value: float = 0.0
    mimic: Mimic | None = None

    def __repr__(self) -> str:
        return f"<Joint {self.name!r}: {self.kind} at {self.value:g}, from {self.limits[0]:g} to {self.limits[1]:g}>"


def articulate(robot: Node, joints: Mapping[Node, Joint]) -> None:
    """Give nodes below `robot` their joints, each as near to 0 as it can be. A mimic's leader must be no mimic."""
    robot._is_robot = True
    for node, joint in joints.items():
        _move(node, joint, _clamped(joint, 0))
    _follow_leaders(robot)


def settable_joints(root: Node) -> dict[str, Joint]:
    """The joints below `root` that follow no other, depth first. A repeated name becomes "elbow#2", and so on."""
    return {name: joint for name, (_, joint) in _settable(root).items()}


def set_joints(root: Node, degrees: Any, radians: Any) -> None:
    """Move joints below `root`. Nothing moves unless every name and value is valid."""
    if (degrees is None) == (radians is None):
        raise SceneError("give the joints' values as either degrees= or radians=")
    argument, given, unit = ("radians", radians, 1.0) if degrees is None else ("degrees", degrees, pi / 180)
    settable = _settable(root)
    if not settable:
        raise SceneError(f"{root!r} has no joints to set; they come from URDF files")
    values = _by_name(given, argument, list(settable))

    beyond = []
    for name, value in values.items():
        node, joint = settable[name]
        factor = 1.0 if joint.kind == "prismatic" else unit
        reached = _clamped(joint, value * factor)
        if abs(reached - value * factor) > _SLACK * abs(reached) + 1e-6:
            beyond.append(f"{name!r} ({joint.limits[0] / factor:.4g} to {joint.limits[1] / factor:.4g})")
        _move(node, joint, reached)
    for robot in {_robot_of(settable[name][0]) for name in values}:
        _follow_leaders(robot)
    if beyond:
        warn(f"{argument}: these joints stop at their limits: {', '.join(beyond)}")


def _by_name(given: Any, argument: str, names: list[str]) -> dict[str, float]:
    if not isinstance(given, Mapping):
        values = as_array(given, argument)
        if values.shape != (len(names),):
            raise refusal(argument, f"a mapping by name, or a value for each of the {len(names)} joints", given)
        given = dict(zip(names, values.tolist(), strict=True))
    if unknown := given.keys() - set(names):
        raise refusal(f"each name in {argument}", f"that of a joint ({', '.join(map(repr, names))})", unknown.pop())
    return {name: as_number(value, f"{argument}[{name!r}]") for name, value in given.items()}


def _jointed(root: Node) -> Iterator[tuple[Node, Joint]]:
    return ((node, node._joint) for node in root.walk() if node._joint is not None)


def _settable(root: Node) -> dict[str, tuple[Node, Joint]]:
    found: dict[str, tuple[Node, Joint]] = {}
    repeats: dict[str, int] = {}
    for node, joint in _jointed(root):
        if joint.mimic is None:
            repeats[joint.name] = count = repeats.get(joint.name, 0) + 1
            found[joint.name if count == 1 else f"{joint.name}#{count}"] = node, joint
    return found


def _robot_of(node: Node) -> Node:
    while not node._is_robot and node.parent is not None:
        node = node.parent
    return node


def _follow_leaders(robot: Node) -> None:
    own, pending = [], list(robot.children)
    while pending:
        node = pending.pop()
        if node._joint is not None:
            own.append((node, node._joint))
        if not node._is_robot:  # one that is mounted on this, such as a gripper, has names of its own
            pending += node.children
    values = {joint.name: joint.value for _, joint in own}
    for node, joint in own:
        if joint.mimic and joint.mimic.leader in values:
            _move(node, joint, joint.mimic.multiplier * values[joint.mimic.leader] + joint.mimic.offset)


def _clamped(joint: Joint, value: float) -> float:
    return float(min(max(value, joint.limits[0]), joint.limits[1]))


def _move(node: Node, joint: Joint, value: float) -> None:
    if joint.kind == "prismatic":
        motion = transform.translate(np.multiply(joint.axis, value))
    else:
        motion = transform.rotate(transform.axis_angle(joint.axis, to_degrees(value)))
    node.matrix = np.reshape(joint.origin, (4, 4)) @ motion
    node._joint = joint._replace(value=value)
