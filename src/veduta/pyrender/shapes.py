"""Primitives and textures as Veduta's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import veduta as vd
from veduta.arguments import refusal
from veduta.pyrender.constants import GLTF, RenderFlags
from veduta.pyrender.fields import Floats
from veduta.pyrender.primitive import Primitive
from veduta.pyrender.texture import Texture

Geometry = vd.Mesh | vd.Lines | vd.Points

LINE_WIDTH = 1.001  # above 1 a line is a rectangle, as a multisampled one is in OpenGL

_WRAPS = {GLTF.REPEAT: "repeat", GLTF.CLAMP_TO_EDGE: "clamp", GLTF.MIRRORED_REPEAT: "mirror"}
_NORMAL_LENGTH = 0.05  # of the primitive's diagonal
_MANY_POSES, _FEW_ROWS = 1000, 256  # copying this many vertices or indices costs about as much as making a node


class Shape:
    """A primitive's geometry, and what its material must know of it."""

    def __init__(self, primitive: Primitive, point_size: float) -> None:
        colors, self.brightness, self.has_alpha = primitive.color_0, 1.0, False
        if colors is not None and len(colors):
            # Veduta's vertex colours end at 1, so the material makes up for any excess.
            self.brightness, self.has_alpha = max(float(colors[:, :3].max()), 1.0), bool(colors[:, 3].min() < 1)
            colors = (colors / np.array([self.brightness] * 3 + [1], np.float32)).clip(0, 1)
        self.geometry = _geometry(primitive, colors, point_size)
        if primitive.poses is not None and self.merges(primitive):
            self.geometry = _merged(self.geometry, primitive.poses)
        self.has_normals = primitive.normals is not None
        self.has_uv = isinstance(self.geometry, vd.Mesh) and self.geometry.uv is not None

    @staticmethod
    def merges(primitive: Primitive) -> bool:
        """Whether the geometry holds a copy at each of the primitive's `poses`, rather than being instanced."""
        rows = max(len(primitive.positions), 0 if primitive.indices is None else primitive.indices.size)
        return primitive.poses is not None and len(primitive.poses) > _MANY_POSES and rows <= _FEW_ROWS


def _geometry(primitive: Primitive, colors: Any, point_size: float) -> Geometry:
    positions, normals, mode = primitive.positions, primitive.normals, primitive.mode
    order = np.arange(len(positions)) if primitive.indices is None else primitive.indices.ravel()
    if mode >= GLTF.TRIANGLES:
        uv = None if primitive.texcoord_0 is None else primitive.texcoord_0 * (1, -1) + (0, 1)
        return vd.Mesh(positions, _faces(order, mode), normals=normals, uv=uv, colors=colors, crease_angle=0)
    if mode != GLTF.POINTS:
        return vd.Lines(
            positions, _segments(order, mode), colors=colors, width=LINE_WIDTH, attributes=_carrying(normals)
        )
    if not ((order >= 0) & (order < len(positions))).all():
        raise refusal("indices", f"from 0 to {len(positions) - 1:,}", order)
    rows = slice(None) if primitive.indices is None else order.astype(np.intp)
    normals, colors = (None if each is None else each[rows] for each in (normals, colors))
    return vd.Points(positions[rows], colors=colors, size=point_size, attributes=_carrying(normals))


def _merged(geometry: Geometry, poses: Floats) -> Geometry:
    """One geometry that looks like a copy of this one at each pose."""
    linear, copies = poses[:, :3, :3].astype(np.float64), len(poses)
    is_mirrored = np.linalg.det(linear)[:, None, None] < 0
    vertices = (geometry.vertices @ linear.mT + poses[:, None, :3, 3]).reshape(-1, 3)
    colors = None if geometry.colors is None else np.tile(geometry.colors, (copies, 1))
    if (normals := _normals_of(geometry)) is not None:
        cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]) * np.where(is_mirrored, -1, 1)
        cofactors /= abs(cofactors).max(axis=(1, 2), keepdims=True, initial=1e-300)
        normals = (normals @ cofactors.mT).reshape(-1, 3)
    firsts = np.arange(copies)[:, None, None] * len(geometry.vertices)
    if isinstance(geometry, vd.Mesh):
        faces = np.where(is_mirrored, geometry.faces[:, ::-1], geometry.faces) + firsts
        uv = None if geometry.uv is None else np.tile(geometry.uv, (copies, 1))
        return vd.Mesh(vertices, faces.reshape(-1, 3), normals=normals, uv=uv, colors=colors, crease_angle=0)
    if isinstance(geometry, vd.Lines):
        segments = (geometry.segments + firsts).reshape(-1, 2)
        return vd.Lines(vertices, segments, colors=colors, width=LINE_WIDTH, attributes=_carrying(normals))
    return vd.Points(vertices, colors=colors, size=geometry.size, attributes=_carrying(normals))


def _carrying(normals: Floats | None) -> dict[str, Floats] | None:
    """Lines and points have no normals of their own, so the shader gets them as an attribute."""
    return None if normals is None else {"given_normal": normals}


def _normals_of(geometry: Geometry) -> Floats | None:
    return geometry.normals if isinstance(geometry, vd.Mesh) else geometry.attributes.get("given_normal")


def _faces(order: NDArray[Any], mode: int) -> NDArray[Any]:
    if mode == GLTF.TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    faces = np.column_stack([order[:-2], order[1:-1], order[2:]])
    if mode == GLTF.TRIANGLE_FAN:
        faces[:, 0] = order[:1]
    else:
        faces[1::2] = faces[1::2, ::-1].copy()  # every other face of a strip would be clockwise
    return faces


def _segments(order: NDArray[Any], mode: int) -> NDArray[Any]:
    if mode == GLTF.LINES:
        return order[: len(order) // 2 * 2].reshape(-1, 2)
    loop = np.column_stack([order, np.roll(order, -1)])
    return loop if mode == GLTF.LINE_LOOP else loop[:-1]


def normal_lines(geometry: Geometry, diagonal: float, flags: int) -> vd.Lines:
    """A short line out of each vertex, or each face, or both."""
    starts, directions = [np.zeros((0, 3))], [np.zeros((0, 3))]
    if flags & RenderFlags.VERTEX_NORMALS and (normals := _normals_of(geometry)) is not None:
        starts.append(geometry.vertices.astype(np.float64))
        directions.append(normals.astype(np.float64))
    if flags & RenderFlags.FACE_NORMALS and isinstance(geometry, vd.Mesh):
        a, b, c = geometry.vertices[geometry.faces.T]
        starts.append((a + b + c) / 3)
        directions.append(np.cross(b - a, c - a))
    start, direction = np.concatenate(starts), np.concatenate(directions)
    length = np.linalg.norm(direction, axis=1, keepdims=True)
    end = start + direction * (_NORMAL_LENGTH * diagonal / np.where(length > 0, length, 1))
    return vd.Lines(np.concatenate([start, end]), np.arange(2 * len(start)).reshape(2, -1).T)


class Picture:
    """A texture's image, and whether any of it is see-through."""

    def __init__(self, texture: Texture) -> None:
        self.texture, self.has_alpha = _texture_of(texture), texture.is_transparent()


def _texture_of(texture: Texture) -> vd.Texture:
    """Veduta has one filter for both directions, so a nearest `magFilter` decides for both."""
    sampler, pixels = texture.sampler, texture.source
    if pixels is None:
        raise refusal("a material's Texture", "given a source", None)
    if pixels.shape[2:] == (2,):  # Veduta would read two channels as grey and alpha
        pixels = pixels[..., [0, 1, 1]]
    if not {sampler.wrapS, sampler.wrapT} <= _WRAPS.keys():
        raise refusal("wrapS and wrapT", "REPEAT, CLAMP_TO_EDGE or MIRRORED_REPEAT", (sampler.wrapS, sampler.wrapT))
    smooth = "bilinear" if sampler.minFilter in (GLTF.NEAREST, GLTF.LINEAR) else "trilinear"
    wrap = _WRAPS[sampler.wrapS], _WRAPS[sampler.wrapT]
    return vd.Texture(pixels, wrap=wrap, filter="nearest" if sampler.magFilter == GLTF.NEAREST else smooth)
