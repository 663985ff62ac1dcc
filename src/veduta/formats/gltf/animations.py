"""Animations, as tracks on the nodes that they drive."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from veduta.formats.gltf.accessors import finite_values
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields, distinct_names
from veduta.formats.gltf.hierarchy import TRANSFORMS
from veduta.scene.animations import Animation, Track
from veduta.scene.graph import Node

_INTERPOLATIONS = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
_PATHS = TRANSFORMS | {"weights": ("weights", "SCALAR")}


def add_animations(document: Fields, buffers: Buffers, nodes: Mapping[Fields, Sequence[Node]]) -> None:
    """Give their tracks to the `nodes` that were made from each entry."""
    reader, entries = _Reader(buffers), document.children("animations")
    tracks: dict[Node, list[Track]] = {}
    for number, (entry, name) in enumerate(zip(entries, distinct_names(entries, "animation"), strict=True)):
        channels = list(_channels(entry))
        duration = max((float(reader.times(sampler)[-1]) for sampler, _ in channels), default=0.0)
        animation = Animation(name, max(duration, 0.0), number)
        for sampler, target in channels:
            field, kind = _PATHS[target.text("path")]
            for node in nodes.get(target.follow("node", "nodes"), ()):
                if width := len(getattr(node, field)):  # exporters also animate weights that are not there
                    tracks.setdefault(node, []).append(reader.track(animation, sampler, field, kind, width))
    for node, own in tracks.items():
        node._tracks = tuple(own)


def _channels(entry: Fields) -> Iterator[tuple[Fields, Fields]]:
    """The sampler and target of each channel, apart from those that belong to extensions."""
    for channel in entry.children("channels"):
        target = channel.child("target")
        if "node" in target and target.text("path") in _PATHS:
            yield channel.follow("sampler", "samplers", entry), target


class _Reader:
    """Reads samplers. Most share their times, which are read once."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers = buffers
        self._times: dict[Fields, NDArray[np.float64]] = {}

    def times(self, sampler: Fields) -> NDArray[np.float64]:
        accessor = sampler.follow("input", "accessors")
        if accessor not in self._times:
            times = finite_values(self._buffers, accessor, "SCALAR").ravel()
            if not len(times) or (times[1:] < times[:-1]).any():
                raise sampler.error("the times of its keys must rise, and there must be at least one")
            self._times[accessor] = times
        return self._times[accessor]

    def track(self, animation: Animation, sampler: Fields, field: str, kind: str, width: int) -> Track:
        times, interpolation = self.times(sampler), sampler.choice("interpolation", _INTERPOLATIONS, "LINEAR")
        values = finite_values(self._buffers, sampler.follow("output", "accessors"), kind)
        rows = 3 if interpolation == "cubic" else 1  # the tangent into a key, its value, and the tangent out
        if values.size != (needed := len(times) * rows * width):
            raise sampler.error(f"{len(times):,} keys of {field} need {needed:,} numbers, not {values.size:,}")
        keys = values.reshape(len(times), rows, width)
        values, tangents = keys[:, rows // 2], keys[:, ::2] if rows == 3 else None
        if field == "rotation":
            lengths = np.linalg.norm(values, axis=1, keepdims=True)
            if not lengths.all():
                raise sampler.error("one of its rotations is all zero, so it is not a quaternion")
            values = values / lengths
        return Track(animation, field, interpolation, times, values, tangents)
