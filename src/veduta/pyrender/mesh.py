"""A group of primitives, and how one is made from points or from trimesh's meshes."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from veduta.errors import SceneError
from veduta.pyrender.constants import GLTF
from veduta.pyrender.fields import Bounded, Floats
from veduta.pyrender.material import MetallicRoughnessMaterial
from veduta.pyrender.primitive import Primitive

_GLTF_FIELDS = (
    "baseColorFactor", "baseColorTexture", "metallicFactor", "roughnessFactor", "metallicRoughnessTexture",
    "normalTexture", "occlusionTexture", "emissiveFactor", "emissiveTexture", "alphaCutoff", "doubleSided",
)  # fmt: skip


@dataclass(eq=False, repr=False)
class Mesh(Bounded):
    """What a node shows. Several nodes may share one."""

    primitives: list[Primitive]
    name: str | None = None
    weights: Any = None
    is_visible: bool = True

    @property
    def is_transparent(self) -> bool:
        return any(primitive.is_transparent for primitive in self.primitives)

    @staticmethod
    def from_points(
        points: Any, colors: Any = None, normals: Any = None, is_visible: bool = True, poses: Any = None
    ) -> "Mesh":
        """A point cloud. The renderer's `point_size` says how large its points are."""
        return Mesh([Primitive(points, normals, color_0=colors, mode=GLTF.POINTS, poses=poses)], is_visible=is_visible)

    @staticmethod
    def from_trimesh(
        mesh: Any,
        material: MetallicRoughnessMaterial | None = None,
        is_visible: bool = True,
        poses: Any = None,
        wireframe: bool = False,
        smooth: bool = True,
    ) -> "Mesh":
        """A copy of a `Trimesh`, or of a list of them. A `material` is copied too, and replaces their colours."""
        parts = mesh if isinstance(mesh, list | tuple | set | np.ndarray) else [mesh]
        primitives = [_primitive_of(part, material, smooth) for part in parts]
        for primitive in primitives:
            primitive.poses, primitive.material.wireframe = poses, wireframe
        return Mesh(primitives, is_visible=is_visible)

    def _outline(self) -> Iterable[Floats]:
        return [points for primitive in self.primitives for points in primitive._outline()]


def _primitive_of(mesh: Any, material: MetallicRoughnessMaterial | None, smooth: bool) -> Primitive:
    if not hasattr(mesh, "vertex_normals"):
        raise TypeError(f"mesh must be a Trimesh or a list of them, not a {type(mesh).__name__}")
    visual, faces = mesh.visual, np.array(mesh.faces)
    kind = visual.kind if visual.defined else None
    rows = slice(None) if smooth else faces.ravel()  # a flat face has three vertices to itself
    primitive = Primitive(
        np.array(mesh.vertices, np.float32)[rows],
        normals=np.array(mesh.vertex_normals) if smooth else np.repeat(mesh.face_normals, 3, axis=0),
        texcoord_0=np.array(visual.uv)[rows] if kind == "texture" and visual.uv is not None else None,
        indices=faces if smooth else None,
        material=_material_of(visual, kind) if material is None else deepcopy(material),
    )
    if material is None and kind == "vertex":
        primitive.color_0 = visual.vertex_colors[rows]
    if material is None and kind == "face":
        if smooth:
            raise SceneError("a mesh with face colours cannot be smooth; pass smooth=False")
        primitive.color_0 = np.repeat(visual.face_colors, 3, axis=0)
    return primitive


def _material_of(visual: Any, kind: str | None) -> MetallicRoughnessMaterial:
    own: Any = visual.material if kind == "texture" else None
    if isinstance(own, MetallicRoughnessMaterial):
        return own
    if hasattr(own, "baseColorFactor"):
        mode = "MASK" if own.alphaMode == "MASK" else "BLEND"
        return MetallicRoughnessMaterial(alphaMode=mode, **{name: getattr(own, name) for name in _GLTF_FIELDS})
    if hasattr(own, "diffuse"):
        shininess = float(np.ravel(own.kwargs.get("Ns", 1.0))[0])
        roughness = (1 + shininess / 2) ** -0.25  # that of a Blinn-Phong highlight (Walter and others 2007)
        return MetallicRoughnessMaterial(
            alphaMode="BLEND", baseColorFactor=own.diffuse, baseColorTexture=own.image, roughnessFactor=roughness
        )
    grey = 1.0 if kind in ("vertex", "face") else 0.3
    return MetallicRoughnessMaterial(
        alphaMode="BLEND", baseColorFactor=[grey] * 3, metallicFactor=0.2, roughnessFactor=0.8
    )
