"""The part of `Node` that a model file sets up: animations, morph weights, a skin and material variants."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_choice, read_only
from veduta.errors import SceneError
from veduta.scene.animations import Animation, Track, animate, animations_in
from veduta.scene.deformations import Deformation, as_weights
from veduta.scene.materials import Material
from veduta.scene.placement import Placement
from veduta.scene.skins import Skin

if TYPE_CHECKING:
    from veduta.scene.graph import Node


class Posable(Placement):
    """Copies of a node share these values, so each is replaced and never changed in place."""

    _tracks: tuple[Track, ...] = ()
    _rest: Mapping[str, Any] = {}  # what the fields that are being animated held before
    _weights: tuple[float, ...] = ()
    _skin: Skin | None = None
    _deformation: Deformation | None = None
    _variants: Mapping[str, Material | None] = {}  # None where a variant keeps the geometry's own material
    _variant: str | None = None

    @property
    def animations(self) -> tuple[Animation, ...]:
        """The clips that move anything at or below this node. Each has a `name`, and a `duration` in seconds."""
        return animations_in(cast("Node", self))

    def animate(self, seconds: float, name: str | Animation | None = None) -> None:
        """Pose everything at or below this node as it is `seconds` into an animation. The last pose then holds.

        Without a `name`, every clip plays that does not drive the same thing as an earlier one.
        """
        animate(cast("Node", self), seconds, name)

    @property
    def weights(self) -> NDArray[np.float64]:
        """The weight of each morph target of this node's mesh; empty if it has none."""
        return read_only(np.array(self._weights, np.float64))

    @weights.setter
    def weights(self, value: ArrayLike) -> None:
        self._update(_weights=as_weights(value, cast("Node", self)))

    @property
    def variants(self) -> tuple[str, ...]:
        """The names of the other sets of materials that there are at or below this node."""
        return tuple(dict.fromkeys(name for node in self._varied() for name in node._variants))

    @property
    def variant(self) -> str | None:
        """The one of `variants` that is shown, or None for the model's own materials."""
        return next((node._variant for node in self._varied() if node._variant is not None), None)

    @variant.setter
    def variant(self, name: str | None) -> None:
        if name is not None:
            if not self.variants:
                raise SceneError(f"there is no variant {name!r}: the model has none")
            as_choice(name, "variant", self.variants)
        for node in self._varied():
            node._variant = name
            node.material = None if name is None else node._variants.get(name)

    def _varied(self) -> list[Node]:
        return [node for node in cast("Node", self).walk() if node._variants]
