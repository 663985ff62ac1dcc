"""Wireframe and culling as ways of looking: each draws a stand-in scene, and leaves the user's materials alone."""

from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import veduta as vd
from veduta.color import as_color
from veduta.packing.caching import Derived
from veduta.scene.flattening import FlatScene
from veduta.scene.layout import Layout

_DARK_INK, _LIGHT_INK = "#2b303a", "#d5d9e0"


class _StandIn(vd.Scene):
    """A scene that is flat already. It has no nodes of its own, so making one costs the same for any scene."""

    def __init__(self, flat: FlatScene, **settings: Any) -> None:
        super().__init__(**settings)
        self._flat = flat

    def flatten(self) -> FlatScene:
        return self._flat


class Restyler:
    """Makes scenes that share this one's geometry and textures, but have materials of their own.

    With `numbered`, an instance's id is its place in the layout, from 1. The scene's own ids can be shared by many.
    """

    def __init__(self, scene: vd.Scene, *, numbered: bool = False) -> None:
        self._scene, self._is_numbered = scene, numbered
        self._materials, self._layouts, self._scenes = Derived[Any](), Derived[Layout](), Derived[vd.Scene]()

    def styled(self, *, cull: bool, ink: str | None = None) -> vd.Scene:
        """The scene with its back faces culled, or as a wireframe in `ink`, or both."""
        if not (cull or ink or self._is_numbered):
            return self._scene
        flat = self._scene.flatten()
        return self._scenes.get(flat, (cull, ink), lambda: self._stand_in(flat, cull, ink))

    def _stand_in(self, flat: FlatScene, cull: bool, ink: str | None) -> vd.Scene:
        version = flat.contents_revision, cull, ink
        layout = self._layouts.get(flat.layout, version, lambda: self._layout(flat.layout, cull, ink))
        kept = ("background", "up", "linear_light", *(() if ink else ("ambient", "environment")))
        return _StandIn(replace(flat, layout=layout), **{name: getattr(self._scene, name) for name in kept})

    def _layout(self, layout: Layout, cull: bool, ink: str | None) -> Layout:
        if self._is_numbered:
            layout = replace(layout, object_ids=np.arange(1, len(layout.nodes) + 1, dtype=np.int32))
        if not (cull or ink):
            return layout
        materials = tuple(
            self._materials.get(each, (each.revision, cull, ink), partial(_restyled, each, cull, ink))
            for each in layout.materials
        )
        return replace(layout, materials=materials)


def ink_for(background: Any) -> str:
    """A colour that stands out from this one."""
    red, green, blue, _ = as_color(background, "background")
    return _DARK_INK if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else _LIGHT_INK


def _restyled(material: Any, cull: bool, ink: str | None) -> Any:
    restyled = vd.Unlit(ink, wireframe=True, front=material.front) if ink else copy(material)
    restyled.cull = "back" if cull else material.cull
    return restyled
