"""Wireframe and culling as ways of looking, which leave the user's materials alone."""

from copy import copy
from functools import partial
from typing import Any

import veduta as vd
from veduta.packing.caching import Derived


class Restyler:
    """Makes copies of a scene that share its geometry and textures, but have altered copies of its materials."""

    def __init__(self, scene: vd.Scene) -> None:
        self._scene = scene
        self._materials = Derived[Any]()
        self._last: tuple[object, vd.Scene] | None = None

    def styled(self, **fields: Any) -> vd.Scene:
        """The scene with these fields set on every material. Its objects keep their ids."""
        scene = self._scene
        if not fields:
            return scene
        flat = scene.flatten()
        if self._last is None or self._last[0] != (flat, fields):
            layout, twin = flat.layout, copy(scene)
            materials = [
                self._materials.get(each, (each.revision, *fields.items()), partial(_altered, each, fields))
                for each in layout.materials
            ]
            index_of = dict(zip(layout.nodes, layout.material_index.tolist(), strict=True))
            for node, double in zip(scene.walk(), twin.walk(), strict=True):
                if node in index_of:
                    double.material = materials[index_of[node]]
            self._last = (flat, fields), twin
        return self._last[1]


def _altered(material: Any, fields: dict[str, Any]) -> Any:
    altered = copy(material)
    for name, value in fields.items():
        setattr(altered, name, value)
    return altered
