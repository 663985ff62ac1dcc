"""From a hit to the surface there: its place, its normal and its colours."""

from veduta.packing.materials import Finish
from veduta.packing.shapes import Shape
from veduta.packing.world import Instance, World
from veduta.shading.barycentrics import interpolate
from veduta.shading.fetching import Face, carried_weights, fetch_corners, fetch_face, fetch_row
from veduta.shading.hits import Hits, Surface
from veduta.shading.placing import place_on_face, place_on_sphere
from veduta.shading.reflection import Illumination, Incoming, first_lights
from veduta.shading.textures import Lookup, texture_color
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, maximum, minimum, sqrt
from veduta.simd.memory import local
from veduta.simd.vectors import normalize

SOLID_ALPHA = 0.5  # from here up, a surface counts for depth, ids and the other data


@kernel
def find_surface(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """Fill `surface` for those `lanes` of `hits`, which must all be on `instance`. Other lanes get rubbish."""
    finish, at = instance.finish, local(Lookup)
    surface.albedo, surface.alpha, surface.emission = finish.color, Float(finish.alpha), finish.emissive
    if world.exact_spheres and instance.radius:
        place_on_sphere(world, instance, hits, surface, at)
    else:
        face = fetch_face(instance.shape, hits, lanes)
        place_on_face(world, instance, hits, face, surface, at)
        _apply_own_colors(instance.shape, face, finish.flat, surface)
    surface.u, surface.v = at.u, at.v

    if finish.textured:
        _apply_textures(finish, instance.see_through, at, surface)
    if finish.program:
        across, down = (
            at.u_across * at.u_across + at.v_across * at.v_across,
            at.u_down * at.u_down + at.v_down * at.v_down,
        )
        surface.uv_width = sqrt(maximum(across, down))
    else:
        _apply_alpha_mode(instance, surface)


@inline
def run_program(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface, lit: Illumination) -> None:
    """Have a user's shader finish a surface: it sets `alpha`, and puts all its light in `emission`."""
    instance.finish.program(world, instance, hits, lanes, surface, lit, instance.finish.uniforms)
    _apply_alpha_mode(instance, surface)


@kernel
def find_unlit_surface(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """`find_surface`, for a caller that needs the alpha but will not light it."""
    find_surface(world, instance, hits, lanes, surface)
    if instance.finish.program:
        dark = local(Illumination)
        dark.to_eye, dark.ambient, dark.lights = (
            -normalize(hits.direction),
            Vec3(0.0),
            first_lights(local(Incoming, 1), 0),
        )
        run_program(world, instance, hits, lanes, surface, dark)


@inline
def _apply_alpha_mode(instance: Instance, surface: Surface) -> None:
    if not instance.see_through:
        surface.alpha = Float(1.0)
    elif instance.finish.cutout:
        surface.alpha = Float(surface.alpha >= instance.finish.cutoff)


@inline
def _apply_own_colors(shape: Shape, face: Face, flat: bool, surface: Surface) -> None:
    if len(shape.colors):
        colors = fetch_corners(shape.colors, face)
        weights = carried_weights(surface, flat)
        surface.albedo *= interpolate(weights, colors.a.xyz, colors.b.xyz, colors.c.xyz)
        surface.alpha *= interpolate(weights, colors.a.w, colors.b.w, colors.c.w)
    if len(shape.face_colors):
        color = fetch_row(shape.face_colors, face.number)
        surface.albedo *= color.xyz
        surface.alpha *= color.w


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
