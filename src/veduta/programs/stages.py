"""Wraps a user's functions in kernels. Each is compiled alone; the engines call it by its address."""

from collections.abc import Callable
from typing import Any

from veduta.packing.world import Instance, World
from veduta.shading.barycentrics import interpolate
from veduta.shading.fetching import carried_weights, fetch_corners, fetch_face
from veduta.shading.hits import Hits, Surface
from veduta.shading.layers import uv_width
from veduta.shading.reflection import Illumination
from veduta.simd.kernels import Inline, Kernel, inline, kernel
from veduta.simd.lanes import Float, Vec3
from veduta.simd.memory import Array, as_floats, local, part_of
from veduta.simd.records import Record
from veduta.simd.vectors import clamp

_BRIGHTEST = 1e18


def vertex_stage(function: Callable[..., Any], vertex_type: Any, uniforms_type: Any) -> Kernel[..., None]:
    """A kernel that runs `function` over a table of vertices."""
    shade = Inline(function, is_users=True)

    def vertex_shader(vertices: Array[vertex_type], uniforms: uniforms_type) -> None:
        for index in range(len(vertices)):
            shade(vertices[index], uniforms)  # type: ignore[operator]

    return kernel(vertex_shader)


def fragment_stage(function: Callable[..., Any], fragment_type: Any, uniforms_type: Any) -> Kernel[..., None]:
    """A kernel that replaces a surface's `emission` and `alpha` with what `function` makes of it."""
    shade = Inline(function, is_users=True, returns_color=True)

    def fragment_shader(
        world: World,
        instance: Instance,
        hits: Hits,
        lanes: int,
        surface: Surface,
        illumination: Illumination,
        uniforms: uniforms_type,
    ) -> None:
        f = local(fragment_type)
        f._world, f._instance, f._hits, f._lanes, f._surface = world, instance, hits, lanes, surface
        _interpolate_carried(instance, hits, lanes, surface, f)
        f.position, f.normal = surface.position * world.unit + Vec3(world.pivot * world.unit), surface.normal
        f.color, f.alpha, f.u, f.v = surface.albedo, surface.alpha, surface.u, surface.v
        f.uv_width = uv_width(surface) if instance.finish.needs_steps else Float(0.0)
        f.to_eye, f.ambient, f.lights = illumination.to_eye, illumination.ambient, illumination.lights
        surface.emission = clamp(Vec3(shade(f, uniforms)), 0.0, _BRIGHTEST)  # type: ignore[operator]
        surface.alpha = clamp(f.alpha, 0.0, 1.0)

    return kernel(fragment_shader)


@inline
def _interpolate_carried(instance: Instance, hits: Hits, lanes: int, surface: Surface, fragment: Record) -> None:
    shape, floats = instance.shape, as_floats(fragment)
    if not len(shape.carried):
        return
    face, weights = fetch_face(shape, hits, lanes), carried_weights(surface, instance.finish.flat)
    at, count = 0, len(shape.positions)
    for start in range(0, len(shape.carried), count):
        corners = fetch_corners(part_of(shape.carried, start, count), face)
        xyz = interpolate(weights, corners.a.xyz, corners.b.xyz, corners.c.xyz)
        floats[at], floats[at + 1], floats[at + 2] = xyz.x, xyz.y, xyz.z
        floats[at + 3] = interpolate(weights, corners.a.w, corners.b.w, corners.c.w)
        at += 4
