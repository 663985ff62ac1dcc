"""From a hit to the surface there: its place, its normal and its colours."""

from math import inf
from typing import NamedTuple

from veduta.packing.materials import Finish
from veduta.packing.shapes import TRIANGLES
from veduta.packing.world import Instance, World
from veduta.shading.barycentrics import (
    Crossing,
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
from veduta.simd.lanes import Float, Float4, Int, Vec3, first_bit, mask_of, maximum, minimum, sqrt, where
from veduta.simd.memory import Array, gather, lane, local
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp, cross, dot, normalize, transform_direction


class Surface(Record):
    """Sixteen points on one instance. Both normals have length 1 and are on the side that the ray came from."""

    position: Vec3
    face_normal: Vec3
    normal: Vec3
    weight_b: Float
    weight_c: Float
    u: Float
    v: Float
    albedo: Vec3
    alpha: Float
    emission: Vec3
    ink: Float  # how much of the pixel a wireframe's edge covers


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
def _fetch_corners(rows: Array[Float4], i: Int, j: Int, k: Int) -> _Corners:
    return _Corners(_fetch(rows, i), _fetch(rows, j), _fetch(rows, k))


@kernel
def find_surface(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """Fill `surface` for those `lanes` of `hits`, which must all be on `instance`. Other lanes get rubbish."""
    shape, finish, at = instance.shape, instance.finish, local(Lookup)
    face = where(mask_of(lanes), hits.face, lane(hits, first_bit(lanes)).face)
    i, j, k, _ = gather(shape.faces, face)

    # Place the face in the world, and find the ray's place on it.
    points = _fetch_corners(shape.positions, i, j, k)
    a = transform_direction(instance.axes, points.a.xyz) + Vec3(instance.origin - world.pivot)
    ab = transform_direction(instance.axes, points.b.xyz - points.a.xyz)
    ac = transform_direction(instance.axes, points.c.xyz - points.a.xyz)
    normal = cross(ab, ac) if shape.kind == TRIANGLES else hits.direction
    crossing = cross_triangle(hits, a, ab, ac, normal)
    weights = crossing.weights if shape.kind == TRIANGLES else nearest_on_segment(hits, a, ab)
    normal = where(dot(normal, normal) > TINY, normal, hits.direction)
    surface.weight_b, surface.weight_c = weights
    surface.position = a + change_of(weights, ab, ac)
    surface.face_normal = surface.normal = normalize(where(dot(normal, hits.direction) > 0.0, -normal, normal))

    # Interpolate what the vertices carry.
    at.u = at.v = at.u_across = at.v_across = at.u_down = at.v_down = Float(0.0)
    if len(shape.normals):
        normals = _fetch_corners(shape.normals, i, j, k)
        if not finish.flat:
            _bend_normal(instance, interpolate(weights, normals.a.xyz, normals.b.xyz, normals.c.xyz), surface)
        at.u = interpolate(weights, points.a.w, points.b.w, points.c.w)
        at.v = interpolate(weights, normals.a.w, normals.b.w, normals.c.w)
        if finish.textured:
            _find_footprint(crossing, hits, points, normals, at)
    surface.u, surface.v = at.u, at.v

    # Multiply up the colours.
    surface.albedo, surface.alpha, surface.emission = finish.color, Float(finish.alpha), finish.emissive
    if len(shape.colors):
        colors = _fetch_corners(shape.colors, i, j, k)
        shares = Weights(Float(0.0), Float(1.0)) if finish.flat else weights
        surface.albedo *= interpolate(shares, colors.a.xyz, colors.b.xyz, colors.c.xyz)
        surface.alpha *= interpolate(shares, colors.a.w, colors.b.w, colors.c.w)
    if len(shape.face_colors):
        color = _fetch(shape.face_colors, face)
        surface.albedo *= color.xyz
        surface.alpha *= color.w
    if finish.textured:
        _apply_textures(finish, instance.see_through, at, surface)
    if not instance.see_through:
        surface.alpha = Float(1.0)
    elif finish.cutout:
        surface.alpha = Float(surface.alpha >= finish.cutoff)
    if finish.ink_width > 0.0:
        surface.ink = _edge_coverage(crossing, hits, finish.ink_width * (shape.kind == TRIANGLES))


@inline
def _bend_normal(instance: Instance, in_shape: Vec3, surface: Surface) -> None:
    """Use an interpolated normal wherever it is a direction at all, turned to the face normal's side."""
    normal = transform_direction(instance.normal_axes, in_shape)
    squared = dot(normal, normal)
    factor = 1.0 / sqrt(squared)
    factor = where(dot(normal, surface.face_normal) < 0.0, -factor, factor)
    surface.normal = where((squared > TINY) & (squared < inf), normal * factor, surface.face_normal)


@inline
def _find_footprint(crossing: Crossing, hits: Hits, us: _Corners, vs: _Corners, at: Lookup) -> None:
    across, down = change_along(crossing, hits, hits.across), change_along(crossing, hits, hits.down)
    u_ab, u_ac, v_ab, v_ac = us.b.w - us.a.w, us.c.w - us.a.w, vs.b.w - vs.a.w, vs.c.w - vs.a.w
    at.u_across, at.v_across = change_of(across, u_ab, u_ac), change_of(across, v_ab, v_ac)
    at.u_down, at.v_down = change_of(down, u_ab, u_ac), change_of(down, v_ab, v_ac)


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
def _edge_coverage(crossing: Crossing, hits: Hits, width: float) -> Float:
    """Edges are painted as part of the surface, so they cannot fight it for depth (Bærentzen and others 2006)."""
    across, down = change_along(crossing, hits, hits.across), change_along(crossing, hits, hits.down)
    b, c = crossing.weights
    to_side_b, to_side_c = _pixels_to_zero(b, across.b, down.b), _pixels_to_zero(c, across.c, down.c)
    to_side_a = _pixels_to_zero(1.0 - b - c, across.b + across.c, down.b + down.c)
    return clamp(0.5 * width + 0.5 - minimum(to_side_a, minimum(to_side_b, to_side_c)), 0.0, minimum(width, 1.0))


@inline
def _pixels_to_zero(weight: Float, across: Float, down: Float) -> Float:
    return weight / sqrt(maximum(across * across + down * down, TINY))
