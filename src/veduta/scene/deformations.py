"""Morph targets and skins, applied as a scene is flattened, so that bounds and every engine see the result."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_array, read_only, refusal
from veduta.errors import SceneError
from veduta.scene.geometry import Geometry
from veduta.scene.layout import Layout, Tree
from veduta.scene.skins import Influences

if TYPE_CHECKING:
    from veduta.scene.graph import Node

MorphTarget = Mapping[str, NDArray[np.float32]]
"""What a weight of 1 adds to some of "vertices", "normals" and "tangents": (n, 3) for each."""


@dataclass(frozen=True, eq=False)
class Deformation:
    """How one geometry of `vertex_count` vertices can be bent. The nearest node with weights or a skin bends it."""

    geometry: Geometry
    vertex_count: int
    targets: tuple[MorphTarget, ...]
    influences: Influences | None

    def arrays(self, weights: tuple[float, ...], joints: NDArray[np.float64] | None) -> dict[str, NDArray[Any]]:
        """The geometry's arrays, morphed and then skinned."""
        fields = vars(self.geometry)
        arrays = {name: fields[name] for name in ("vertices", "normals", "tangents") if fields.get(name) is not None}
        active = [(weight, target) for weight, target in zip(weights, self.targets, strict=False) if weight]
        for name, rest in arrays.items():
            if steps := [(weight, target[name]) for weight, target in active if name in target]:
                arrays[name] = rest.copy()
                arrays[name][:, :3] += sum(weight * step for weight, step in steps)
        if joints is not None and self.influences is not None and self.influences.joint_count <= len(joints):
            arrays = self.influences.applied(joints, arrays)
        return {name: read_only(array) for name, array in arrays.items()}


def as_weights(value: Any, node: Node) -> tuple[float, ...]:
    """Check new weights for a node's morph targets."""
    if not node._weights:
        raise SceneError(f"weights cannot be set, because {node!r} has no morph targets")
    weights = as_array(value, "weights")
    if weights.shape != (len(node._weights),) or not np.isfinite(weights).all():
        raise refusal("weights", f"{len(node._weights)} finite numbers, one for each morph target", value)
    return tuple(weights.astype(float).tolist())


class _Posed:
    """A bent copy of a geometry. It is updated in place for each pose, so that a ray tracer can refit its tree."""

    def __init__(self, source: Geometry) -> None:
        self.geometry = copy(source)
        self.version: object = None


# By the node that bends them. They outlast changes to a scene's structure.
_posed: WeakKeyDictionary[Node, dict[Deformation, _Posed]] = WeakKeyDictionary()


class Deformer:
    """Has a `layout` in which bent geometries stand in for their sources, and keeps those up to date."""

    def __init__(self, layout: Layout, tree: Tree) -> None:
        self._parts: dict[Node, dict[Deformation, _Posed]] = {}
        stand_ins = {
            instance: posed.geometry
            for instance, node in enumerate(layout.nodes)
            if node._deformation is not None and (posed := self._adopt(node, node._deformation))
        }
        self.layout = _with_geometries(layout, stand_ins) if stand_ins else layout
        rows = {node: row for row, node in enumerate(tree.nodes)} if stand_ins else {}
        self._rows = {owner: rows[owner] for owner in self._parts}
        self._skins = {owner: owner._skin.by_row(owner, rows) for owner in self._parts if owner._skin}

    def update(self, world_from_row: NDArray[np.float64]) -> bool:
        """Follow the tree's world matrices and weights as they are now, and say whether any geometry changed."""
        changed = False
        for owner, parts in self._parts.items():
            skin, weights = self._skins.get(owner), owner._weights
            joints = None if skin is None else skin.matrices(world_from_row, self._rows[owner])
            for deformation, posed in parts.items():
                source = deformation.geometry
                version = source.revision, weights, None if joints is None else joints.tobytes()
                if posed.version != version:
                    fits = len(source.vertices) == deformation.vertex_count
                    posed.geometry.become(source, **(deformation.arrays(weights, joints) if fits else {}))
                    posed.version, changed = version, True
        return changed

    def _adopt(self, node: Node, deformation: Deformation) -> _Posed | None:
        """The bent copy for this instance, or None if nothing bends it or its geometry was replaced."""
        owner: Node | None = node
        while owner is not None and not (owner._weights or owner._skin):
            owner = owner.parent
        if owner is None or node.thing is not deformation.geometry:
            return None
        known = _posed.setdefault(owner, {})
        if deformation not in known:
            known[deformation] = _Posed(deformation.geometry)
        return self._parts.setdefault(owner, {}).setdefault(deformation, known[deformation])


def _with_geometries(layout: Layout, stand_ins: dict[int, Geometry]) -> Layout:
    numbers: dict[Geometry, int] = {}
    index = [
        numbers.setdefault(stand_ins.get(instance, layout.geometries[old]), len(numbers))
        for instance, old in enumerate(layout.geometry_index.tolist())
    ]
    return replace(layout, geometries=tuple(numbers), geometry_index=read_only(np.array(index, np.int32)))
