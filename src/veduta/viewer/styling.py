"""Wireframe and culling as ways of looking, which leave the user's materials alone."""

from copy import copy
from typing import Any

import veduta as vd


class Restyler:
    """Makes copies of a scene that share its geometry and textures, but have altered copies of its materials."""

    def __init__(self, scene: vd.Scene) -> None:
        self._scene = scene
        self._last: tuple[object, vd.Scene] | None = None

    def styled(self, **fields: Any) -> vd.Scene:
        """The scene with these fields set on every material. Its objects keep their ids."""
        scene = self._scene
        if not fields:
            return scene
        flat = scene.flatten()
        if self._last is None or self._last[0] != (flat, fields):
            layout = flat.layout
            materials = [_altered(material, fields) for material in layout.materials]
            index_of = dict(zip(layout.nodes, layout.material_index.tolist(), strict=True))
            twin = vd.Scene(
                background=scene.background, ambient=scene.ambient, up=scene.up, linear_light=scene.linear_light
            )
            for node, double in zip(scene.walk(), twin.add(scene).walk(), strict=True):
                if node in index_of:
                    double.material = materials[index_of[node]]
            self._last = (flat, fields), twin
        return self._last[1]


def _altered(material: Any, fields: dict[str, Any]) -> Any:
    altered = copy(material)
    for name, value in fields.items():
        setattr(altered, name, value)
    return altered
