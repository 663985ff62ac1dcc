"""Where on its triangle a ray lands.

Meeting the ray with the triangle in space gives weights that are right under perspective, whether the triangle was
found by a ray or by the rasterizer, and however it was clipped.
"""

from typing import NamedTuple

from veduta.shading.hits import Hits, Surface
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Reals, Vec3, maximum
from veduta.simd.vectors import TINY, clamp, cross, dot


class Weights(NamedTuple):
    """The shares of the second and third corners, or a change in them. The first corner has the rest."""

    b: Float
    c: Float


class Crossing(NamedTuple):
    """Moving a ray sideways by `step` changes its weights by dot(step, to_b) and dot(step, to_c)."""

    weights: Weights
    distance: Float
    to_b: Vec3
    to_c: Vec3


@inline
def cross_triangle(hits: Hits, a: Vec3, ab: Vec3, ac: Vec3, normal: Vec3) -> Crossing:
    """Cramer's rule, as in Möller and Trumbore 1997. `normal` is cross(ab, ac)."""
    offset, inverse = hits.origin - a, -1.0 / dot(hits.direction, normal)
    to_b, to_c = cross(hits.direction, ac) * inverse, cross(ab, hits.direction) * inverse
    b = clamp(dot(offset, to_b), 0.0, 1.0)  # snapping to the sub-pixel grid lets a ray just miss its triangle
    c = clamp(dot(offset, to_c), 0.0, 1.0 - b)
    return Crossing(Weights(b, c), dot(offset, normal) * inverse, to_b, to_c)


@inline
def nearest_on_segment(hits: Hits, a: Vec3, ab: Vec3) -> Weights:
    """Where the ray comes closest to a line segment, or to a point if `ab` is zero."""
    side = cross(hits.direction, ab)
    along = dot(cross(hits.direction, hits.origin - a), side) / maximum(dot(side, side), TINY)
    return Weights(clamp(along, 0.0, 1.0), Float(0.0))


@inline
def change_along(crossing: Crossing, hits: Hits, axis: Vec3) -> Weights:
    """How the weights change from this pixel to the next along `hits.across` or `hits.down` (Igehy 1999)."""
    size = hits.width + crossing.distance * hits.growth
    return Weights(dot(axis, crossing.to_b) * size, dot(axis, crossing.to_c) * size)


@inline
def step_across(surface: Surface) -> Weights:
    return Weights(surface.b_across, surface.c_across)


@inline
def step_down(surface: Surface) -> Weights:
    return Weights(surface.b_down, surface.c_down)


@inline
def change_of(weights: Weights, ab: Reals, ac: Reals) -> Reals:
    return ab * weights.b + ac * weights.c


@inline
def interpolate(weights: Weights, a: Reals, b: Reals, c: Reals) -> Reals:
    return a + change_of(weights, b - a, c - a)
