"""The upper level: a tree over a scene's instances. It is all that is built again when nodes move.

Large instances often overlap, as the walls and the arches of a building do. So the tree is built over parts of them:
the subtrees that are small enough (re-braiding; Benthin and others 2017).
"""

from math import inf
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from veduta.packing.caching import Derived
from veduta.packing.corners import Cluster
from veduta.packing.units import working_origin
from veduta.packing.world import Contents, PackedScene
from veduta.scene.layout import Layout
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Double4, Float4, bits, each_bit
from veduta.simd.memory import Array, Int32, lane
from veduta.simd.records import Record
from veduta.tracing.building import build_tree
from veduta.tracing.nodes import NO_CHILD, Node, half_area
from veduta.tracing.shape_trees import box_of_node, shape_trees
from veduta.tracing.splitting import Item

# What an instance does to light. A search names the kinds that it looks for.
OPAQUE, GLASS, SEE_THROUGH = 1, 2, 4
EVERY_KIND = OPAQUE | GLASS | SEE_THROUGH
# One that is not opaque is also one of these: the same all over, or varied by textures, colours or a shader.
# A walk must meet each face of an even one just once, so a mesh whose slivers are cut counts as varied.
EVEN, VARIED = 8, 16

# How a hit on an instance's faces is judged.
CLOCKWISE, CULLS_FRONT, CULLS_BACK, LETS_LIGHT_BY = 1, 2, 4, 8

_LARGEST_PART = 1 / 256  # of the scene's area
_MOST_EXTRA_PARTS = 8192
_THINNEST = 1e-6  # an instance that is scaled flat is traced as if it were this thick, for its width


class Member(Record):
    """One instance for rays."""

    nodes: Array[Node]
    leaves: Array[Cluster]
    space: int  # members with the same number have the same matrices
    kind: int
    radius: float  # of the exact sphere that stands for the mesh, or 0
    tree_from_world: Annotated[Array[Double4], 4]  # columns
    axes: Annotated[Array[Float4], 3]  # the first three of those
    normal_axes: Annotated[Array[Float4], 3]  # the columns that take a normal back to the world
    blur: Annotated[Array[Float4], 3]  # how rounding along each of the world's axes spreads, going there and back
    top_from_tree: Annotated[Array[Float4], 4]  # columns


class Part(Record):
    """A subtree of an instance, with what a ray needs to go into it, on one cache line."""

    nodes: Array[Node]
    leaves: Array[Cluster]
    root: int  # as `Node.child`
    instance: int
    space: int
    kind: Int32
    radius: float


class Tracer(Record):
    center: Double4  # the top tree's origin in the world
    size: float  # bounds the top tree's coordinates
    nodes: Array[Node]
    parts: Array[Part]  # by leaf
    members: Array[Member]
    sides: Array[Int32]  # for each instance, or once if all agree
    kinds: int  # all that are present


class _Meshes:
    """The trees of the shapes that are drawn as surfaces."""

    def __init__(self, layout: Layout, contents: Contents, threads: int) -> None:
        self.rows = np.flatnonzero(contents.mark_widths == 0)
        used, place = np.unique(contents.shape_numbers[self.rows], return_inverse=True)
        self.trees = shape_trees([(layout.geometries[index], contents.shapes[index]) for index in used], threads)
        facts = [(*_extent(tree.nodes), *_extent(tree.leaves)) for tree in self.trees]
        self.arrays = np.array(facts, np.uint64).reshape(-1, 2, 2)[place]
        self.scales = np.array([tree.scale for tree in self.trees])[place]
        self.has_pieces = np.array([tree.has_pieces for tree in self.trees], bool)[place]
        traits = contents.traits
        culls = traits["cull_front"] * CULLS_FRONT + traits["cull_back"] * CULLS_BACK
        # A ray inside glass must meet its far side.
        sides = (traits["clockwise"] * CLOCKWISE + culls * ~traits["transmission"]).astype(np.int32)
        sides[contents.see_through | traits["transmission"]] |= LETS_LIGHT_BY
        self.sides = sides[:1] if (sides == sides[:1]).all() else sides


def _extent(array: NDArray[Any]) -> tuple[int, int]:
    return array.ctypes.data, len(array)


_meshes = Derived[_Meshes]()
_tracers = {exact: Derived[Tracer]() for exact in (False, True)}


def scene_tracer(layout: Layout, scene: PackedScene, exact_spheres: bool, threads: int) -> Tracer:
    """The trees of a scene. Rays that start on rasterized surfaces must meet spheres as meshes, not exactly."""

    def build() -> Tracer:
        meshes = _meshes.get(scene.contents, None, lambda: _Meshes(layout, scene.contents, threads))
        with np.errstate(over="ignore", invalid="ignore"):
            return _build(scene, meshes, exact_spheres, threads).keep(meshes)

    return _tracers[exact_spheres].get(scene, None, build)


def _build(scene: PackedScene, meshes: _Meshes, exact_spheres: bool, threads: int) -> Tracer:
    center = working_origin(*scene.bounds)
    members = _members(scene, meshes, center, exact_spheres)
    x, y, z = scene.bounds[1] - scene.bounds[0]
    most = len(members) + _MOST_EXTRA_PARTS * (len(meshes.rows) > 1)
    items, parts = Item.scratch(most), Part.scratch(most)
    items = items[: _list_parts.run(members, (x * y + y * z + z * x) * _LARGEST_PART, items, parts)]
    nodes, runs = build_tree(items, 0, threads)
    return Tracer(
        center=[*center, 0.0],
        size=min(abs(scene.bounds - center).max(), 1e30),
        nodes=nodes,
        parts=parts.take(items["number"][runs[:, 0]]),
        members=members,
        sides=meshes.sides,
        kinds=int(np.bitwise_or.reduce(members["kind"], initial=0)),
    )


def _members(scene: PackedScene, meshes: _Meshes, center: NDArray[np.float64], exact_spheres: bool) -> NDArray[Any]:
    contents, rows, members = scene.contents, meshes.rows, Member.table(len(scene.instances))
    world_from_tree = scene.instances["rows"][rows]
    world_from_tree[:, :3, :3] /= meshes.scales[:, None, None]
    has_size = _thicken(world_from_tree)
    tree_from_world = np.linalg.inv(world_from_tree)
    forth, back = tree_from_world[:, :3, :3], world_from_tree[:, :3, :3]

    members["nodes"][rows], members["leaves"][rows] = meshes.arrays.swapaxes(0, 1)
    members["space"][rows] = _space_numbers(world_from_tree, meshes.arrays[:, 1, 1])
    traits = contents.traits[rows]
    kinds = np.where(contents.see_through[rows], SEE_THROUGH, np.where(traits["transmission"], GLASS, OPAQUE))
    kinds |= np.where(contents.is_varied[rows] | meshes.has_pieces, VARIED, EVEN) * (kinds != OPAQUE)
    members["kind"][rows] = kinds * has_size * (meshes.arrays[:, 1, 1] > 0)
    members["radius"][rows] = scene.instances["radius"][rows] * meshes.scales * exact_spheres
    members["tree_from_world"][rows] = tree_from_world.swapaxes(1, 2)
    members["axes"][rows, :, :3] = forth.swapaxes(1, 2)
    members["normal_axes"][rows, :, :3] = forth
    members["blur"][rows, :, :3] = (abs(back) @ abs(forth)).swapaxes(1, 2)
    world_from_tree[:, :3, 3] -= center
    members["top_from_tree"][rows, :, :3] = world_from_tree[:, :3].swapaxes(1, 2)
    return members


def _thicken(matrices: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Make every matrix invertible, and return which of them had any size to begin with."""
    sizes = abs(matrices[:, :3, :3]).max(axis=(1, 2), initial=0)
    has_size: NDArray[np.bool_] = (sizes > 1e-30) & np.isfinite(matrices).all(axis=(1, 2))
    matrices[~has_size], sizes[~has_size] = np.eye(4), 1
    flat = abs(np.linalg.det(matrices[:, :3, :3] / sizes[:, None, None])) < _THINNEST**2
    if flat.any():
        turn, lengths, turn_first = np.linalg.svd(matrices[flat, :3, :3])
        least = _THINNEST * np.maximum(lengths[:, 1:2], _THINNEST * lengths[:, :1])
        matrices[flat, :3, :3] = turn * np.maximum(lengths, least)[:, None] @ turn_first
    return has_size


def _space_numbers(matrices: NDArray[np.float64], weights: NDArray[Any]) -> NDArray[np.int64]:
    """Instances share a number with the one before them, or with the heaviest, if they have its matrix."""
    numbers = np.zeros(len(matrices), np.int64)
    if len(matrices):
        numbers[1:] = (matrices[1:] != matrices[:-1]).any(axis=(1, 2)).cumsum()
        heaviest = weights.argmax()
        numbers[(matrices == matrices[heaviest]).all(axis=(1, 2))] = numbers[heaviest]
    return numbers


@kernel
def _list_parts(members: Array[Member], largest_area: float, items: Array[Item], parts: Array[Part]) -> int:
    count = 0
    for number in range(len(members)):
        member = members[number]
        if member.kind:
            low, high = (
                (Float4(-member.radius), Float4(member.radius)) if member.radius else box_of_node(member.nodes[0])
            )
            count = _add_part(member, number, 0, low, high, items, parts, count)

    # Parts that are too large give way to their children, which go on the end of the list and are looked at in turn.
    index = kept = 0
    while index < count:
        item = items[index]
        instance, root = parts[index].instance, parts[index].root
        member = members[instance]
        can_open = root >= 0 and not member.radius and count + WIDTH <= len(items)
        if can_open and half_area(item.low, item.high) > largest_area:
            for place in each_bit(bits(member.nodes[root].child != NO_CHILD)):
                slot = lane(member.nodes[root], place)
                count = _add_part(member, instance, slot.child, slot.low, slot.high, items, parts, count)
        elif half_area(item.low, item.high) < inf:
            items[kept].low, items[kept].high, items[kept].number = item.low, item.high, index
            kept += 1
        index += 1
    return kept


@inline
def _add_part(
    member: Member, instance: int, root: int, low: Float4, high: Float4, items: Array[Item], parts: Array[Part], at: int
) -> int:
    columns, middle, half = member.top_from_tree, (low + high) * 0.5, (high - low) * 0.5
    middle = columns[0] * middle.x + columns[1] * middle.y + columns[2] * middle.z + columns[3]
    half = abs(columns[0]) * half.x + abs(columns[1]) * half.y + abs(columns[2]) * half.z
    items[at].low, items[at].high, items[at].number = middle - half, middle + half, at
    part = parts[at]
    part.nodes, part.leaves, part.root, part.instance = member.nodes, member.leaves, root, instance
    part.space, part.kind, part.radius = member.space, member.kind, member.radius
    return at + 1
