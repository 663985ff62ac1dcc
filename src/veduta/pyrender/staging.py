"""Turns a pyrender scene into Veduta scenes. It is read afresh for each frame; only what is costly is kept."""

from collections.abc import Callable, Container, Iterator
from dataclasses import astuple
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

import veduta as vd
from veduta.arguments import as_matrix
from veduta.color import Color
from veduta.packing.caching import Derived
from veduta.pyrender.constants import RenderFlags
from veduta.pyrender.fields import Floats
from veduta.pyrender.finishes import Finish, Triple
from veduta.pyrender.lamps import Lamp, light_choice
from veduta.pyrender.node import Node
from veduta.pyrender.primitive import Primitive
from veduta.pyrender.scene import Scene
from veduta.pyrender.shapes import Geometry, Picture, Shape, normal_lines
from veduta.pyrender.texture import Texture

Aspect = Callable[[Finish], vd.Unlit | vd.Shader]

WITHOUT_MATERIALS = RenderFlags.DEPTH_ONLY | RenderFlags.SEG
_NORMALS = RenderFlags.VERTEX_NORMALS | RenderFlags.FACE_NORMALS
_NORMAL_INK = Finish((0.1, 0.1, 1.0))


class Part(NamedTuple):
    node: Node
    geometry: Geometry
    pose: bytes  # world_from_local, in a form that compares with ==
    finish: Finish


class Plan(NamedTuple):
    """All that one frame shows. Equal plans give equal pictures."""

    parts: list[Part]
    lamps: list[Lamp]
    ambient: Triple


class Stager:
    """Keeps geometry, textures and materials from one frame to the next, for as long as they are in use."""

    def __init__(self) -> None:
        self._shapes, self._pictures, self._normals = Derived[Shape](), Derived[Picture](), Derived[vd.Lines]()
        self._materials: WeakValueDictionary[tuple[Aspect, Finish], vd.Unlit | vd.Shader] = WeakValueDictionary()
        self._latest: dict[Aspect, list[vd.Unlit | vd.Shader]] = {}

    def plan(
        self,
        scene: Scene,
        flags: int,
        point_size: float,
        *,
        eye: Triple | None = None,
        only: Container[Node] | None = None,
        more_lamps: tuple[Lamp, ...] = (),
    ) -> Plan:
        """Read the scene. `eye` is the place of a camera without perspective."""
        poses = scene.world_poses()
        lamps = [*(Lamp.of(node.light, pose) for node, pose in poses.items() if node.light), *more_lamps]
        parts: list[Part] = []
        for node, pose in poses.items():
            if node.mesh and node.mesh.is_visible and (only is None or node in only):
                lighting = eye, light_choice(lamps, pose[:3, 3], flags)
                for primitive in node.mesh.primitives:
                    places = [pose] if primitive.poses is None else pose @ primitive.poses
                    for geometry, finish in self._looks(primitive, flags, point_size, *lighting):
                        parts += [Part(node, geometry, place.tobytes(), finish) for place in places]
        return Plan(parts, lamps, tuple(scene.ambient_light.tolist()))

    def stage(self, plan: Plan, aspect: Aspect, into: vd.Node) -> None:
        """Add the parts, with materials that show one aspect of them. Their ids count from 1."""
        materials = []
        for number, part in enumerate(plan.parts, 1):
            material = self._materials.get((aspect, part.finish))
            if material is None:
                material = self._materials[aspect, part.finish] = aspect(part.finish)
            materials.append(material)
            pose = np.frombuffer(part.pose).reshape(4, 4)
            into.add(part.geometry, material=material, matrix=pose, name=part.node.name, id=number)
        self._latest[aspect] = materials

    def _looks(
        self,
        primitive: Primitive,
        flags: int,
        point_size: float,
        eye: Triple | None,
        choice: tuple[Triple, ...] | None,
    ) -> Iterator[tuple[Geometry, Finish]]:
        version, material = (primitive.revision, point_size), primitive.material
        shape = self._shapes.get(primitive, version, lambda: Shape(primitive, point_size))
        is_plain = bool(flags & WITHOUT_MATERIALS)
        textures = [
            material.baseColorTexture,
            material.metallicRoughnessTexture,
            material.normalTexture,
            material.occlusionTexture,
            material.emissiveTexture,
        ]
        pictures = [self._picture(texture) if texture and shape.has_uv else None for texture in textures]
        *base, alpha = material.baseColorFactor.clip(0, None).tolist()
        is_flipped = bool(flags & RenderFlags.FLIP_WIREFRAME)
        is_wireframe = flags & RenderFlags.ALL_WIREFRAME or material.wireframe != is_flipped
        finish = Finish(
            base=tuple(base),
            alpha=min(alpha, 1.0),
            alpha_mode=material.alphaMode,
            cutoff=material.alphaCutoff,
            is_translucent=alpha < 1 or shape.has_alpha or bool(pictures[0] and pictures[0].has_alpha),
            brightness=shape.brightness,
            is_culled=is_plain or not (material.doubleSided or flags & RenderFlags.SKIP_CULL_FACES),
            is_wireframe=bool(is_wireframe) and not (is_plain or flags & RenderFlags.ALL_SOLID),
            is_lit=not flags & RenderFlags.FLAT,
            metallic=material.metallicFactor,
            roughness=material.roughnessFactor,
            glow=tuple((material.emissiveFactor**2).tolist()),  # pyrender applies the factor twice
            maps=tuple(picture.texture if picture else None for picture in pictures),
            has_normals=shape.has_normals,
            is_mesh=isinstance(shape.geometry, vd.Mesh),
            eye=eye,
            light_choice=choice,
        )
        yield shape.geometry, finish
        if flags & _NORMALS and not is_plain:
            lines = self._normals.get(shape, flags & _NORMALS, lambda: normal_lines(primitive, shape.geometry, flags))
            yield lines, _NORMAL_INK

    def _picture(self, texture: Texture) -> Picture:
        return self._pictures.get(texture, (texture.revision, astuple(texture.sampler)), lambda: Picture(texture))


def light_up(plan: Plan, scene: vd.Scene, into: vd.Node) -> None:
    """Add the plan's lights."""
    scene.ambient = Color(*plan.ambient)
    for lamp in plan.lamps:
        into.add(lamp.light(), position=lamp.position)


def main_view(scene: Scene, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """The main camera's world_from_camera and projection."""
    node = scene.main_camera_node
    if node is None or node.camera is None:
        raise vd.SceneError("the scene has no camera; add one, such as PerspectiveCamera(yfov=1.0)")
    width, height = size
    projection = node.camera.get_projection_matrix(width=width, height=height)
    return scene.get_pose(node), as_matrix(projection, "the camera's projection")


def camera_at(pose: Floats, projection: Floats) -> vd.Camera:
    """If its view starts behind the eye, the eye moves back to there: programs take `depth > 0` for a mask."""
    try:
        view = np.linalg.inv(pose)
    except np.linalg.LinAlgError:
        raise vd.SceneError("the camera's pose must be invertible, but it flattens space") from None
    camera = vd.Camera.from_matrices(view, projection)
    if (near := camera.near or 0.0) >= 0:
        return camera
    forward, back = vd.transform.translate((0, 0, near)), vd.transform.translate((0, 0, -near))
    return vd.Camera.from_matrices(forward @ view, projection @ back)
