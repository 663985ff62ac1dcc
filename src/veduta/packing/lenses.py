"""A camera for kernels.

A lens takes a point to (X, Y, D), where D is its depth. Its pixel is (X / D, Y / D) under perspective and (X, Y)
without, counted from the picture's top-left corner. Depth is never squeezed between near and far, so neither costs
any precision. With distortion, that is the straight pixel (see `distortion`), and only rays can find surfaces.
"""

from collections.abc import Callable
from math import hypot, inf
from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray

from veduta.errors import SceneError
from veduta.packing.distortion import Pixels, Warp, pack_warp, straighten
from veduta.packing.units import FARTHEST
from veduta.scene.cameras import Camera
from veduta.simd.kernels import inline
from veduta.simd.lanes import Double4, Float, Float4, Vec3
from veduta.simd.memory import Array, Uniform3, local
from veduta.simd.records import Record

Depth = TypeVar("Depth", float, Float)


class Lens(Record):
    rows: Annotated[Array[Double4], 3]  # X, Y and D from a point of the world
    depth_planes: Annotated[Array[Double4], 2]  # near and far, as functions of (X, Y, D, 1) that are positive between
    # Depths between these are surely between the planes, which may slant.
    safe_near: float
    safe_far: float
    perspective: bool
    mirrored: bool
    width: int
    height: int
    window: Float4  # left, top, right and bottom of the straight pixels that may be seen
    # The reverse: at depth 1, pixel (x, y) is at x * across + y * down + ahead from the world's pivot.
    across: Uniform3
    down: Uniform3
    ahead: Uniform3
    pixel_size: float  # the length of `across`
    # Unset, and so never compiled, without distortion.
    warp: Warp
    straighten: Callable[[Warp, Pixels], int]


class PackedLens:
    """A `Lens` for a resolved camera, a picture's size and a world's working scale."""

    def __init__(self, camera: Camera, size: tuple[int, int], scale: float) -> None:
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                self._pack(camera, size, scale)
        except (FloatingPointError, np.linalg.LinAlgError):
            raise SceneError("camera is degenerate, or out of all proportion to the scene; check its numbers") from None

    def _pack(self, camera: Camera, size: tuple[int, int], scale: float) -> None:
        self.view, projection = camera.matrices(size)
        width, height = size
        x_row, y_row, z_row, w_row = projection
        w_length = hypot(*w_row[:3].tolist())
        perspective = w_length > 0
        rows = np.array([(w_row + x_row) * (width / 2), (w_row - y_row) * (height / 2), w_row])
        rows /= w_length if perspective else w_row[3]
        if not perspective:
            rows[:2] /= scale  # pixels stay pixels, whatever the scale
            rows[2] = 0, 0, -1, 0

        deepest = FARTHEST * min(scale, 1.0)
        near, far = (min(max(depth * scale, -deepest), deepest) for depth in _depth_range(camera))
        planes = np.array([(0, 0, 1, -near), (0, 0, -1, far)])
        if any(z_row[:2].tolist()) or (perspective and any(w_row[[0, 1, 3]].tolist())):
            planes = np.array([w_row + z_row, w_row - z_row]) @ np.linalg.inv([*rows * scale, (0, 0, 0, 1)])
            near, far = inf, -inf

        rows = rows @ self.view
        rows[:, 3] *= scale
        reverse = np.linalg.inv(rows[:, :3])
        self.pivot: NDArray[np.float64] = -reverse @ rows[:, 3]
        across, down, ahead = reverse.T.tolist()
        self.record = Lens(
            rows=rows,
            depth_planes=planes,
            safe_near=near,
            safe_far=far,
            perspective=perspective,
            mirrored=_determinant(across, down, ahead) < 0,
            width=width,
            height=height,
            window=(0, 0, width, height),
            across=across,
            down=down,
            ahead=ahead,
            pixel_size=hypot(*across),
        )
        self.is_distorted = camera.distortion is not None
        if camera.distortion is not None:
            intrinsics = camera.to_opencv(size, pixel_center=0.5)[0]
            center = intrinsics[:2, 2]
            half = abs(intrinsics[:2, :2]).sum(axis=1) * camera.distortion.widest_slope
            warp = pack_warp(camera.distortion, intrinsics, size)
            self.record.set(warp=warp, straighten=straighten, window=[*(center - half), *(center + half)])


def _depth_range(camera: Camera) -> tuple[float, float]:
    assert camera.near is not None and camera.far is not None, "the camera must be resolved"
    return camera.near, camera.far


def _determinant(a: list[float], b: list[float], c: list[float]) -> float:
    return sum(a[i] * (b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2]) for i in range(3))


@inline
def pixel_rays(lens: Lens, x: Float, y: Float) -> tuple[Vec3, Vec3]:
    """The origins and directions of the rays through points of the picture. Distance along them is depth.

    Where a distorting lens sees nothing, the direction is zero.
    """
    if lens.straighten:
        direction, _, _ = bent_rays(lens, x, y)
        return Vec3(0.0), direction
    spread = lens.across * x + lens.down * y
    if lens.perspective:
        return Vec3(0.0), spread + lens.ahead
    return spread, lens.ahead


@inline
def bent_rays(lens: Lens, x: Float, y: Float) -> tuple[Vec3, Vec3, Vec3]:
    """The directions through a distorting lens, and how they change to the next pixel across and down."""
    pixels = local(Pixels)
    pixels.at = Vec3(x, y, 1.0)
    lens.straighten(lens.warp, pixels)
    direction = (_spread(lens, pixels.at) + lens.ahead) * pixels.at.z
    return direction, _spread(lens, pixels.across), _spread(lens, pixels.down)


@inline
def _spread(lens: Lens, pixel: Vec3) -> Vec3:
    return lens.across * pixel.x + lens.down * pixel.y


@inline
def key_of_depth(lens: Lens, depth: Depth) -> Depth:
    """A key is larger for nearer points, and varies linearly across a triangle in the picture. This undoes itself."""
    return 1.0 / depth if lens.perspective else -depth
