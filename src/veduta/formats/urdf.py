"""URDF robots: a node for each link, moved by its joint, with the link's visual shapes below it."""

import math
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from veduta import transform, tuples
from veduta.errors import SceneError
from veduta.formats.loading import read_part
from veduta.formats.markup import Tag, parse
from veduta.formats.nodes import NODE_BYTES
from veduta.formats.source import Source
from veduta.formats.vertices import UNPAINTED, unit_colors
from veduta.scene import shapes
from veduta.scene.geometry import Geometry, Mesh
from veduta.scene.graph import Node, Scene
from veduta.scene.joints import Joint, Mimic, articulate
from veduta.scene.materials import Material, Phong
from veduta.transform import Floats

_MOVING, _STILL = ("revolute", "continuous", "prismatic"), ("fixed", "floating", "planar", "spherical")
_Z_FROM_Y = transform.axis_angle((1, 0, 0), 90)  # URDF's cylinders lie along Z, and ours along Y
_SHAPE_BYTES = 100_000


def read(source: Source) -> Scene:
    """The robot with its joints at 0, or as near as their limits allow."""
    robot = parse(source, "robot")
    if macro := next((tag for tag in robot.walk() if tag.prefix == "xacro"), None):
        raise macro.error("this is a Xacro macro; expand the file first, with `xacro IN -o OUT.urdf`")
    links, joints = _by_name(robot.all("link")), _by_name(robot.all("joint"))
    if not links:
        raise robot.error("there are no links")
    scene, painter = Scene(up="+z"), _Painter(robot)
    moving: dict[Node, Joint] = {}
    nodes: dict[str | None, Node] = {None: scene}
    for name, parent, joint in _parents_first(links, joints):
        node = nodes[name] = nodes[parent].add(name=name, matrix=_origin(joint) if joint else None)
        if joint and joint.get("type") in _MOVING:
            moving[node] = _joint(joint, joints)
        for visual in links[name].all(painter.drawn):
            painter.add(node, visual)
    articulate(scene, moving)
    return scene


def _by_name(tags: list[Tag]) -> dict[str, Tag]:
    named: dict[str, Tag] = {}
    for tag in tags:
        if named.setdefault(tag.get("name"), tag) is not tag:
            raise tag.error(f"the name {tag.get('name')!r} is used twice")
    return named


def _parents_first(links: dict[str, Tag], joints: dict[str, Tag]) -> list[tuple[str, str | None, Tag | None]]:
    """Each link, with its parent and the joint between them."""
    below: dict[str, list[tuple[str, str, Tag]]] = {name: [] for name in links}
    held: dict[str, Tag] = {}
    for joint in joints.values():
        parent, child = (joint.need(end).get("link") for end in ("parent", "child"))
        if joint.get("type") not in _MOVING + _STILL:
            raise joint.error(f"the type must be one of {', '.join(_MOVING + _STILL)}, not {joint.get('type')!r}")
        if unknown := {parent, child} - links.keys():
            raise joint.error(f"there is no link named {min(unknown)!r}")
        if held.setdefault(child, joint) is not joint:
            raise joint.error(f"the link {child!r} gets a second parent, but links must form a tree")
        below[parent].append((child, parent, joint))
    order: list[tuple[str, str | None, Tag | None]] = [(name, None, None) for name in links if name not in held]
    for name, _, _ in order:  # which grows meanwhile
        order += below[name]
    if unreached := links.keys() - {name for name, _, _ in order}:
        raise held[min(unreached)].error("the joints form a cycle, but links must form a tree")
    return order


def _origin(owner: Tag) -> Floats:
    """Roll, pitch and yaw are about the parent's X, Y and Z, in that order."""
    origin = owner.first("origin")
    if origin is None:
        return np.eye(4)
    angles = np.degrees(np.fmod(origin.numbers(3, "rpy", (0, 0, 0)), math.tau))
    return transform.compose(origin.numbers(3, "xyz", (0, 0, 0)), transform.euler(angles, "xyz", axes="world"))


def _joint(tag: Tag, joints: dict[str, Tag]) -> Joint:
    axis, limit, kind = tag.first("axis"), tag.first("limit"), tag.get("type")
    x, y, z = axis.numbers(3, "xyz", (1, 0, 0)) if axis else (1, 0, 0)
    if not (x or y or z):
        raise tag.error("the axis has no length")
    joint = Joint(tag.get("name"), kind, tuples.unit((x, y, z)), tuple(_origin(tag).ravel().tolist()))
    if limit and kind != "continuous":
        lower, upper = limit.number("lower", 0), limit.number("upper", 0)
        # CAD exporters write 0 and 0 where nobody gave limits, and PyBullet 0 and -1.
        if lower <= upper and (lower or upper):
            joint = joint._replace(limits=(lower, upper))
    return joint._replace(mimic=_mimic(tag, joints))


def _mimic(joint: Tag, joints: dict[str, Tag]) -> Mimic | None:
    """How a joint follows the one at the head of its chain of mimics."""
    result, seen = Mimic("", 1, 0), {joint}
    while mimic := joint.first("mimic"):
        leader = mimic.get("joint")
        if leader not in joints:
            joint.source.note(f"{joint.get('name')!r} moves on its own, since it mimics the missing {leader!r}")
            break
        if joints[leader] in seen:
            raise mimic.error("the joints mimic each other in a cycle")
        offset = result.offset + result.multiplier * mimic.number("offset", 0)
        result = Mimic(leader, result.multiplier * mimic.number("multiplier", 1), offset)
        seen.add(joint := joints[leader])
    return result if len(seen) > 1 else None


class _Painter:
    """Makes the shapes of links. Each mesh file is read once."""

    def __init__(self, robot: Tag) -> None:
        self._source = robot.source
        self.drawn = "visual" if robot.first("link", "visual") else "collision"
        definitions = robot.all("material") + robot.all("link", "visual", "material")
        self._definitions = {tag.get("name", ""): tag for tag in reversed(definitions) if tag.children}
        self._materials: dict[tuple[Tag, bool], Material] = {}
        self._meshes: dict[Path, tuple[Scene, float]] = {}
        self._plain: set[Mesh] = set()

    def add(self, link: Node, visual: Tag) -> None:
        node = link.add(name=visual.get("name", "") or None, matrix=_origin(visual))
        for shape in visual.all("geometry", "*"):
            try:
                self._add_shape(node, shape)
            except SceneError as error:
                raise shape.error(str(error)) from error
        for part in node.walk():
            self._source.reserve(f"line {visual.line}", NODE_BYTES)
            # As in RViz, a mesh's own materials and colours win.
            if isinstance(mesh := part.thing, Mesh) and (mesh in self._plain or not _is_painted(mesh)):
                part.material = self._material(visual.first("material"), has_uv=mesh.uv is not None)

    def _add_shape(self, node: Node, shape: Tag) -> None:
        if shape.name == "mesh":
            model, metres_per_unit = self._mesh(shape)
            count = 1 if len(shape.get("scale", "").split()) == 1 else 3
            node.add(model, scale=np.multiply(shape.numbers(count, "scale", (1, 1, 1)), [metres_per_unit] * 3))
            return
        self._source.reserve(f"line {shape.line}", _SHAPE_BYTES)
        match shape.name:
            case "box":
                node.add(shapes.box(shape.numbers(3, "size")))
            case "sphere" | "cylinder" | "capsule":
                radius, length = shape.number("radius"), 0 if shape.name == "sphere" else shape.number("length")
                if radius and length:  # a shape without size is a common placeholder
                    node.add(shapes.cylinder(radius, length), rotation=_Z_FROM_Y)
                if radius and shape.name != "cylinder":
                    for z in sorted({-length / 2, length / 2}):
                        node.add(shapes.sphere(radius), position=(0, 0, z), rotation=_Z_FROM_Y)
            case name if name not in ("material", "origin"):  # these are only misplaced
                self._source.omit(f"<{shape.name}> shapes")

    def _mesh(self, shape: Tag) -> tuple[Scene, float]:
        reference, references = _file_reference(shape), self._source.references
        path = references.find(reference)
        if path is None:
            raise shape.error(f"cannot find {shape.get('filename')!r} ({references.advice})")
        if path not in self._meshes:
            model, metres_per_unit = read_part(self._source, path)
            self._strip(model, path.suffix.lower())
            self._meshes[path] = model, metres_per_unit
        return self._meshes[path]

    def _strip(self, model: Scene, suffix: str) -> None:
        """Set aside what exporters put in unasked: cameras, and default colours that would hide the link's."""
        for node in model.walk():
            if not isinstance(node.thing, Geometry):
                node.thing = None
        meshes = [node.thing for node in model.walk() if isinstance(node.thing, Mesh)]
        if suffix == ".stl":
            for mesh in meshes:
                mesh.face_colors = None
        elif suffix == ".obj" and len(paints := {mesh.material for mesh in meshes}) == 1:
            paint = paints.pop()
            if paint and not paint.texture and len(set(paint.color[:3])) == 1:
                self._plain.update(meshes)

    def _material(self, use: Tag | None, *, has_uv: bool) -> Material | None:
        tag = use if use is None or use.children else self._definitions.get(use.get("name", ""))
        if tag is None:
            return None
        if (tag, has_uv) not in self._materials:
            color, image, texture = tag.first("color"), tag.first("texture"), None
            if image and has_uv and (reference := _file_reference(image)):
                texture = self._source.texture(self._source.find(reference), reference)
            plain = (1, 1, 1, 1) if texture else (*UNPAINTED, 1)
            *rgb, alpha = color.numbers(4, "rgba", plain) if color else plain
            tint, name = unit_colors(np.array([rgb], float))[0], tag.get("name", "") or None
            self._materials[tag, has_uv] = Phong(tint, texture=texture, opacity=min(max(alpha, 0), 1), name=name)
        return self._materials[tag, has_uv]


def _is_painted(mesh: Mesh) -> bool:
    return mesh.material is not None or mesh.colors is not None or mesh.face_colors is not None


def _file_reference(tag: Tag) -> str:
    """The path in a file name or URL. A package's name is its first part, which `References` can do without."""
    scheme, is_url, path = tag.get("filename", "").strip().partition("://")
    return unquote(path) if is_url else scheme
