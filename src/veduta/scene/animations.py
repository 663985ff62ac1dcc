"""Keyframes. Each node keeps the tracks that drive it, so a copy of any part of a scene can be animated by itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta import tuples
from veduta.arguments import as_number, refusal
from veduta.errors import SceneError

if TYPE_CHECKING:
    from veduta.scene.graph import Node

_Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Animation:
    """A clip, which runs from 0 to `duration` seconds. `number` is its place in its file."""

    name: str
    duration: float
    number: int

    def __repr__(self) -> str:
        return f"<Animation {self.name!r}: {self.duration:.3g} s>"


class Track(NamedTuple):
    """What one animation does to one field of a node."""

    animation: Animation
    field: str  # "position", "rotation", "scale" or "weights"
    interpolation: str  # "step", "linear" or "cubic"
    times: _Values  # (k,), rising
    values: _Values  # (k, width); rotations have length 1
    tangents: _Values | None = None  # (k, 2, width), if cubic: the slope into and out of each key

    def at(self, seconds: float) -> _Values:
        """The value at a time. Before the first key and after the last, it is theirs."""
        key = int(self.times.searchsorted(seconds, "right")) - 1
        start: _Values = self.values[max(key, 0)]
        if self.interpolation == "step" or not 0 <= key < len(self.times) - 1:
            return start
        end: _Values = self.values[key + 1]
        begins, ends = self.times[key : key + 2].tolist()
        share = (seconds - begins) / (ends - begins)
        if self.tangents is not None:
            leaving, arriving = self.tangents[key, 1], self.tangents[key + 1, 0]
            value = _hermite(start, end, leaving * (ends - begins), arriving * (ends - begins), share)
            return value if self.field != "rotation" or value.any() else start  # from q to -q, it passes through 0
        if self.field == "rotation":
            return np.array(tuples.slerp(start.tolist(), end.tolist(), share))
        return start + (end - start) * float(share)


def _hermite(start: _Values, end: _Values, leaving: _Values, arriving: _Values, t: float) -> _Values:
    return start + (end - start) * (t * t * (3 - 2 * t)) + (leaving * (1 - t) - arriving * t) * (t * (1 - t))


def animations_in(root: Node) -> tuple[Animation, ...]:
    """The clips that drive anything at or below `root`."""
    return tuple(_targets(root))


def playing(root: Node, name: str | Animation | None = None) -> tuple[Animation, ...]:
    """The clips that `animate` plays for `name`."""
    return _chosen(_targets(root), name)


def animate(root: Node, seconds: float, name: str | Animation | None) -> None:
    """Pose the nodes at and below `root`. What only an earlier call drove goes back to how it was before that."""
    seconds = as_number(seconds, "seconds")
    targets = _targets(root)
    chosen = set(_chosen(targets, name))
    for node in {node for driven in targets.values() for node, _ in driven}:
        pose = {track.field: track.at(seconds) for track in node._tracks if track.animation in chosen}
        rest = node._rest
        node._rest = {field: rest[field] if field in rest else getattr(node, field) for field in pose}
        for field, value in {**rest, **pose}.items():
            setattr(node, field, value)


def _targets(root: Node) -> dict[Animation, set[tuple[Node, str]]]:
    """The nodes and fields that each clip drives."""
    targets: dict[Animation, set[tuple[Node, str]]] = {}
    for node in root.walk():
        for track in node._tracks:
            targets.setdefault(track.animation, set()).add((node, track.field))
    return dict(sorted(targets.items(), key=lambda item: item[0].number))


def _chosen(targets: dict[Animation, set[tuple[Node, str]]], name: Any) -> tuple[Animation, ...]:
    """The clips of this name, or without one, each that drives nothing that an earlier chosen one does."""
    if name is None:
        chosen: list[Animation] = []
        taken: set[tuple[Node, str]] = set()
        for animation, driven in targets.items():
            if taken.isdisjoint(driven):
                chosen.append(animation)
                taken |= driven
        return tuple(chosen)
    if not targets:
        raise SceneError(f"there is no animation {name!r}: the model has none")
    if named := tuple(animation for animation in targets if name in (animation, animation.name)):
        return named
    names = dict.fromkeys(repr(animation.name) for animation in targets)
    raise refusal("the animation's name", f"one of {', '.join(names)}", name)
