"""The watertight test of a ray against a triangle (Woop, Benthin and Wald 2013).

The corners are projected along the ray onto a plane, each by itself, and the ray is inside if three edge functions
agree in sign. Two triangles on one edge compute exactly opposite values for it, so no ray slips between them.
Either the rays or the triangles may be the same in every lane.
"""

from typing import NamedTuple

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Mask, Vec3, fma, maximum, minimum, rounded_product, where
from veduta.simd.vectors import clamp, dot


class Sights(NamedTuple):
    """A ray, and the functions of an offset from its origin that give the two coordinates on that plane."""

    origin: Vec3
    direction: Vec3
    to_x: Vec3
    to_y: Vec3


class Edges(NamedTuple):
    """The edge function opposite each corner, which goes with that corner's weight."""

    a: Float
    b: Float
    c: Float


@inline
def sights_of(origin: Vec3, direction: Vec3, inverse: Vec3) -> Sights:
    """Shear along the axis on which the ray moves fastest."""
    size = abs(direction)
    along_x = (size.x > size.y) & (size.x > size.z)
    along_y = ~along_x & (size.y > size.z)
    x, y, z = direction.x, direction.y, direction.z
    to_x = where(along_y, Vec3(0.0, -z * inverse.y, 1.0), Vec3(1.0, 0.0, -x * inverse.z))
    to_y = where(along_y, Vec3(1.0, -x * inverse.y, 0.0), Vec3(0.0, 1.0, -y * inverse.z))
    to_x = where(along_x, Vec3(-y * inverse.x, 1.0, 0.0), to_x)
    to_y = where(along_x, Vec3(-z * inverse.x, 0.0, 1.0), to_y)
    return Sights(origin, direction, to_x, to_y)


@inline
def _project(ray: Sights, corner: Vec3) -> tuple[Float, Float]:
    p, to_x, to_y = corner - ray.origin, ray.to_x, ray.to_y
    return fma(p.x, to_x.x, fma(p.y, to_x.y, p.z * to_x.z)), fma(p.x, to_y.x, fma(p.y, to_y.y, p.z * to_y.z))


@inline
def _edge(px: Float, py: Float, qx: Float, qy: Float) -> Float:
    return rounded_product(px, qy) - rounded_product(py, qx)


@inline
def find_edges(ray: Sights, a: Vec3, b: Vec3, c: Vec3) -> tuple[Edges, Mask]:
    """The edge functions, and whether the ray's line passes through the triangle."""
    (ax, ay), (bx, by), (cx, cy) = _project(ray, a), _project(ray, b), _project(ray, c)
    edges = Edges(_edge(bx, by, cx, cy), _edge(cx, cy, ax, ay), _edge(ax, ay, bx, by))
    least, most = minimum(edges.a, minimum(edges.b, edges.c)), maximum(edges.a, maximum(edges.b, edges.c))
    return edges, (least >= 0.0) ^ (most <= 0.0)  # both hold only for a triangle that is seen edge-on


@inline
def owns_crossing(ray: Sights, a: Vec3, b: Vec3, c: Vec3) -> Mask:
    """Of the triangles that share an edge or a corner exactly on the ray, this holds for only one.

    It is the one that the ray would be in if it moved a little along x, and far less along y.
    """
    (ax, ay), (bx, by), (cx, cy) = _project(ray, a), _project(ray, b), _project(ray, c)
    is_left = _is_left(ax, ay, bx, by)
    return ~(is_left ^ _is_left(bx, by, cx, cy)) & ~(is_left ^ _is_left(cx, cy, ax, ay))


@inline
def _is_left(px: Float, py: Float, qx: Float, qy: Float) -> Mask:
    edge = _edge(px, py, qx, qy)
    return where(edge != 0.0, edge, where(py != qy, py - qy, qx - px)) > 0.0


@inline
def _difference_of_products(a: Float, b: Float, c: Float, d: Float) -> Float:
    """a * b - c * d without cancellation (Kahan), so that a sliver's plane is as good as any other's."""
    product = rounded_product(c, d)
    return fma(a, b, -product) - fma(c, d, -product)


@inline
def reach_plane(ray: Sights, a: Vec3, b: Vec3, c: Vec3) -> tuple[Float, Vec3, Float]:
    """The distance to the triangle, its normal, and that times the direction."""
    u, v = b - a, c - a
    normal = Vec3(
        _difference_of_products(u.y, v.z, u.z, v.y),
        _difference_of_products(u.z, v.x, u.x, v.z),
        _difference_of_products(u.x, v.y, u.y, v.x),
    )
    facing, offset = dot(normal, ray.direction), a - ray.origin

    # A grazing ray could meet the plane anywhere, so hold it between the corners.
    per_length = 1.0 / dot(ray.direction, ray.direction)
    to_a, to_b, to_c = dot(offset, ray.direction), dot(u, ray.direction), dot(v, ray.direction)
    least, most = to_a + minimum(minimum(to_b, to_c), 0.0), to_a + maximum(maximum(to_b, to_c), 0.0)
    return clamp(dot(normal, offset) / facing, least * per_length, most * per_length), normal, facing
