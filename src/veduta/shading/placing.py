"""The geometry at a hit: where it is, which way it faces, and where it lies in its textures."""

from math import inf

from veduta.packing.shapes import TRIANGLES
from veduta.packing.world import Instance, World
from veduta.shading.barycentrics import (
    Weights,
    change_along,
    change_of,
    cross_triangle,
    interpolate,
    nearest_on_segment,
    step_across,
    step_down,
)
from veduta.shading.fetching import Corners, Face, fetch_corners
from veduta.shading.hits import Hits, Surface
from veduta.shading.spheres import cross_sphere, sphere_uv, sphere_uv_step
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, maximum, minimum, sqrt, where
from veduta.simd.vectors import TINY, clamp, cross, dot, largest_part, length, normalize, transform_direction

_MOST_SLIDE = 2.0**-20  # of the coordinates: more than rounding could have moved a point
_PIXEL_VARIANCE = 1 / 12  # of a point spread evenly over a pixel
_MOST_SPREAD = 0.02


@inline
def place_on_face(world: World, instance: Instance, hits: Hits, face: Face, surface: Surface) -> None:
    shape, finish = instance.shape, instance.finish

    # Find the ray's place on the face, and how that moves from pixel to pixel.
    points = fetch_corners(shape.positions, face)
    weights = _cross_face(world, instance, hits, points, surface)
    surface.weight_b, surface.weight_c, surface.bulge, surface.curvature = weights.b, weights.c, Float(0.0), 0.0
    if finish.ink_width > 0.0:
        surface.ink = _edge_coverage(weights, surface, finish.ink_width * (shape.kind == TRIANGLES))

    # Interpolate what the vertices carry.
    normal, surface.normal_spread = surface.face_normal, Float(0.0)
    if len(shape.normals):
        normals = fetch_corners(shape.normals, face)
        surface.u_b, surface.u_c = points.b.w - points.a.w, points.c.w - points.a.w
        surface.v_b, surface.v_c = normals.b.w - normals.a.w, normals.c.w - normals.a.w
        surface.u = points.a.w + change_of(weights, surface.u_b, surface.u_c)
        surface.v = normals.a.w + change_of(weights, surface.v_b, surface.v_c)
        if not finish.flat:
            normal = _smooth_normal(world, instance, weights, points, normals, surface)
    else:
        surface.u = surface.v = surface.u_b = surface.u_c = surface.v_b = surface.v_c = Float(0.0)
    surface.normal = normalize(normal)


@inline
def _cross_face(world: World, instance: Instance, hits: Hits, points: Corners, surface: Surface) -> Weights:
    """Set the surface's position, face normal and steps."""
    origin, finish = Vec3(instance.origin - world.pivot), instance.finish
    ab = transform_direction(instance.axes, points.b.xyz - points.a.xyz)
    ac = transform_direction(instance.axes, points.c.xyz - points.a.xyz)
    a = transform_direction(instance.axes, points.a.xyz) + origin
    if finish.needs_edges:
        surface.edge_b, surface.edge_c = ab, ac
    if instance.shape.kind != TRIANGLES:
        weights = nearest_on_segment(hits, a, ab)
        surface.position, surface.face_normal, surface.reach = a + ab * weights.b, -hits.direction, Vec3(0.0)
        surface.b_across = surface.c_across = surface.b_down = surface.c_down = Float(0.0)
        surface.is_front = Int(1)
        return weights

    normal = cross(ab, ac)
    facing = dot(normal, hits.direction)
    surface.face_normal = where(abs(facing) > TINY, where(facing > 0.0, -normal, normal), -hits.direction)
    surface.is_front = Int((facing < 0.0) ^ (instance.mirrored != finish.clockwise))
    crossing = cross_triangle(hits, a, ab, ac, normal)
    surface.position = a + change_of(crossing.weights, ab, ac)
    if world.is_precise:
        surface.reach = abs(a) + abs(ab) + abs(ac) + abs(origin) * 2.0
        _slide_onto_ray(hits, normal, facing, surface)
    if finish.needs_steps:
        surface.b_across, surface.c_across = change_along(crossing, hits, hits.across)
        surface.b_down, surface.c_down = change_along(crossing, hits, hits.down)
    return crossing.weights


@inline
def _slide_onto_ray(hits: Hits, normal: Vec3, facing: Float, surface: Surface) -> None:
    """On a huge triangle the weights are coarse. Meeting the plane again from the rough point makes up for it."""
    along = hits.direction * (dot(normal, surface.position - hits.origin) / facing)
    slide = hits.origin + along - surface.position
    # It must be both a small step and a better one: on a small, distant triangle, the ray is what is coarse.
    size = largest_part(surface.reach)
    is_better = (largest_part(abs(slide)) < size * _MOST_SLIDE) & (16.0 * largest_part(abs(along)) < size)
    surface.position = where(is_better, hits.origin + along, surface.position)
    surface.reach += where(is_better, abs(hits.origin) + abs(along), 0.0)


@inline
def _smooth_normal(
    world: World, instance: Instance, weights: Weights, points: Corners, normals: Corners, surface: Surface
) -> Vec3:
    """An interpolated normal wherever it is a direction at all, turned to the face normal's side."""
    in_shape = interpolate(weights, normals.a.xyz, normals.b.xyz, normals.c.xyz)
    normal = transform_direction(instance.normal_axes, in_shape)
    squared = dot(normal, normal)
    is_usable, is_turned = (squared > TINY) & (squared < inf), dot(normal, surface.face_normal) < 0.0
    if instance.finish.physical:
        surface.normal_spread = where(is_usable, _spread(surface, normals) / dot(in_shape, in_shape), 0.0)
    if world.is_precise:
        bulge = _bulge(weights, points, normals) * instance.scale / length(in_shape)
        surface.bulge = where(is_usable, maximum(where(is_turned ^ instance.mirrored, -bulge, bulge), 0.0), 0.0)
    return where(is_usable, where(is_turned, -normal, normal), surface.face_normal)


@inline
def _spread(surface: Surface, normals: Corners) -> Float:
    ab, ac = normals.b.xyz - normals.a.xyz, normals.c.xyz - normals.a.xyz
    across, down = change_of(step_across(surface), ab, ac), change_of(step_down(surface), ab, ac)
    return minimum((dot(across, across) + dot(down, down)) * _PIXEL_VARIANCE, _MOST_SPREAD)


@inline
def _bulge(weights: Weights, points: Corners, normals: Corners) -> Float:
    """How far the curved surface that the normals suggest stands above the face (after Hanika 2021)."""
    ab = dot(points.b.xyz - points.a.xyz, normals.b.xyz - normals.a.xyz)
    ac = dot(points.c.xyz - points.a.xyz, normals.c.xyz - normals.a.xyz)
    bc = dot(points.c.xyz - points.b.xyz, normals.c.xyz - normals.b.xyz)
    return 0.5 * ((1.0 - weights.b - weights.c) * change_of(weights, ab, ac) + weights.b * weights.c * bc)


@inline
def _edge_coverage(weights: Weights, steps: Surface, width: float) -> Float:
    """Edges are painted as part of the surface, so they cannot fight it for depth (Bærentzen and others 2006)."""
    b, c = weights
    to_side_b = _pixels_to_zero(b, steps.b_across, steps.b_down)
    to_side_c = _pixels_to_zero(c, steps.c_across, steps.c_down)
    to_side_a = _pixels_to_zero(1.0 - b - c, steps.b_across + steps.c_across, steps.b_down + steps.c_down)
    return clamp(0.5 * width + 0.5 - minimum(to_side_a, minimum(to_side_b, to_side_c)), 0.0, minimum(width, 1.0))


@inline
def _pixels_to_zero(weight: Float, across: Float, down: Float) -> Float:
    return weight / sqrt(maximum(across * across + down * down, TINY))


@kernel
def place_on_sphere(world: World, instance: Instance, hits: Hits, surface: Surface) -> None:
    """An exact sphere's face 0 is where the ray goes in, and its face 1 is where it comes out."""
    center, is_front = Vec3(instance.origin - world.pivot), hits.face == 0
    origin, direction = _to_unit_sphere(instance, hits.origin - center), _to_unit_sphere(instance, hits.direction)
    middle, half, _ = cross_sphere(origin, direction, 1.0)
    half = where(is_front, -half, half)
    point = normalize(origin + direction * middle + direction * half)

    outward = normalize(transform_direction(instance.normal_axes, point))
    surface.normal = surface.face_normal = where(is_front ^ instance.mirrored, outward, -outward)
    surface.position = center + transform_direction(instance.axes, point * instance.radius)
    sides = abs(instance.axes[0]) + abs(instance.axes[1]) + abs(instance.axes[2])
    surface.reach = (abs(center) + largest_part(Vec3(sides)) * instance.radius) * 2.0
    surface.is_front = Int(is_front ^ instance.finish.clockwise)
    surface.weight_b = surface.weight_c = surface.bulge = Float(0.0)
    surface.curvature = 1.0 / (instance.radius * instance.scale)

    # U and V serve as the weights.
    size = hits.width + (middle + half) * hits.growth
    surface.u, surface.v = sphere_uv(point)
    surface.u_b, surface.u_c, surface.v_b, surface.v_c = Float(1.0), Float(0.0), Float(0.0), Float(1.0)
    across, down = _to_unit_sphere(instance, hits.across * size), _to_unit_sphere(instance, hits.down * size)
    surface.b_across, surface.c_across = sphere_uv_step(point, direction, across)
    surface.b_down, surface.c_down = sphere_uv_step(point, direction, down)
    surface.normal_spread = minimum((dot(across, across) + dot(down, down)) * _PIXEL_VARIANCE, _MOST_SPREAD)
    eastward = Vec3(point.z, 0.0, -point.x)
    surface.edge_b = transform_direction(instance.axes, eastward)
    surface.edge_c = transform_direction(instance.axes, cross(eastward, point))


@inline
def _to_unit_sphere(instance: Instance, v: Vec3) -> Vec3:
    """The columns that carry normals are the rows of the inverse, but for one factor."""
    x, y, z = Vec3(instance.normal_axes[0]), Vec3(instance.normal_axes[1]), Vec3(instance.normal_axes[2])
    return Vec3(dot(x, v), dot(y, v), dot(z, v)) / (dot(x, Vec3(instance.axes[0])) * instance.radius)
