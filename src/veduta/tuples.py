"""Vector and rotation arithmetic on tuples of floats. Nothing here checks its arguments.

For one camera or one node, plain floats are several times as fast as NumPy calls.
"""

from collections.abc import Sequence
from math import acos, hypot, sin

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Entries = tuple[float, ...]
"""A matrix, row after row."""


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    ax, ay, az = a
    bx, by, bz = b
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


def unit(vector: Vector) -> Vector:
    x, y, z = vector
    length = hypot(x, y, z)
    return x / length, y / length, z / length


def unit_quaternion(x: float, y: float, z: float, w: float) -> Quaternion:
    length = hypot(x, y, z, w)
    return x / length, y / length, z / length, w / length


def product(a: Quaternion, b: Quaternion) -> Quaternion:
    """The rotation `b` followed by `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return unit_quaternion(
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def slerp(start: Sequence[float], end: Sequence[float], share: float) -> Quaternion:
    """The rotation `share` of the way along the shorter arc between two unit quaternions (Shoemake 1985)."""
    ax, ay, az, aw = start
    bx, by, bz, bw = end
    cosine = ax * bx + ay * by + az * bz + aw * bw
    angle = acos(min(abs(cosine), 1.0))
    a, b = (sin((1 - share) * angle), sin(share * angle)) if angle > 1e-6 else (1 - share, share)
    if cosine < 0:  # -end is the same rotation, and nearer
        b = -b
    return unit_quaternion(a * ax + b * bx, a * ay + b * by, a * az + b * bz, a * aw + b * bw)


def linear_part(rotation: Quaternion, scale: Vector = (1.0, 1.0, 1.0)) -> Entries:
    """The 3x3 matrix that scales and then rotates."""
    x, y, z, w = rotation
    sx, sy, sz = scale
    return (
        (1 - 2 * (y * y + z * z)) * sx, 2 * (x * y - z * w) * sy, 2 * (x * z + y * w) * sz,
        2 * (x * y + z * w) * sx, (1 - 2 * (x * x + z * z)) * sy, 2 * (y * z - x * w) * sz,
        2 * (x * z - y * w) * sx, 2 * (y * z + x * w) * sy, (1 - 2 * (x * x + y * y)) * sz,
    )  # fmt: skip


def affine(linear: Entries, position: Vector) -> Entries:
    """The 4x4 matrix that applies a 3x3 one and then moves."""
    a, b, c, d, e, f, g, h, i = linear
    x, y, z = position
    return a, b, c, x, d, e, f, y, g, h, i, z, 0.0, 0.0, 0.0, 1.0


def quaternion_of(rows: Sequence[Sequence[float]]) -> Quaternion:
    """The quaternion of a rotation matrix (Shepperd 1978)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rows
    # Each of these is the quaternion times four times one of its own parts; the largest part loses least to rounding.
    multiples = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    return unit_quaternion(*multiples[max(range(4), key=lambda part: multiples[part][part])])


def default_right(up: Vector) -> Vector:
    """What counts as right when nothing else decides it: +X, unless that is up."""
    return (1.0, 0.0, 0.0) if abs(up[0]) < 0.9 else (0.0, 1.0, 0.0)


def view_matrix(eye: Vector, back: Vector, up: Vector) -> Entries:
    """The 4x4 view_from_world of a camera that looks against `back`. Both directions have length 1."""
    right = cross(up, back)
    if hypot(*right) < 1e-12:  # looking straight along up
        right = default_right(up)
    up = unit(cross(back, right))
    right = cross(up, back)
    return (*right, -dot(right, eye), *up, -dot(up, eye), *back, -dot(back, eye), 0.0, 0.0, 0.0, 1.0)


def perspective_matrix(
    x_scale: float, y_scale: float, x_shift: float, y_shift: float, near: float, far: float, skew: float = 0.0
) -> Entries:
    """An OpenGL perspective projection. Written with near / far, so that `far` may be infinite."""
    ratio = near / far
    return (
        x_scale, skew, x_shift, 0.0,
        0.0, y_scale, y_shift, 0.0,
        0.0, 0.0, (ratio + 1) / (ratio - 1), 2 * near / (ratio - 1),
        0.0, 0.0, -1.0, 0.0,
    )  # fmt: skip


def orthographic_matrix(left: float, right: float, bottom: float, top: float, near: float, far: float) -> Entries:
    """An OpenGL orthographic projection."""
    width, height, depth = right - left, top - bottom, far - near
    return (
        2 / width, 0.0, 0.0, -(right + left) / width,
        0.0, 2 / height, 0.0, -(top + bottom) / height,
        0.0, 0.0, -2 / depth, -(far + near) / depth,
        0.0, 0.0, 0.0, 1.0,
    )  # fmt: skip
