"""What a fragment shader can ask about its surface beyond its fields. Each is worked out only if it is called."""

from math import inf
from typing import Any

from veduta.packing.shapes import TRIANGLES
from veduta.shading.barycentrics import Weights, interpolate
from veduta.shading.fetching import fetch_corners, fetch_face
from veduta.shading.reflection import beam_at
from veduta.simd.kernels import inline
from veduta.simd.lanes import Vec3, where
from veduta.simd.vectors import TINY, dot, normalize, transform_direction


@inline
def world_normal(fragment: Any, normal: Vec3) -> Vec3:
    """A normal in the geometry's own space as a unit vector in the world."""
    carried = normalize(transform_direction(fragment._instance.normal_axes, normal))
    return -carried if fragment._instance.mirrored else carried


@inline
def own_normal(fragment: Any) -> Vec3:
    """The mesh's normal, whichever side is seen. A face without one gives that of its front."""
    instance, surface = fragment._instance, fragment._surface
    of_front: Vec3 = where(surface.is_front != 0, surface.normal, -surface.normal)
    if _is_exact_sphere(fragment) or instance.finish.flat or not len(instance.shape.normals):
        return of_front
    corners = fetch_corners(instance.shape.normals, fetch_face(instance.shape, fragment._hits, fragment._lanes))
    given = interpolate(Weights(surface.weight_b, surface.weight_c), corners.a.xyz, corners.b.xyz, corners.c.xyz)
    squared = dot(given, given)
    return where((squared > TINY) & (squared < inf), world_normal(fragment, given), of_front)


@inline
def tangent(fragment: Any) -> Vec3:
    """The unit vector along which `u` grows, at right angles to the normal; zero without texture coordinates."""
    instance, surface = fragment._instance, fragment._surface
    if instance.shape.kind != TRIANGLES:
        return Vec3(0.0)
    along: Vec3 = surface.edge_b
    if not _is_exact_sphere(fragment):
        corners = fetch_corners(instance.shape.positions, fetch_face(instance.shape, fragment._hits, fragment._lanes))
        in_shape = (corners.b.xyz - corners.a.xyz) * surface.v_c - (corners.c.xyz - corners.a.xyz) * surface.v_b
        along = transform_direction(instance.axes, in_shape)
        along = where(surface.u_b * surface.v_c < surface.u_c * surface.v_b, -along, along)
    return normalize(along - surface.normal * dot(surface.normal, along))


@inline
def unshadowed(fragment: Any, index: int) -> Vec3:
    """The colour of `fragment.lights[index]` after falloff but before shadows; black if there is no such light."""
    if not 0 <= index < len(fragment.lights):
        return Vec3(0.0)
    lamp = fragment._world.lamps[index]
    return Vec3(lamp.diffuse * beam_at(fragment._world, lamp, fragment._surface.position).strength)


@inline
def _is_exact_sphere(fragment: Any) -> bool:
    return bool(fragment._world.exact_spheres and fragment._instance.radius > 0.0)
