"""Ready-made geometry, centred on the origin with +Y as its axis. Textures read upright from outside."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_array, as_factors, as_integer, as_non_negative, as_positive, refusal
from veduta.scene.geometry import Geometry, Lines, Mesh
from veduta.scene.materials import Material

_MAX_SEGMENTS = 4096
_QUAD_UV = np.array([(0, 1), (1, 1), (1, 0), (0, 0)])  # counter-clockwise from the bottom left
_QUAD_FACES = np.array([(0, 1, 2), (0, 2, 3)])
_X, _Y, _Z = np.eye(3)


class Sphere(Mesh):
    """A mesh that remembers it is a sphere round the origin, so that rays can meet it exactly."""

    def __init__(self, radius: float = 1.0, *, segments: int = 64, material: Material | None = None) -> None:
        self._radius: float | None = as_positive(radius, "radius")
        rings = max(_as_segments(segments) // 2, 2)
        down = np.linspace(0, np.pi, rings + 1)
        outward = np.column_stack((np.sin(down), np.cos(down)))
        outward[-1, 0] = 0  # sin(pi) is not quite 0
        super().__init__(**_revolve([(outward * self._radius, outward)], segments), material=material)

    @property
    def radius(self) -> float | None:
        """None once the vertices, faces, normals or UVs have been replaced."""
        return self._radius

    def become(self, source: Geometry, **arrays: NDArray[Any] | None) -> None:
        super().become(source, **arrays)
        if arrays.keys() - {"carried"}:
            self._radius = None

    def _before_replacing(self, name: str, value: Any) -> None:
        super()._before_replacing(name, value)
        if name in ("vertices", "faces", "normals", "uv"):
            self._radius = None


def sphere(radius: float = 1.0, *, segments: int = 64, material: Material | None = None) -> Sphere:
    """A sphere with `segments` round its equator. Its UVs suit a world map, whose middle faces +Z."""
    return Sphere(radius, segments=segments, material=material)


def box(extents: ArrayLike = 1.0, *, material: Material | None = None) -> Mesh:
    """A box with these full side lengths: two triangles, and the whole texture, on +X, -X, +Y, -Y, +Z and -Z."""
    sides = np.array([as_non_negative(side, "extents") for side in as_factors(extents, "extents")])
    normals, ups = np.array([_X, -_X, _Y, -_Y, _Z, -_Z]), np.array([_Y, _Y, -_Z, _Z, _Y, _Y])
    corners = _quads(normals, ups) + normals[:, None] / 2
    return Mesh(
        corners.reshape(-1, 3) * sides,
        (_QUAD_FACES + 4 * np.arange(6)[:, None, None]).reshape(-1, 3),
        normals=normals.repeat(4, axis=0),
        uv=np.tile(_QUAD_UV, (6, 1)),
        material=material,
    )


def plane(extents: ArrayLike = 1.0, *, material: Material | None = None) -> Mesh:
    """A rectangle that faces +Y, with full side lengths along X and Z. The texture's top is toward -Z."""
    sides = as_array(extents, "extents")
    if sides.shape not in ((), (2,)):
        raise refusal("extents", "one side length, or two", extents)
    width, depth = (as_positive(side, "extents") for side in np.broadcast_to(sides, 2).tolist())
    corners = _quads(_Y[None], -_Z[None])[0] * (width, 0, depth)
    return Mesh(corners, _QUAD_FACES, normals=[_Y] * 4, uv=_QUAD_UV, material=material)


def cylinder(radius: float = 0.5, height: float = 1.0, *, segments: int = 64, material: Material | None = None) -> Mesh:
    """A closed cylinder."""
    r, y = as_positive(radius, "radius"), as_positive(height, "height") / 2
    return Mesh(**_revolve(_straight((0, y), (r, y), (r, -y), (0, -y)), segments), material=material)


def cone(radius: float = 0.5, height: float = 1.0, *, segments: int = 64, material: Material | None = None) -> Mesh:
    """A closed cone, with its tip at +height / 2."""
    r, y = as_positive(radius, "radius"), as_positive(height, "height") / 2
    return Mesh(**_revolve(_straight((0, y), (r, -y), (0, -y)), segments), material=material)


def torus(
    radius: float = 1.0, tube_radius: float = 0.25, *, segments: int = 64, material: Material | None = None
) -> Mesh:
    """A ring in the XZ plane. `radius` reaches the middle of the tube."""
    round_tube = _turn(max(_as_segments(segments) // 2, 3))
    outward = round_tube[:, ::-1] * (1, -1)  # from the inner rim, over the top
    outline = outward * as_positive(tube_radius, "tube_radius") + (as_positive(radius, "radius"), 0)
    return Mesh(**_revolve([(outline, outward)], segments), material=material)


def axes(length: float = 1.0, *, width: float = 2.0) -> Lines:
    """Red, green and blue lines from the origin along +X, +Y and +Z."""
    ends = np.zeros((6, 3))
    ends[1::2] = np.eye(3) * as_positive(length, "length")
    return Lines(ends, np.arange(6).reshape(3, 2), colors=np.eye(3).repeat(2, axis=0), width=width)


def grid(size: float = 10.0, divisions: int = 10, *, width: float = 1.0, material: Material | None = None) -> Lines:
    """A square of lines in the XZ plane, `size` across, with `divisions` cells along each side."""
    half = as_positive(size, "size") / 2
    steps = np.linspace(-half, half, as_integer(divisions, "divisions", 1, _MAX_SEGMENTS) + 1)
    along_z = np.array([(x, 0, z) for x in steps for z in (-half, half)])
    ends = np.concatenate((along_z, along_z[:, ::-1]))
    return Lines(ends, np.arange(len(ends)).reshape(-1, 2), width=width, material=material)


def _as_segments(segments: int) -> int:
    return as_integer(segments, "segments", 3, _MAX_SEGMENTS)


def _quads(normals: NDArray[Any], ups: NDArray[Any]) -> NDArray[Any]:
    """The (n, 4, 3) corners of unit squares round the origin."""
    right, up = _QUAD_UV[:, :1] - 0.5, 0.5 - _QUAD_UV[:, 1:]
    return np.asarray(right * np.cross(ups, normals)[:, None] + up * ups[:, None])


def _turn(steps: int) -> NDArray[Any]:
    """(sine, cosine) from -180 to 180 degrees. The last row equals the first exactly, so that seams close."""
    angles = (np.arange(steps + 1) % steps / steps - 0.5) * 2 * np.pi
    return np.column_stack((np.sin(angles), np.cos(angles)))


Strip = tuple[NDArray[Any], NDArray[Any]]
"""A smooth piece of outline, from the top down: its (distance from the axis, height) points, and their normals."""


def _straight(*corners: tuple[float, float]) -> list[Strip]:
    """An outline with a crease at every corner."""
    points = np.array(corners, np.float64)
    steps = np.diff(points, axis=0)
    normals = steps[:, ::-1] * (-1, 1) / np.hypot(*steps.T)[:, None]
    return [(points[index : index + 2], np.array([normal, normal])) for index, normal in enumerate(normals)]


def _revolve(strips: list[Strip], segments: int) -> dict[str, Any]:
    """The arrays of the mesh that an outline sweeps out round the Y axis."""
    sine, cosine = _turn(_as_segments(segments)).T
    pieces, count = [], 0
    for outline, outward in strips:
        vertices, normals = (
            np.stack(np.broadcast_arrays(out[:, None] * sine, up[:, None], out[:, None] * cosine), axis=-1)
            for out, up in (outline.T, outward.T)
        )
        if outward[:, 0].any():
            uv = np.stack(np.meshgrid(np.linspace(0, 1, segments + 1), np.linspace(0, 1, len(outline))), axis=-1)
        else:  # a flat cap shows a disc cut from the texture
            uv = 0.5 + vertices[..., ::2] * (1, outward[0, 1]) / (2 * outline[:, 0].max())
        index = count + np.arange(len(outline) * (segments + 1)).reshape(len(outline), -1)
        top_left, top_right, low_left, low_right = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
        # A triangle with two corners on the axis has no area.
        lower = np.stack((top_left, low_left, low_right), axis=-1)[outline[1:, 0] != 0]
        upper = np.stack((top_left, low_right, top_right), axis=-1)[outline[:-1, 0] != 0]
        pieces.append((vertices, np.concatenate((lower, upper)), normals, uv))
        count += index.size
    return {
        name: np.concatenate([array.reshape(-1, array.shape[-1]) for array in arrays])
        for name, arrays in zip(("vertices", "faces", "normals", "uv"), zip(*pieces, strict=True), strict=True)
    }
