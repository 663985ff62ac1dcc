"""From a shape's own coordinates to the picture, and planes that bound a part of the picture."""

from typing import Annotated

from veduta.packing.lenses import Lens, key_of_depth
from veduta.packing.world import Instance
from veduta.raster.clusters import Boxes
from veduta.simd.kernels import inline
from veduta.simd.lanes import Double4, Float, Float4, Vec3, bits, minimum
from veduta.simd.memory import Array
from veduta.simd.records import Record
from veduta.simd.vectors import affine, dot, dot4, row_times_matrix

PLANES = 6


class Projection(Record):
    """One instance through the lens: the rows that give X, Y and D, and then 1."""

    exact: Annotated[Array[Double4], 4]
    rounded: Annotated[Array[Float4], 4]


@inline
def set_projection(projection: Projection, lens: Lens, instance: Instance) -> None:
    for row in range(4):
        projection.exact[row] = row_times_matrix(lens.rows[row], instance.rows) if row < 3 else instance.rows[row]
        projection.rounded[row] = Float4(projection.exact[row])


@inline
def to_lens(projection: Projection, point: Vec3) -> Vec3:
    rows = projection.rounded
    return Vec3(affine(rows[0], point), affine(rows[1], point), affine(rows[2], point))


@inline
def to_picture(lens: Lens, point: Vec3) -> Vec3:
    """The perspective divide: from (X, Y, D) to a pixel and a key."""
    key = key_of_depth(lens, point.z)
    shrink = key if lens.perspective else Float(1.0)
    return Vec3(point.x * shrink, point.y * shrink, key)


@inline
def exactly_in_picture(lens: Lens, projection: Projection, point: Double4) -> Float4:
    """Both steps for one point, in double precision."""
    rows = projection.exact
    key = key_of_depth(lens, dot4(rows[2], point))
    shrink = key if lens.perspective else 1.0
    return Float4(dot4(rows[0], point) * shrink, dot4(rows[1], point) * shrink, key, 0.0)


@inline
def set_planes(planes: Array[Double4], lens: Lens, projection: Projection, window: Float4) -> None:
    """The near and far planes and the four sides of a window (left, top, right, bottom), in the shape's coordinates.

    Each is positive on the inner side. Near comes first, so that clipping is soon rid of what is behind the eye.
    """
    rows = projection.exact
    divisor = rows[2] if lens.perspective else rows[3]
    planes[0], planes[1] = row_times_matrix(lens.depth_planes[0], rows), row_times_matrix(lens.depth_planes[1], rows)
    planes[2], planes[3] = rows[0] - divisor * window.x, rows[1] - divisor * window.y
    planes[4], planes[5] = divisor * window.z - rows[0], divisor * window.w - rows[1]


@inline
def set_far_plane(planes: Array[Double4], projection: Projection, depth: float) -> None:
    planes[1] = projection.exact[3] * depth - projection.exact[2]


@inline
def boxes_within(planes: Array[Double4], boxes: Boxes) -> int:
    """The boxes that lie wholly outside none of the planes."""
    least = Float(0.0)
    for index in range(PLANES):
        plane = Float4(planes[index])
        least = minimum(affine(plane, boxes.center) + dot(Vec3(abs(plane)), boxes.half), least)
    return bits(least >= 0.0)
