"""Build a scene from a 3MF package's build items."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.formats.markup import Tag
from veduta.formats.nodes import Blueprint, build
from veduta.formats.source import Source
from veduta.formats.text import Rows
from veduta.formats.threemf.package import Package, part_key
from veduta.formats.threemf.properties import Group, read_groups
from veduta.formats.vertices import UNPAINTED, compact, narrowed, share_corners
from veduta.scene.geometry import Mesh
from veduta.scene.graph import Scene
from veduta.scene.materials import Lambert
from veduta.scene.textures import Texture

_UNSET = -1
_COLUMNS = {
    "vertex": dict.fromkeys("xyz", ""),
    "triangle": dict.fromkeys(("v1", "v2", "v3"), "") | dict.fromkeys(("pid", "p1", "p2", "p3"), str(_UNSET)),
    "tex2coord": dict.fromkeys("uv", ""),
}
_UNDRAWN = {"beamlattice": "beam lattices", "booleanshape": "boolean shapes", "displacementmesh": "displacement meshes"}
_IDENTITY = (1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)


class _Part(NamedTuple):
    """One model in the package. Ids count within it."""

    name: str
    model: Tag
    objects: dict[int, Tag]
    groups: dict[int, Group]


def read(source: Source) -> Scene:
    """A node for each item and component. An object that is used twice is instanced."""
    reader = _Reader(Package(source))
    scene = Scene(up="+z")
    build(source, scene, reader.items())
    return scene


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._parts: dict[str, _Part] = {}
        self._contents: dict[Tag, Blueprint] = {}
        self._unfilled: list[tuple[_Part, Tag]] = []

    def items(self) -> list[Blueprint]:
        main = self._part(self._package.main_part())
        items = [self._use(main, item) for item in main.model.all("build", "item")]
        while self._unfilled:
            part, tag = self._unfilled.pop()
            content = self._contents[tag]
            content.parts.extend(mesh for shape in tag.all("mesh") for mesh in _meshes(tag, shape, part.groups))
            content.children.extend(self._use(part, entry) for entry in tag.all("components", "component"))
            for feature in tag.children + tag.all("mesh", "*"):
                if feature.name in _UNDRAWN:
                    tag.source.omit(_UNDRAWN[feature.name])
        return items

    def _part(self, name: str) -> _Part:
        if part_key(name) not in self._parts:
            model = self._package.tree(name, "model", _COLUMNS)
            resources = model.need("resources")
            objects = {tag.whole("id"): tag for tag in resources.all("object")}
            self._parts[part_key(name)] = _Part(name, model, objects, read_groups(self._package, resources))
        return self._parts[part_key(name)]

    def _use(self, part: _Part, reference: Tag) -> Blueprint:
        """The node for an item or a component. What it holds is filled in later, so that nothing recurses."""
        part = self._part(reference.get("path", part.name))
        tag = part.objects.get(reference.whole("objectid"))
        if tag is None:
            raise reference.error(f"there is no object with the id {reference.whole('objectid')}")
        if tag not in self._contents:
            self._contents[tag] = Blueprint(f"object {tag.whole('id')}", tag.get("name", "") or None)
            self._unfilled.append((part, tag))
        matrix = np.eye(4)
        matrix[:3] = np.reshape(reference.numbers(12, "transform", _IDENTITY), (4, 3)).T  # 3MF has row vectors
        return self._contents[tag].placed(matrix)


def _meshes(owner: Tag, shape: Tag, groups: dict[int, Group]) -> Iterator[Mesh]:
    """A mesh for each texture, and one for the triangles that have none."""
    positions = narrowed(shape.need("vertices").rows(3).values.reshape(-1, 3))
    triangles = shape.first("triangles")
    if triangles is None or not len((rows := triangles.rows(7, np.int64)).lines):
        return
    table = rows.values.reshape(-1, 7)
    faces = table[:, :3]
    cause = f"a triangle uses a vertex that is not there; they go from 0 to {len(positions) - 1}"
    rows.refuse(shape.source, (faces.min(axis=1) < 0) | (faces.max(axis=1) >= len(positions)), cause)

    numbers, indices = _properties(owner, rows, groups)
    by_texture: dict[Texture | None, list[int]] = {}
    for number in np.unique(numbers).tolist():
        by_texture.setdefault(groups[number].texture if number in groups else None, []).append(number)
    for texture, members in by_texture.items():
        chosen = slice(None) if len(by_texture) == 1 else np.isin(numbers, members)
        used, corners = (np.arange(len(positions)), faces) if len(by_texture) == 1 else compact(faces[chosen])
        joined = [groups.get(number, Group(1)) for number in members]
        offsets = np.cumsum([0, *(group.size for group in joined)])
        entries = indices[chosen] + offsets[np.searchsorted(members, numbers[chosen]), None]
        yield _painted(positions[used], corners, entries, joined, texture)


def _properties(owner: Tag, rows: Rows, groups: dict[int, Group]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each triangle's group, and its corners' rows in that. What a triangle leaves out comes from its object."""
    table = rows.values.reshape(-1, 7)
    default = owner.whole("pid") if owner.get("pid", "") else _UNSET
    has_own = table[:, 4] != _UNSET
    numbers = np.where(has_own & (table[:, 3] != _UNSET), table[:, 3], default)
    first = np.where(has_own, table[:, 4], owner.whole("pindex", 0))[:, None]
    indices = np.where(table[:, 4:] == _UNSET, first, table[:, 4:])

    distinct, inverse = np.unique(numbers, return_inverse=True)
    if lost := set(distinct.tolist()) - groups.keys() - {_UNSET}:
        owner.source.note(f"the colours of the group with the id {min(lost)} are missing")
    sizes = np.array([groups[number].size if number in groups else _UNSET for number in distinct.tolist()])[inverse]
    beyond = ((indices < 0) | (indices >= sizes[:, None])).any(axis=1) & (sizes != _UNSET)
    rows.refuse(owner.source, beyond, "a triangle uses a property that its group does not have")
    indices[sizes == _UNSET] = 0
    return numbers, indices


def _painted(
    positions: NDArray[Any], faces: NDArray[Any], entries: NDArray[Any], groups: list[Group], texture: Texture | None
) -> Mesh:
    """`entries` has each corner's row in the `groups`, laid end to end."""
    tables: dict[str, NDArray[Any]] = {}
    if any(group.colors is not None for group in groups):
        blank = (1, 1, 1, 1) if texture else (*UNPAINTED, 1)
        colors = [np.tile(blank, (group.size, 1)) if group.colors is None else group.colors for group in groups]
        tables["colors"] = np.concatenate(colors, dtype=np.float32)
    if texture:
        tables["uv"] = np.concatenate([group.uv for group in groups if group.uv is not None])
    elif not tables or (entries == entries[:, :1]).all():
        return Mesh(positions, faces, face_colors=tables["colors"][entries[:, 0]] if tables else None)
    attributes = {name: (table, entries.ravel()) for name, table in tables.items()}
    corners, originals, options = share_corners(faces.ravel(), len(positions), attributes)
    material = Lambert(texture=texture, alpha_mode="opaque") if texture else None
    return Mesh(positions[originals], corners.reshape(-1, 3), material=material, **options)
