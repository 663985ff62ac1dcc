"""From a hit to the surface there: its place, its normal and its colours."""

from veduta.packing.layers import FIRST_PBR_SLOT
from veduta.packing.materials import Finish
from veduta.packing.shapes import Shape
from veduta.packing.world import Instance, World
from veduta.shading.barycentrics import interpolate
from veduta.shading.fetching import Face, carried_weights, fetch_corners, fetch_face, fetch_row
from veduta.shading.hits import Hits, Surface
from veduta.shading.layers import apply_layers
from veduta.shading.placing import place_on_face, place_on_sphere
from veduta.shading.reflection import Illumination, Incoming, first_lights
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, minimum
from veduta.simd.memory import as_floats, local
from veduta.simd.vectors import normalize

SOLID_ALPHA = 0.5  # from here up, a surface counts for depth, ids and the other data


@kernel
def find_surface(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """Fill `surface` for those `lanes` of `hits`, which must all be on `instance`. Other lanes get rubbish."""
    finish = instance.finish
    start_surface(finish, surface)
    if world.exact_spheres and instance.radius:
        place_on_sphere(world, instance, hits, surface)
    else:
        face = fetch_face(instance.shape, hits, lanes)
        place_on_face(world, instance, hits, face, surface)
        _apply_own_colors(instance.shape, face, finish.flat, surface)
    if len(finish.layers):
        apply_layers(instance, hits, lanes, surface, finish.layers)
        surface.alpha = minimum(surface.alpha, 1.0)
    if not finish.program:
        apply_alpha_mode(instance, surface)


@inline
def start_surface(finish: Finish, surface: Surface) -> None:
    surface.albedo, surface.alpha = finish.color, Float(finish.alpha)


@inline
def paint_surface(instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """Set the rest of a surface: all that only lighting needs."""
    set_values(instance.finish, surface)
    if len(instance.finish.lit_layers):
        apply_layers(instance, hits, lanes, surface, instance.finish.lit_layers)


@inline
def set_values(finish: Finish, surface: Surface) -> None:
    """The material's own, before any texture."""
    surface.emission, surface.occlusion, surface.transmission = finish.emissive, Float(1.0), Float(finish.transmission)
    surface.bent_normal = surface.coat_normal = surface.normal
    for index in range(len(finish.values)):
        as_floats(surface)[FIRST_PBR_SLOT + index] = Float(finish.values[index])


@inline
def run_program(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface, lit: Illumination) -> None:
    """Have a user's shader finish a surface: it sets `alpha`, and puts all its light in `emission`."""
    instance.finish.program(world, instance, hits, lanes, surface, lit, instance.finish.uniforms)
    apply_alpha_mode(instance, surface)


@kernel
def find_unlit_surface(world: World, instance: Instance, hits: Hits, lanes: int, surface: Surface) -> None:
    """`find_surface`, for a caller that needs the alpha but will not light it."""
    find_surface(world, instance, hits, lanes, surface)
    if instance.finish.program:
        dark = local(Illumination)
        dark.to_eye, dark.ambient = -normalize(hits.direction), Vec3(0.0)
        dark.lights = first_lights(local(Incoming, 1), 0)
        run_program(world, instance, hits, lanes, surface, dark)


@inline
def apply_alpha_mode(instance: Instance, surface: Surface) -> None:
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
