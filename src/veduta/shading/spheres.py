"""Exact spheres, centred on their own origin."""

from math import pi

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Mask, Vec3, maximum, sqrt
from veduta.simd.series import atan2
from veduta.simd.vectors import dot


@inline
def cross_sphere(origin: Vec3, direction: Vec3, radius: float) -> tuple[Float, Float, Mask]:
    """The distance to the middle of the chord, half its length, and whether there is one.

    Going by the ray's closest point keeps a small, distant sphere round (Haines and others 2019).
    """
    per_length = 1.0 / dot(direction, direction)
    middle = -dot(origin, direction) * per_length
    closest = origin + direction * middle
    squared = (radius * radius - dot(closest, closest)) * per_length
    return middle, sqrt(maximum(squared, 0.0)), squared >= 0.0


@inline
def sphere_uv(point: Vec3) -> tuple[Float, Float]:
    """Longitude and latitude of a point on the unit sphere, as `veduta.sphere` lays them out."""
    from_axis = sqrt(point.x * point.x + point.z * point.z)
    return 0.5 + atan2(point.x, point.z) * (0.5 / pi), atan2(from_axis, point.y) * (1.0 / pi)


@inline
def sphere_uv_step(point: Vec3, direction: Vec3, shift: Vec3) -> tuple[Float, Float]:
    """How those change when the ray that meets `point` is shifted sideways."""
    step = shift - direction * (dot(point, shift) / dot(point, direction))
    squared = maximum(point.x * point.x + point.z * point.z, 1e-12)
    return (point.z * step.x - point.x * step.z) / squared * (0.5 / pi), -step.y / sqrt(squared) * (1.0 / pi)
