"""What bends a mesh: its morph targets and their weights, and its skin."""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np

from veduta.formats.gltf.accessors import finite_values
from veduta.formats.gltf.attributes import Attributes
from veduta.formats.gltf.buffers import Buffers
from veduta.formats.gltf.fields import Fields
from veduta.scene.deformations import Deformation, MorphTarget
from veduta.scene.geometry import Geometry
from veduta.scene.graph import Node
from veduta.scene.skins import Influences, Skin

_MORPHED = {"POSITION": "vertices", "NORMAL": "normals", "TANGENT": "tangents"}


def read_deformation(primitive: Fields, attributes: Attributes, geometry: Geometry) -> Deformation | None:
    """The morph targets and joint weights of a primitive, if it has either."""
    targets = tuple(_target(target, attributes) for target in primitive.children("targets"))
    influences = _influences(primitive, attributes)
    if influences is not None:
        primitive.reserve(influences.nbytes)
    return Deformation(geometry, len(geometry.vertices), targets, influences) if targets or influences else None


def _target(target: Fields, attributes: Attributes) -> MorphTarget:
    if "TEXCOORD_0" in target or "COLOR_0" in target:
        target.source.omit("morphing of colours and texture coordinates")
    return {field: attributes.read_target(target, name) for name, field in _MORPHED.items() if name in target}


def _influences(primitive: Fields, attributes: Attributes) -> Influences | None:
    sets = list(takewhile(lambda n: f"JOINTS_{n}" in attributes and f"WEIGHTS_{n}" in attributes, count()))
    if not sets:
        return None
    joints = np.hstack([attributes.read(f"JOINTS_{n}", "VEC4", normalized=False) for n in sets])
    weights = np.hstack([attributes.read(f"WEIGHTS_{n}", "VEC4", normalized=True) for n in sets])
    if not (np.isfinite(weights).all() and joints.min() >= 0 and joints.max() < 2**24):
        raise primitive.error("its joints must be indices, and its weights finite")
    return Influences(joints.astype(np.int32), weights)


def read_weights(node: Fields) -> tuple[float, ...]:
    """The weights that the morph targets of a node's mesh start with."""
    mesh = node.follow("mesh", "meshes")
    targets = max((len(primitive.children("targets")) for primitive in mesh.children("primitives")), default=0)
    given = (node if "weights" in node else mesh).number_list("weights")
    return (given + (0.0,) * targets)[:targets]


def read_skin(buffers: Buffers, entry: Fields, nodes: Mapping[Fields, Node]) -> Skin:
    """The skin, on the `nodes` that were made from each entry."""
    joints = tuple(nodes[joint] for joint in entry.follow_all("joints", "nodes"))
    entry.reserve(128 * len(joints))
    matrices = np.tile(np.eye(4), (len(joints), 1, 1))
    if "inverseBindMatrices" in entry:
        by_column = finite_values(buffers, entry.follow("inverseBindMatrices", "accessors"), "MAT4")
        if len(by_column) < len(joints):
            raise entry.error(f"it has {len(joints):,} joints but {len(by_column):,} inverse bind matrices")
        matrices[:, :3] = by_column[: len(joints)].reshape(-1, 4, 4).mT[:, :3]
    return Skin(joints, matrices)
