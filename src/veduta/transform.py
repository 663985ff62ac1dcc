"""Rotations, 4x4 transforms and projections, as float64 arrays.

Axes are right-handed, vectors are columns, angles are degrees and quaternions are (x, y, z, w). A `rotation` argument
is a quaternion, a 3x3 matrix or a SciPy `Rotation`. Projections follow OpenGL: the camera looks along -Z, and what it
sees lands in the cube from -1 to 1.
"""

from math import atan2, cos, degrees, hypot, isfinite, radians, remainder, sin, tan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta import tuples
from veduta.arguments import (
    as_affine,
    as_array,
    as_choice,
    as_direction,
    as_factors,
    as_far,
    as_fov,
    as_matrix,
    as_number,
    as_points,
    as_positive,
    as_vector,
    refusal,
)
from veduta.errors import SceneError
from veduta.tuples import Entries, Quaternion, Vector

__all__ = [
    "apply", "axis_angle", "compose", "decompose", "euler", "frustum", "look_at", "multiply", "normal_matrix",
    "orthographic", "perspective", "rotate", "scale", "slerp", "squeeze", "to_axis_angle", "to_euler", "to_matrix",
    "to_quaternion", "translate",
]  # fmt: skip

Floats = NDArray[np.float64]

ORDERS = ("xyz", "xzy", "yxz", "yzx", "zxy", "zyx")


# Rotations


def axis_angle(axis: ArrayLike, degrees: float) -> Floats:
    """The quaternion that turns about `axis`, counter-clockwise as seen from its tip."""
    x, y, z = as_direction(axis, "axis")
    half = radians(as_number(degrees, "degrees")) / 2
    return np.array((x * sin(half), y * sin(half), z * sin(half), cos(half)))


def euler(degrees_xyz: ArrayLike, order: str, *, axes: str = "body") -> Floats:
    """The quaternion of three turns, made in `order` about the "body" axes, which turn along, or the "world" axes.

    The angles are always given as (about X, about Y, about Z), whatever the order.
    """
    angles = as_vector(degrees_xyz, "degrees_xyz")
    rotation = (0.0, 0.0, 0.0, 1.0)
    for axis in _world_order(order, axes):
        half = radians(angles[axis]) / 2
        x, y, z = (sin(half) if each == axis else 0.0 for each in range(3))
        rotation = tuples.product((x, y, z, cos(half)), rotation)
    return np.array(rotation)


def to_euler(rotation: Any, order: str, *, axes: str = "body") -> Floats:
    """The angles (about X, about Y, about Z) from which `euler` makes this rotation (Bernardes and Viollet 2022).

    The middle turn is within ±90. At gimbal lock, where the other two share an axis, the last turn is 0.
    """
    q = as_rotation(rotation)
    i, j, k = _world_order(order, axes)
    parity = (i - j) * (j - k) * (k - i) // 2
    a, b, c, d = q[3] - q[j], q[i] + parity * q[k], q[3] + q[j], parity * q[k] - q[i]
    half_sum, half_difference = atan2(b, a), atan2(d, c)
    tie = 1 if axes == "body" else -1
    if hypot(c, d) < 1e-9:
        half_difference = tie * half_sum
    elif hypot(a, b) < 1e-9:
        half_sum = tie * half_difference
    angles = np.empty(3)
    angles[i] = remainder(degrees(half_sum - half_difference), 360)
    angles[j] = degrees(2 * atan2(hypot(c, d), hypot(a, b))) - 90
    angles[k] = remainder(degrees(half_sum + half_difference) * parity, 360)
    return angles


def to_axis_angle(rotation: Any) -> tuple[Floats, float]:
    """A rotation's unit axis, and its angle from 0 to 180."""
    x, y, z, w = to_quaternion(rotation).tolist()
    sine = hypot(x, y, z)
    return np.array(tuples.unit((x, y, z)) if sine else (1.0, 0.0, 0.0)), degrees(2 * atan2(sine, w))


def to_quaternion(rotation: Any) -> Floats:
    """A rotation's unit quaternion. Of the two that mean the same, this is the one with w ≥ 0."""
    quaternion = np.array(as_rotation(rotation))
    return -quaternion if quaternion[3] < 0 else quaternion


def to_matrix(rotation: Any) -> Floats:
    """A rotation's 3x3 matrix."""
    return np.array(tuples.linear_part(as_rotation(rotation))).reshape(3, 3)


def multiply(second: Any, first: Any) -> Floats:
    """The quaternion of the rotation `first` followed by `second`, in the order of a matrix product."""
    return np.array(tuples.product(as_rotation(second, "second"), as_rotation(first, "first")))


def slerp(start: Any, end: Any, fraction: float) -> Floats:
    """The quaternion `fraction` of the way along the shortest turn from `start` to `end`, at constant speed."""
    return np.array(tuples.slerp(as_rotation(start, "start"), as_rotation(end, "end"), as_number(fraction, "fraction")))


def as_rotation(value: Any, name: str = "rotation") -> Quaternion:
    """Check any form of rotation, and give its unit quaternion as plain floats."""
    array = as_array(value.as_quat() if hasattr(value, "as_quat") else value, name)
    if array.shape == (4,):
        parts = array.tolist()
        length = hypot(*parts)
        if length == 0 or not isfinite(length):
            raise refusal(name, "a finite quaternion of some length", array)
        return tuples.unit_quaternion(*parts)
    if array.shape != (3, 3):
        raise refusal(name, "a quaternion (see axis_angle and euler), a 3x3 matrix or one SciPy Rotation", value)
    matrix = as_matrix(array, name, 3)
    # The tolerance admits a matrix that was printed with two decimals.
    if abs(matrix.T @ matrix - np.eye(3)).max() > 0.02 or np.linalg.det(matrix) < 0:
        raise SceneError(f"{name} must only rotate, but this matrix scales, shears or mirrors; use a 4x4 matrix")
    return tuples.quaternion_of(matrix.tolist())


def _world_order(order: str, axes: str) -> list[int]:
    """Turns about the body's axes equal the same turns about the world's, in reverse."""
    letters = as_choice(order.lower() if isinstance(order, str) else order, "order", ORDERS)
    indices = ["xyz".index(letter) for letter in letters]
    return indices[::-1] if as_choice(axes, "axes", ("body", "world")) == "body" else indices


# Transforms


def compose(position: ArrayLike = (0, 0, 0), rotation: Any = (0, 0, 0, 1), scale: ArrayLike = 1) -> Floats:
    """The 4x4 matrix that scales, then rotates, then moves."""
    linear = tuples.linear_part(as_rotation(rotation), as_factors(scale, "scale"))
    return _square(tuples.affine(linear, as_vector(position, "position")))


def decompose(matrix: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The (position, quaternion, scale) that `compose` takes. A mirror becomes a negative X scale; shear is lost."""
    rows = np.array(as_affine(matrix, "matrix"))
    linear = rows[:, :3]
    factors = np.hypot.reduce(linear, axis=0)  # squares could overflow
    if np.linalg.slogdet(linear).sign < 0:
        factors[0] *= -1
    # The nearest rotation, which exists even if an axis was scaled to nothing.
    left, _, right = np.linalg.svd(linear / np.where(factors == 0, 1, factors))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    return rows[:, 3].copy(), to_quaternion(left @ right), factors


def translate(offset: ArrayLike) -> Floats:
    """The 4x4 matrix that moves by `offset`."""
    return compose(position=as_vector(offset, "offset"))


def rotate(rotation: Any) -> Floats:
    """The 4x4 matrix of a rotation."""
    return compose(rotation=rotation)


def scale(factors: ArrayLike) -> Floats:
    """The 4x4 matrix that scales by one factor, or by one for each axis."""
    return compose(scale=as_factors(factors, "factors"))


def apply(matrix: ArrayLike, points: ArrayLike) -> Floats:
    """Transform points of shape (..., 3) by a 4x4 matrix, and divide by w."""
    square = as_matrix(matrix, "matrix")
    moved = as_points(points, "points") @ square[:, :3].T + square[:, 3]
    return moved[..., :3] / moved[..., 3:]


def normal_matrix(matrix: ArrayLike) -> Floats:
    """The 3x3 matrix that carries normals when `matrix` (3x3 or 4x4) carries points: its inverse transpose.

    A matrix that flattens space has no inverse, and gives its cofactors, which still point the right way.
    """
    array = as_array(matrix, "matrix")
    x, y, z = as_matrix(array, "matrix", 3 if array.shape == (3, 3) else 4)[:3, :3]
    cofactors: Floats = np.cross((y, z, x), (z, x, y))
    return cofactors / (float(x @ cofactors[0]) or 1.0)


# Cameras


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Floats:
    """The view_from_world matrix of a camera at `eye`. It may look straight along `up`."""
    return _square(tuples.view_matrix(*as_sightline(eye, target), as_direction(up, "up")))


def as_sightline(eye: Any, target: Any) -> tuple[Vector, Vector]:
    """Check a camera's two points, and give the eye and the unit vector from the target back to it."""
    start, end = as_vector(eye, "eye"), as_vector(target, "target")
    if start == end:
        raise SceneError(f"eye and target must differ, but both are {start}")
    return start, tuples.unit((start[0] - end[0], start[1] - end[1], start[2] - end[2]))


def perspective(fov: float, aspect: float, near: float, far: float) -> Floats:
    """A perspective projection in closed form. `fov` is vertical, `aspect` is width / height, `far` may be infinite."""
    focal = 1 / tan(radians(as_fov(fov)) / 2)
    return _square(tuples.perspective_matrix(focal / as_positive(aspect, "aspect"), focal, 0, 0, *_depths(near, far)))


def frustum(left: float, right: float, bottom: float, top: float, near: float, far: float) -> Floats:
    """A perspective projection through a window on the near plane, which may be off centre."""
    near, far = _depths(near, far)
    window = orthographic(left, right, bottom, top, -1, 1)
    (x_scale, x_shift), (y_scale, y_shift) = window[0, [0, 3]], window[1, [1, 3]]
    return _square(tuples.perspective_matrix(near * x_scale, near * y_scale, -x_shift, -y_shift, near, far))


def orthographic(left: float, right: float, bottom: float, top: float, near: float, far: float) -> Floats:
    """The projection that maps a box onto the cube. `near` and `far` are distances along -Z."""
    x, y, z = _span(left=left, right=right), _span(bottom=bottom, top=top), _span(near=near, far=far)
    return _square(tuples.orthographic_matrix(*x, *y, *z))


def squeeze(near: float, far: float) -> Floats:
    """The matrix that squeezes a frustum into a box, leaving the near plane and the far plane's depth as they are.

    `orthographic(left, right, bottom, top, near, far) @ squeeze(near, far)` is the `frustum` of the same numbers.
    """
    near, far = _depths(near, as_number(far, "far"))
    return np.array([[near, 0, 0, 0], [0, near, 0, 0], [0, 0, near + far, near * far], [0, 0, -1, 0]])


def _span(**ends: float) -> tuple[float, float]:
    start, end = (as_number(value, name) for name, value in ends.items())
    if start == end:
        raise SceneError(f"{' and '.join(ends)} must differ, but both are {start:g}")
    return start, end


def _depths(near: float, far: float) -> tuple[float, float]:
    near = as_positive(near, "near")
    return near, as_far(far, near)


def _square(entries: Entries) -> Floats:
    return np.array(entries, np.float64).reshape(4, 4)
