"""Wireframe and culling as ways of looking: each draws a stand-in scene, and leaves the user's materials alone."""

from copy import copy
from functools import partial
from typing import Any

import veduta as vd
from veduta.color import as_color
from veduta.packing.caching import Derived

_DARK_INK, _LIGHT_INK = "#2b303a", "#d5d9e0"


class Restyler:
    """Makes scenes that share this one's geometry and textures, but have materials of their own."""

    def __init__(self, scene: vd.Scene) -> None:
        self._scene = scene
        self._culled_materials = Derived[Any]()
        self._last: tuple[object, vd.Scene] | None = None

    def styled(self, *, cull: bool, ink: str | None = None) -> vd.Scene:
        """The scene with its back faces culled, or as a wireframe in `ink`, or both."""
        if not (cull or ink):
            return self._scene
        version = self._scene.flatten(), cull, ink
        if self._last is None or self._last[0] != version:
            self._last = version, self._wireframe(ink, cull) if ink else self._culled()
        return self._last[1]

    def _wireframe(self, ink: str, cull: bool) -> vd.Scene:
        """It is built from the shapes as they are drawn, after any skin or vertex shader."""
        scene, flat = self._scene, self._scene.flatten()
        layout, twin = flat.layout, vd.Scene(background=scene.background, up=scene.up)
        inks = [
            vd.Unlit(ink, wireframe=True, cull="back" if cull else material.cull, front=material.front)
            for material in layout.materials
        ]
        for shape, paint, matrix in zip(
            layout.geometry_index, layout.material_index, flat.world_from_local, strict=True
        ):
            twin.add(layout.geometries[shape], material=inks[paint], matrix=matrix)
        return twin

    def _culled(self) -> vd.Scene:
        """It is a copy of the whole tree, so its objects keep their ids."""
        layout, twin = self._scene.flatten().layout, copy(self._scene)
        culled = [self._culled_materials.get(each, each.revision, partial(_culled, each)) for each in layout.materials]
        index_of = dict(zip(layout.nodes, layout.material_index.tolist(), strict=True))
        for node, double in zip(self._scene.walk(), twin.walk(), strict=True):
            if node in index_of:
                double.material = culled[index_of[node]]
        return twin


def ink_for(background: Any) -> str:
    """A colour that stands out from this one."""
    red, green, blue, _ = as_color(background, "background")
    return _DARK_INK if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else _LIGHT_INK


def _culled(material: Any) -> Any:
    culled = copy(material)
    culled.cull = "back"
    return culled
