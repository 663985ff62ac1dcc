"""Where a camera stands. Each kind gives a view_from_world matrix, once the scene's up and the aspect are known."""

from __future__ import annotations

from math import cos, radians, sin, tan
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from veduta import tuples
from veduta.scene.extents import Extent
from veduta.transform import Floats, apply, decompose, to_matrix
from veduta.tuples import Entries, Vector

UP_AXES: dict[str, Vector] = {
    "+x": (1.0, 0.0, 0.0),
    "-x": (-1.0, 0.0, 0.0),
    "+y": (0.0, 1.0, 0.0),
    "-y": (0.0, -1.0, 0.0),
    "+z": (0.0, 0.0, 1.0),
    "-z": (0.0, 0.0, -1.0),
}
_FILL = 0.9  # the share of the picture's width or height that a framed scene takes

# Framing reads every vertex, so each state of a scene remembers the last answer.
_last_framing: WeakKeyDictionary[Extent, tuple[object, Entries]] = WeakKeyDictionary()


class Fixed(NamedTuple):
    view_from_world: Entries

    def view(self, scene_up: Vector, aspect: float) -> Entries:
        return self.view_from_world


class LookAt(NamedTuple):
    eye: Vector
    back: Vector
    up: Vector | None

    def view(self, scene_up: Vector, aspect: float) -> Entries:
        return tuples.view_matrix(self.eye, self.back, self.up or scene_up)


class Framing(NamedTuple):
    """Stands just far enough away to see all of `extent`, in the middle of the picture."""

    extent: Extent
    up: Vector
    azimuth: float
    elevation: float
    fov: float

    def view(self, scene_up: Vector, aspect: float) -> Entries:
        question = (*self[1:], aspect)
        last = _last_framing.get(self.extent)
        if last is None or last[0] != question:
            axes = self._axes()
            slope = _FILL * tan(radians(self.fov) / 2)
            x, y, z = _fit(self.extent, axes, (slope * aspect, slope))
            last = _last_framing[self.extent] = question, tuples.affine(tuple(axes.ravel().tolist()), (-x, -y, -z))
        return last[1]

    def _axes(self) -> np.ndarray:
        """The camera's right, up and back, as rows."""
        right = tuples.default_right(self.up)
        azimuth, elevation = radians(self.azimuth), radians(self.elevation)
        turn = np.array([[cos(azimuth), 0, -sin(azimuth)], [0, 1, 0], [sin(azimuth), 0, cos(azimuth)]])
        tilt = np.array([[1, 0, 0], [0, cos(elevation), -sin(elevation)], [0, sin(elevation), cos(elevation)]])
        return np.asarray(tilt @ turn @ np.array([right, self.up, tuples.cross(right, self.up)]))


class Carried(NamedTuple):
    """Another pose, moved and turned by a node. A scale moves the eye but does not distort the view."""

    pose: Pose
    up: Vector
    world_from_local: Floats

    def view(self, scene_up: Vector, aspect: float) -> Entries:
        view_from_local = np.reshape(self.pose.view(self.up, aspect), (4, 4))
        eye = apply(self.world_from_local, np.linalg.inv(view_from_local)[:3, 3])
        axes = view_from_local[:3, :3] @ to_matrix(decompose(self.world_from_local)[1]).T
        return tuples.affine(tuple(axes.ravel().tolist()), (-axes @ eye).tolist())


Pose = Fixed | LookAt | Framing | Carried


def _fit(extent: Extent, axes: np.ndarray, slopes: tuple[float, float]) -> Vector:
    """The eye, along `axes`, from which the scene is centred and reaches one of the half-angle tangents `slopes`."""
    if extent.loose_bounds is None:
        return 0.0, 0.0, 1.0
    low, high = extent.loose_bounds
    size = float((high - low).max())
    if size <= 1e-13 * abs(high).max():  # a single point, give or take rounding
        x, y, z = (axes @ high).tolist()
        return x, y, z + max(1.0, 1e-6 * abs(high).max())

    def touching(sx: float, sy: float) -> list[list[float]]:
        """The vertices that the right, left, top and bottom of a frustum of these slopes touch, and the nearest."""
        normals = np.array([(1, 0, sx), (-1, 0, sx), (0, 1, sy), (0, -1, sy), (0, 0, 1)])
        return list((extent.farthest(normals @ axes) @ axes.T).tolist())

    # Two opposite sides, pushed in until they touch, meet at the nearest depth from which that axis fits.
    right, left, top, bottom, nearest = touching(*slopes)
    depth = max(
        ((right[0] - left[0]) / slopes[0] + right[2] + left[2]) / 2,
        ((top[1] - bottom[1]) / slopes[1] + top[2] + bottom[2]) / 2,
        nearest[2] + 0.01 * size,  # something that points at the camera must not touch it
    )
    # The other axis has room to spare. Narrow its slope until both sides touch, which centres it in the picture too.
    sx, sy = slopes
    for _ in range(8):
        previous = sx, sy
        sx = (right[0] - left[0]) / (2 * depth - right[2] - left[2])
        sy = (top[1] - bottom[1]) / (2 * depth - top[2] - bottom[2])
        if abs(sx - previous[0]) < 1e-3 * slopes[0] and abs(sy - previous[1]) < 1e-3 * slopes[1]:
            break
        right, left, top, bottom, _nearest = touching(sx, sy)
    return right[0] - sx * (depth - right[2]), top[1] - sy * (depth - top[2]), depth
