"""From a hit to the surface there: its place, its normal and its colours."""

from math import inf
from typing import NamedTuple

from veduta.packing.materials import Finish
from veduta.packing.shapes import TRIANGLES, Shape
from veduta.packing.world import Instance, World
from veduta.shading.barycentrics import (
    Weights,
    change_along,
    change_of,
    cross_triangle,
    interpolate,
    nearest_on_segment,
)
from veduta.shading.hits import Hits
from veduta.shading.textures import Lookup, texture_color
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Float4, Int, Int4, Vec3, bits, first_bit, mask_of, maximum, minimum, sqrt, where
from veduta.simd.memory import Array, gather, lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp, cross, dot, normalize, transform_direction


class Surface(Record):
    """Sixteen points on one instance. Both normals are on the side that the ray came from."""

    position: Vec3
    face_normal: Vec3  # of any length
    normal: Vec3  # of length 1
    weight_b: Float
    weight_c: Float
    u: Float
    v: Float
    albedo: Vec3
    alpha: Float
    emission: Vec3
    ink: Float  # how much of the pixel a wireframe's edge covers


class _Steps(Record):
    """How the weights change from one pixel to the next."""

    b_across: Float
    c_across: Float
    b_down: Float
    c_down: Float


class _Face(NamedTuple):
    number: Int
    i: Int  # its vertices
    j: Int
    k: Int
    is_shared: bool  # by all lanes, as a large face often is; then nothing need be gathered
    shared: Int4  # its vertices instead


class _Row(NamedTuple):
    xyz: Vec3
    w: Float


class _Corners(NamedTuple):
    a: _Row
    b: _Row
    c: _Row


@inline
def _fetch(rows: Array[Float4], index: Int) -> _Row:
    x, y, z, w = gather(rows, index)
    return _Row(Vec3(x, y, z), w)


@inline
def _spread(row: Float4) -> _Row:
    return _Row(Vec3(row), Float(row.w))


@inline
def _fetch_corners(rows: Array[Float4], face: _Face) -> _Corners:
    if face.is_shared:
        return _Corners(_spread(rows[face.shared.x]), _spread(rows[face.shared.y]), _spread(rows[face.shared.z]))
    return _Corners(_fetch(rows, face.i), _fetch(rows, face.j), _fetch(rows, face.k))


@inline
def _fetch_face(shape: Shape, hits: Hits, lanes: int) -> _Face:
    first = lane(hits, first_bit(lanes)).face
    number = where(mask_of(lanes), hits.face, first)
    if not bits(number != first):
        return _Face(number, number, number, number, True, shape.faces[first])
    i, j, k, _ = gather(shape.faces, number)
    return _Face(number, i, j, k, False, shape.faces[first])


@kernel
def find_surface(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """Fill `surface` for those `lanes` of `hits`, which must all be on `instance`. Other lanes get rubbish."""
    shape, finish, at, steps = instance.shape, instance.finish, local(Lookup), local(_Steps)
    face = _fetch_face(shape, hits, lanes)

    # Find the ray's place on the face, and how that moves from pixel to pixel.
    points = _fetch_corners(shape.positions, face)
    weights = _place_on_face(world, instance, hits, points, steps, surface)
    surface.weight_b, surface.weight_c = weights
    if finish.ink_width > 0.0:
        surface.ink = _edge_coverage(weights, steps, finish.ink_width * (shape.kind == TRIANGLES))

    # Interpolate what the vertices carry.
    if len(shape.normals):
        at.u, at.u_across, at.u_down = _with_steps(weights, steps, points.a.w, points.b.w, points.c.w)
        normals = _fetch_corners(shape.normals, face)
        at.v, at.v_across, at.v_down = _with_steps(weights, steps, normals.a.w, normals.b.w, normals.c.w)
        smooth = interpolate(weights, normals.a.xyz, normals.b.xyz, normals.c.xyz)
        normal = surface.face_normal if finish.flat else _smooth_normal(instance, smooth, surface.face_normal)
    else:
        at.u = at.v = at.u_across = at.v_across = at.u_down = at.v_down = Float(0.0)
        normal = surface.face_normal
    surface.normal, surface.u, surface.v = normalize(normal), at.u, at.v

    # Multiply up the colours.
    surface.albedo, surface.alpha, surface.emission = finish.color, Float(finish.alpha), finish.emissive
    if len(shape.colors):
        colors = _fetch_corners(shape.colors, face)
        shares = Weights(Float(0.0), Float(1.0)) if finish.flat else weights
        surface.albedo *= interpolate(shares, colors.a.xyz, colors.b.xyz, colors.c.xyz)
        surface.alpha *= interpolate(shares, colors.a.w, colors.b.w, colors.c.w)
    if len(shape.face_colors):
        color = _fetch(shape.face_colors, face.number)
        surface.albedo *= color.xyz
        surface.alpha *= color.w
    if finish.textured:
        _apply_textures(finish, instance.see_through, at, surface)
    if not instance.see_through:
        surface.alpha = Float(1.0)
    elif finish.cutout:
        surface.alpha = Float(surface.alpha >= finish.cutoff)


@inline
def _place_on_face(
    world: World, instance: Instance, hits: Hits, points: _Corners, steps: _Steps, surface: Surface
) -> Weights:
    """Set `steps`, and the surface's position and face normal."""
    ab = transform_direction(instance.axes, points.b.xyz - points.a.xyz)
    ac = transform_direction(instance.axes, points.c.xyz - points.a.xyz)
    a = transform_direction(instance.axes, points.a.xyz) + Vec3(instance.origin - world.pivot)
    if instance.shape.kind != TRIANGLES:
        weights = nearest_on_segment(hits, a, ab)
        surface.position, surface.face_normal = a + ab * weights.b, -hits.direction
        steps.b_across = steps.c_across = steps.b_down = steps.c_down = Float(0.0)
        return weights

    normal = cross(ab, ac)
    facing = dot(normal, hits.direction)
    surface.face_normal = where(abs(facing) > TINY, where(facing > 0.0, -normal, normal), -hits.direction)
    crossing = cross_triangle(hits, a, ab, ac, normal)
    surface.position = a + change_of(crossing.weights, ab, ac)
    if instance.finish.textured or instance.finish.ink_width > 0.0:
        steps.b_across, steps.c_across = change_along(crossing, hits, hits.across)
        steps.b_down, steps.c_down = change_along(crossing, hits, hits.down)
    else:
        steps.b_across = steps.c_across = steps.b_down = steps.c_down = Float(0.0)
    return crossing.weights


@inline
def _smooth_normal(instance: Instance, in_shape: Vec3, face_normal: Vec3) -> Vec3:
    """An interpolated normal wherever it is a direction at all, turned to the face normal's side."""
    normal = transform_direction(instance.normal_axes, in_shape)
    squared = dot(normal, normal)
    turned = where(dot(normal, face_normal) < 0.0, -normal, normal)
    return where((squared > TINY) & (squared < inf), turned, face_normal)


@inline
def _with_steps(weights: Weights, steps: _Steps, a: Float, b: Float, c: Float) -> tuple[Float, Float, Float]:
    """A value between three corners', and its change to the next pixel across and down."""
    across, down = Weights(steps.b_across, steps.c_across), Weights(steps.b_down, steps.c_down)
    return interpolate(weights, a, b, c), change_of(across, b - a, c - a), change_of(down, b - a, c - a)


@inline
def _apply_textures(finish: Finish, with_alpha: bool, at: Lookup, surface: Surface) -> None:
    if finish.color_map:
        surface.albedo *= texture_color(finish.color_map, at)
    if finish.emissive_map:
        surface.emission *= texture_color(finish.emissive_map, at)
    if with_alpha and finish.alpha_map:
        surface.alpha *= _as_alpha(texture_color(finish.alpha_map, at))
    if with_alpha and finish.opacity_map:
        surface.alpha *= _as_alpha(texture_color(finish.opacity_map, at))


@inline
def _as_alpha(grey: Vec3) -> Float:
    return minimum(grey.x * 1.000001, 1.0)  # filtering rounds, and must not open an opaque texel


@inline
def _edge_coverage(weights: Weights, steps: _Steps, width: float) -> Float:
    """Edges are painted as part of the surface, so they cannot fight it for depth (Bærentzen and others 2006)."""
    to_side_b = _pixels_to_zero(weights.b, steps.b_across, steps.b_down)
    to_side_c = _pixels_to_zero(weights.c, steps.c_across, steps.c_down)
    to_side_a = _pixels_to_zero(
        1.0 - weights.b - weights.c, steps.b_across + steps.c_across, steps.b_down + steps.c_down
    )
    return clamp(0.5 * width + 0.5 - minimum(to_side_a, minimum(to_side_b, to_side_c)), 0.0, minimum(width, 1.0))


@inline
def _pixels_to_zero(weight: Float, across: Float, down: Float) -> Float:
    return weight / sqrt(maximum(across * across + down * down, TINY))
