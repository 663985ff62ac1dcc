"""Build a scene from a COLLADA document's nodes."""

import math

import numpy as np

from veduta import transform
from veduta.errors import SceneError
from veduta.formats.dae.document import Document
from veduta.formats.dae.effects import Look, read_look
from veduta.formats.dae.primitives import KINDS, Primitive, Tables
from veduta.formats.markup import Tag
from veduta.formats.nodes import Blueprint, build
from veduta.formats.source import Source
from veduta.scene.cameras import Camera
from veduta.scene.geometry import Geometry
from veduta.scene.graph import Scene
from veduta.transform import Floats

_UP_AXES = {"X_UP": "+x", "Z_UP": "+z"}
_ORIGIN, _FORWARD, _UP = (0, 0, 0), (0, 0, -1), (0, 1, 0)


def read(source: Source) -> Scene:
    """The default visual scene, with a node for each of its nodes. Lights have no units, and are left out."""
    document = Document(source)
    root = document.root
    if unit := root.first("asset", "unit"):
        source.metres_per_unit = unit.number("meter", 1)
    scene = Scene(up=_UP_AXES.get(root.text_of("asset", "up_axis").upper(), "+y"))
    build(source, scene, _Reader(document).roots())
    return scene


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._tables = Tables(document)
        self._looks: dict[tuple[str, bool], Look] = {}
        self._geometries: dict[tuple[Tag, Look, str], Geometry | None] = {}
        self._blueprints: dict[Tag, Blueprint] = {}
        self._unfilled: list[Tag] = []

    def roots(self) -> list[Blueprint]:
        document = self._document
        instance = document.root.first("scene", "instance_visual_scene")
        chosen = document.find(instance.get("url", ""), "visual_scene") if instance else None
        chosen = chosen or document.root.first("library_visual_scenes", "visual_scene")
        if chosen is None:  # a library of shapes
            shapes = document.root.all("library_geometries", "geometry")
            return [Blueprint(f"line {tag.line}", _name(tag), parts=self._parts(tag, tag)) for tag in shapes]
        roots = [self._blueprint(node) for node in chosen.all("node")]
        while self._unfilled:
            self._fill(self._unfilled.pop())
        return roots

    def _blueprint(self, node: Tag) -> Blueprint:
        """What it holds is filled in later, so that nothing recurses."""
        if node not in self._blueprints:
            self._blueprints[node] = Blueprint(f"line {node.line}", _name(node), _parent_from_local(node))
            self._unfilled.append(node)
        return self._blueprints[node]

    def _fill(self, node: Tag) -> None:
        blueprint, document = self._blueprints[node], self._document
        for tag in node.children:
            match tag.name:
                case "node":
                    blueprint.children.append(self._blueprint(tag))
                case "instance_node":
                    blueprint.children.append(self._blueprint(document.follow(tag, "url", "node", "visual_scene")))
                case "instance_geometry":
                    blueprint.parts.extend(self._parts(document.follow(tag, "url", "geometry"), tag))
                case "instance_controller":
                    blueprint.children.append(self._controlled(tag))
                case "instance_camera":
                    camera = document.find(tag.get("url", ""), "camera")
                    blueprint.parts.extend(_cameras(camera) if camera else [])

    def _controlled(self, instance: Tag) -> Blueprint:
        """A skinned or morphed mesh, in the pose in which it was bound."""
        target, matrix = self._document.follow(instance, "url", "controller"), np.eye(4)
        for _ in range(2):  # a skin may be on a morph
            if target.name == "controller":
                deformer = target.first("skin") or target.need("morph")
                if bind_shape := deformer.first("bind_shape_matrix"):
                    matrix = _matrix(bind_shape)
                target = self._document.follow(deformer, "source", "geometry", "controller")
        self._document.source.omit("skins and morphs")
        return Blueprint(f"line {instance.line}", None, matrix, self._parts(target, instance))

    def _parts(self, geometry: Tag, instance: Tag) -> list[Geometry | Camera]:
        if geometry.first("mesh") is None:
            geometry.source.omit("splines and other shapes that are no meshes")
        bound = instance.all("bind_material", "technique_common", "instance_material")
        bindings = {tag.get("symbol", ""): tag for tag in bound}
        made = [self._geometry(tag, bindings) for tag in geometry.all("mesh", "*") if tag.name in KINDS]
        return [part for part in made if part is not None]

    def _geometry(self, tag: Tag, bindings: dict[str, Tag]) -> Geometry | None:
        primitive, symbol = Primitive(self._tables, tag), tag.get("material", "")
        binding = bindings.get(symbol) or (next(iter(bindings.values())) if len(bindings) == 1 else None)
        link, look = binding.get("target", "") if binding else symbol, Look(None)
        if binding or self._document.find(link, "material"):
            if (link, primitive.has_uv) not in self._looks:
                self._looks[link, primitive.has_uv] = read_look(self._document, link, has_uv=primitive.has_uv)
            look = self._looks[link, primitive.has_uv]
        feeds = binding.all("bind_vertex_input") if binding else []
        uv_set = next((feed.get("input_set", "") for feed in feeds if feed.get("semantic", "") == look.uv_name), "")

        key = tag, look, uv_set
        if key not in self._geometries:
            made = self._geometries[key] = primitive.geometry(look.material, uv_set)
            tag.source.reserve(f"line {tag.line}", 4 * made.vertices.nbytes if made else 0)
        return self._geometries[key]


def _name(tag: Tag) -> str | None:
    return tag.get("name", "") or tag.get("id", "") or None


def _matrix(tag: Tag) -> Floats:
    return np.vstack([np.reshape(tag.numbers(16)[:12], (3, 4)), (0, 0, 0, 1)])


def _parent_from_local(node: Tag) -> Floats:
    matrix = np.eye(4)
    for step in node.children:
        try:
            match step.name:
                case "matrix":
                    matrix = matrix @ _matrix(step)
                case "translate":
                    matrix = matrix @ transform.translate(step.numbers(3))
                case "scale":
                    matrix = matrix @ transform.scale(step.numbers(3))
                case "rotate" if any((turn := step.numbers(4))[:3]):
                    matrix = matrix @ transform.rotate(transform.axis_angle(turn[:3], turn[3]))
                case "lookat":
                    matrix = matrix @ np.linalg.inv(transform.look_at(*np.reshape(step.numbers(9), (3, 3))))
                case "skew":
                    node.source.omit("skews")
        except SceneError as error:
            raise step.error(str(error)) from error
    return matrix


def _cameras(camera: Tag) -> list[Camera]:
    """The camera, which looks along -Z. Its vertical extent is kept. One that makes no sense is left out."""
    lens = camera.first("optics", "technique_common", "*")
    given = {tag.name: tag.number(default=0) for tag in lens.children} if lens else {}
    aspect, near, far = given.get("aspect_ratio") or 1, given.get("znear") or None, given.get("zfar") or None
    try:
        if height := 2 * (given.get("ymag") or given.get("xmag", 0) / aspect):
            return [Camera.orthographic(_ORIGIN, _FORWARD, _UP, height=height, near=near, far=far)]
        slope = math.tan(math.radians(given.get("xfov", 0)) / 2) / aspect
        fov = given.get("yfov") or math.degrees(2 * math.atan(slope))
        return [Camera.look_at(_ORIGIN, _FORWARD, _UP, fov=fov, near=near, far=far)]
    except SceneError as error:
        camera.source.note(f"the camera on line {camera.line} is left out ({error})")
        return []
