"""Wireframe and culling as ways of looking, which leave the user's materials alone."""

from copy import copy
from functools import partial
from typing import Any

import veduta as vd
from veduta.color import as_color
from veduta.packing.caching import Derived

_DARK_INK, _LIGHT_INK = "#2b303a", "#d5d9e0"


class Restyler:
    """Makes copies of a scene that share its geometry and textures, but have materials of their own."""

    def __init__(self, scene: vd.Scene) -> None:
        self._scene = scene
        self._materials = Derived[Any]()
        self._last: tuple[object, vd.Scene] | None = None

    def styled(self, *, cull: bool, ink: str | None = None) -> vd.Scene:
        """The scene with its back faces culled, or as a wireframe in `ink`, or both. Its objects keep their ids."""
        scene, style = self._scene, (cull, ink)
        if not any(style):
            return scene
        flat = scene.flatten()
        if self._last is None or self._last[0] != (flat, style):
            layout, twin = flat.layout, copy(scene)
            materials = [
                self._materials.get(each, (each.revision, style), partial(_restyled, each, *style))
                for each in layout.materials
            ]
            rows = {node: row for row, node in enumerate(layout.nodes)}
            for node, double in zip(scene.walk(), twin.walk(), strict=True):
                if (row := rows.get(node)) is not None:
                    double.material = materials[layout.material_index[row]]
                    if ink:  # it has no vertex shader, so it takes the shape that the real material gave
                        double.thing = layout.geometries[layout.geometry_index[row]]
            self._last = (flat, style), twin
        return self._last[1]


def ink_for(background: Any) -> str:
    """A colour that stands out from this one."""
    red, green, blue, _ = as_color(background, "background")
    return _DARK_INK if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else _LIGHT_INK


def _restyled(material: Any, cull: bool, ink: str | None) -> Any:
    restyled = vd.Unlit(ink, wireframe=True, cull=material.cull, front=material.front) if ink else copy(material)
    if cull:
        restyled.cull = "back"
    return restyled
