"""Vector algebra on lanes."""

from typing import TypeVar

from veduta.simd.kernels import inline
from veduta.simd.lanes import (
    Double4,
    Float,
    Float4,
    Int,
    Number,
    Reals,
    Vec3,
    fma,
    largest,
    maximum,
    minimum,
    smallest,
    sqrt,
)
from veduta.simd.memory import Array, gather

Quad = TypeVar("Quad", Float4, Double4)
TINY = 1e-36  # keeps a division finite without being a denormal number, which would be slow


@inline
def dot(a: Vec3, b: Vec3) -> Float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inline
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inline
def length(v: Vec3) -> Float:
    return sqrt(dot(v, v))


@inline
def normalize(v: Vec3) -> Vec3:
    """`v` at length 1. A zero vector stays zero."""
    return v * (1.0 / sqrt(maximum(dot(v, v), TINY)))


@inline
def reflect(v: Vec3, normal: Vec3) -> Vec3:
    """`v` after bouncing off a plane with this unit normal."""
    return v - normal * (2.0 * dot(v, normal))


@inline
def largest_part(v: Vec3) -> Float:
    return maximum(maximum(v.x, v.y), v.z)


@inline
def smallest_part(v: Vec3) -> Float:
    return minimum(minimum(v.x, v.y), v.z)


@inline
def smallest_lanes(v: Vec3) -> Float4:
    """The low corner of the box round sixteen points."""
    return Float4(smallest(v.x), smallest(v.y), smallest(v.z), 0.0)


@inline
def largest_lanes(v: Vec3) -> Float4:
    return Float4(largest(v.x), largest(v.y), largest(v.z), 0.0)


@inline
def mix(a: Reals, b: Reals, share: Float) -> Reals:
    """`a` where `share` is 0, and `b` where it is 1."""
    return a + (b - a) * share


@inline
def clamp(x: Number, low: Number | float, high: Number | float) -> Number:
    """`x` held between two bounds. NaN becomes `low`."""
    return minimum(maximum(x, low), high)


@inline
def transform_direction(columns: Array[Float4] | Array[Vec3], v: Vec3) -> Vec3:
    """A 3x3 matrix, or one for each lane, times `v`."""
    return Vec3(columns[0]) * v.x + Vec3(columns[1]) * v.y + Vec3(columns[2]) * v.z


@inline
def affine(row: Float4, p: Vec3) -> Float:
    """`row` times (x, y, z, 1). Equal points give equal bits wherever this is used, so shared corners stay shared."""
    return fma(p.x, row.x, fma(p.y, row.y, fma(p.z, row.z, row.w)))


@inline
def row_times_matrix(row: Double4, rows: Array[Double4]) -> Double4:
    return fma(rows[0], row.x, fma(rows[1], row.y, fma(rows[2], row.z, rows[3] * row.w)))


@inline
def dot4(a: Quad, b: Quad) -> float:
    return fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, a.w * b.w)))


@inline
def gather_xyz(vectors: Array[Float4], index: Int) -> Vec3:
    x, y, z, _ = gather(vectors, index)
    return Vec3(x, y, z)
