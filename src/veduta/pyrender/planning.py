"""Reads a pyrender scene into a plan of one frame. While only poses change, no Python code runs for each node."""

from collections.abc import Callable, Container, Iterator
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

import veduta as vd
from veduta.packing.caching import Derived
from veduta.pyrender.constants import RenderFlags
from veduta.pyrender.fields import Floats
from veduta.pyrender.finishes import Finish
from veduta.pyrender.lamps import Lamp, light_choices
from veduta.pyrender.node import Node
from veduta.pyrender.primitive import Primitive
from veduta.pyrender.scene import Scene
from veduta.pyrender.shapes import Geometry, Picture, Shape, normal_lines
from veduta.pyrender.texture import Texture

_WITHOUT_MATERIALS = RenderFlags.DEPTH_ONLY | RenderFlags.SEG
_NORMALS = RenderFlags.VERTEX_NORMALS | RenderFlags.FACE_NORMALS
_NORMAL_INK = Finish((0.1, 0.1, 1.0))

_REVISION, _LIGHT, _MESH_FIELDS = attrgetter("revision"), attrgetter("light"), attrgetter("is_visible", "primitives")
_SAMPLING = attrgetter("magFilter", "minFilter", "wrapS", "wrapT")
_TEXTURES = attrgetter(  # in the order of `lighting.MAPS`
    "baseColorTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture", "emissiveTexture"
)


class Part(NamedTuple):
    """One geometry of one node."""

    node: Node
    name: str | None
    geometry: Geometry
    finish: Finish
    instances: bytes | None  # the primitive's float32 `poses`, in a form that compares with ==


class Plan(NamedTuple):
    """All that one frame shows."""

    parts: list[Part]
    poses: Floats  # world_from_local, for each part
    lamps: list[Lamp]
    lamp_poses: Floats
    is_solid: bool  # whether alpha is 1 wherever something is seen


class _Watch:
    """Notices edits, even those made inside an array or a list. Readers are written in C, so that looking is quick."""

    def __init__(self) -> None:
        self._seen: dict[Callable[[Any], object], tuple[list[object], list[object]]] = {}

    def add(self, read: Callable[[Any], object], *things: object) -> None:
        watched, values = self._seen.setdefault(read, ([], []))
        watched += things
        values += map(read, things)

    def has_changed(self) -> bool:
        return any(list(map(read, watched)) != values for read, (watched, values) in self._seen.items())


class Library:
    """Geometry and textures, each kept for as long as its source lives."""

    def __init__(self) -> None:
        self.shapes, self.pictures, self.normals = Derived[Shape](), Derived[Picture](), Derived[vd.Lines]()


class Planner:
    """Plans the frames of one scene, with one set of flags."""

    def __init__(self, library: Library, flags: int, point_size: float) -> None:
        self._library, self._flags, self._point_size = library, flags, point_size
        self._listed: object = None
        self._watch = _Watch()

    def plan(self, scene: Scene, only: Container[Node] | None, headlamps: list[tuple[Lamp, Floats]]) -> Plan:
        nodes, poses = scene.world_poses()
        is_wanted = [True] * len(nodes) if only is None else list(map(only.__contains__, nodes))
        if self._listed != (nodes, is_wanted) or self._watch.has_changed():
            self._listed = None  # if reading fails, the next frame must try again
            self._read(nodes, is_wanted)
            self._listed = nodes, is_wanted

        lights = compress(range(len(nodes)), map(_LIGHT, nodes))
        placed = [(Lamp.of(_LIGHT(nodes[row])), poses[row]) for row in lights] + headlamps
        if self._flags & (_WITHOUT_MATERIALS | RenderFlags.FLAT):
            placed = []
        lamps, lamp_poses = [lamp for lamp, _ in placed], np.reshape([pose for _, pose in placed], (-1, 4, 4))
        poses = poses[self._rows]
        self._choose_lights(poses[:, :3, 3], lamps, lamp_poses[:, :3, 3])
        return Plan(self._parts, poses, lamps, lamp_poses, self._is_solid)

    def _read(self, nodes: list[Node], is_wanted: list[bool]) -> None:
        """List the parts, and watch everything that they were made from."""
        self._watch = watch = _Watch()
        watch.add(_REVISION, *nodes)
        holders = [(row, node, node.mesh) for row, node in enumerate(nodes) if node.mesh and is_wanted[row]]
        looks = {}
        for mesh in dict.fromkeys(mesh for _, _, mesh in holders):
            watch.add(_MESH_FIELDS, mesh)
            watch.add(tuple, mesh.primitives)
            looks[mesh] = [look for each in mesh.primitives if mesh.is_visible for look in self._looks(each)]
        self._parts = [Part(node, node.name, *look) for _, node, mesh in holders for look in looks[mesh]]
        self._rows = np.array([row for row, _, mesh in holders for _ in looks[mesh]], np.intp)
        self._is_solid = not any(
            part.finish.is_translucent and part.finish.alpha_mode != "MASK" for part in self._parts
        )
        self._lit_from: object = None
        self._choices = np.zeros((len(self._parts), 0), np.uint8)

    def _choose_lights(self, origins: Floats, lamps: list[Lamp], places: Floats) -> None:
        """Choose again for the parts that have moved, or for all of them if a lamp has."""
        lit_from = [lamp.shadow_flag for lamp in lamps], places.tobytes()
        if lit_from == self._lit_from:
            rows = np.flatnonzero((origins != self._origins).any(axis=1))
        else:
            rows = np.arange(len(origins))
        choices = light_choices(lamps, places, origins[rows], self._flags)
        if choices.shape[1] == self._choices.shape[1]:
            changed = rows[(choices != self._choices[rows]).any(axis=1)]
            self._choices[rows] = choices
        else:
            changed, self._choices = rows, choices
        for row in changed.tolist():
            part = self._parts[row]
            self._parts[row] = part._replace(finish=part.finish._replace(light_choice=self._choices[row].tobytes()))
        self._lit_from = lit_from
        self._origins: Floats = origins

    def _looks(self, primitive: Primitive) -> Iterator[tuple[Geometry, Finish, bytes | None]]:
        """What is drawn for a primitive, wherever its node is."""
        flags, poses = self._flags, None if primitive.poses is None else primitive.poses.tobytes()
        self._watch.add(_REVISION, primitive)
        if poses is not None:
            self._watch.add(np.ndarray.tobytes, primitive.poses)
        version = primitive.revision, self._point_size, poses if Shape.merges(primitive) else None
        shape = self._library.shapes.get(primitive, version, lambda: Shape(primitive, self._point_size))
        instances = None if Shape.merges(primitive) else poses
        yield shape.geometry, self._finish(primitive, shape), instances
        if flags & _NORMALS and not flags & _WITHOUT_MATERIALS:
            lines = self._library.normals.get(
                shape, flags, lambda: normal_lines(shape.geometry, primitive.scale, flags)
            )
            yield lines, _NORMAL_INK, instances

    def _finish(self, primitive: Primitive, shape: Shape) -> Finish:
        flags, material = self._flags, primitive.material
        self._watch.add(_REVISION, material)
        self._watch.add(np.ndarray.tobytes, material.baseColorFactor, material.emissiveFactor)
        pictures = [self._picture(texture) if texture and shape.has_uv else None for texture in _TEXTURES(material)]
        *base, alpha = material.baseColorFactor.clip(0, None).tolist()
        is_plain, is_flipped = bool(flags & _WITHOUT_MATERIALS), bool(flags & RenderFlags.FLIP_WIREFRAME)
        is_wireframe = flags & RenderFlags.ALL_WIREFRAME or material.wireframe != is_flipped
        return Finish(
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
        )

    def _picture(self, texture: Texture) -> Picture:
        self._watch.add(_REVISION, texture)
        self._watch.add(_SAMPLING, texture.sampler)
        version = texture.revision, _SAMPLING(texture.sampler)
        return self._library.pictures.get(texture, version, lambda: Picture(texture))
