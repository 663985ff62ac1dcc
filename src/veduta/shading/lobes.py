"""The `PBR` material: a surface as a sum of lobes, and what they reflect.

From the top there are varnish, fuzz, a microfacet mirror, and under that matte paint or glass. Each layer gets only
the light that those above it leave, so the whole never reflects more than arrives.
"""

from veduta.packing.materials import Finish
from veduta.packing.texels import Atlas
from veduta.shading.albedos import LEAST_COSINE, MOST_FUZZ, look_up_albedos
from veduta.shading.hits import Surface
from veduta.shading.microfacets import SMOOTHEST, fuzz, ggx, grazing_share, visibility
from veduta.shading.thin_films import film_reflectance
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Vec3, maximum, minimum, sqrt
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, dot, largest_part, mix, normalize

_VARNISH = 0.04  # its head-on reflectance


class Lobes(Record):
    """Sixteen points as seen from the eye. Each colour is already dimmed by the layers above it."""

    to_eye: Vec3
    normal: Vec3
    n_v: Float
    matte: Vec3
    passed: Vec3  # into glass
    clear: Vec3  # the same, were there no facets to get by

    roughness: Float
    head_on: Vec3  # the facets' reflectance
    grazing: Vec3
    mirrored: Vec3  # all that they reflect after one bounce,
    scattered: Vec3  # and after more

    coat_normal: Vec3
    coat_roughness: Float
    coat: Float
    coat_mirrored: Float
    sheen_roughness: Float
    sheen: Vec3
    sheen_scattered: Vec3
    traced: Vec3  # the part of `mirrored` that is left for a ray to find,
    beyond: Vec3  # and the light from that side, if the ray meets nothing
    is_coated: bool  # if not, the coat and the sheen are unset


@inline
def find_lobes(table: Atlas, finish: Finish, surface: Surface, lobes: Lobes) -> None:
    """Fill the rest of `lobes`, given its `to_eye` and a surface that has had all its textures."""
    lobes.normal = facing(surface.bent_normal, lobes.to_eye)
    lobes.n_v = clamp(dot(lobes.normal, lobes.to_eye), LEAST_COSINE, 1.0)
    lobes.roughness, lobes.is_coated = _blurred(surface.roughness, surface.normal_spread), finish.is_coated
    albedos, below = look_up_albedos(table, lobes.n_v, lobes.roughness), Float(1.0)
    if finish.is_coated:
        _find_coats(table, surface, lobes)
        below = maximum(1.0 - lobes.coat_mirrored - largest_part(lobes.sheen_scattered), 0.0)

    # A non-metal's facets reflect little, and untinted; a metal's reflect its colour, and let nothing in.
    plain = minimum(surface.specular_color * finish.reflectance, 1.0) * surface.specular
    metal, grazing = minimum(surface.albedo, 1.0), surface.specular
    if finish.film_ior:
        plain, metal = _under_film(finish, surface, lobes.n_v, plain), _under_film(finish, surface, lobes.n_v, metal)
    head_on = mix(plain, metal, surface.metallic)

    # What facets mask is not lost, but bounces again (Turquin 2019).
    again = 1.0 / maximum(albedos.x + albedos.y, 0.01) - 1.0
    brightest = largest_part(plain)
    entering = 1.0 - (brightest * albedos.x + grazing * albedos.y) * (1.0 + brightest * again)
    entering, body = maximum(entering, 0.0) * below, 1.0 - surface.metallic
    lobes.matte = surface.albedo * (entering * body * (1.0 - surface.transmission))
    if finish.transmission > 0.0:  # a solid is crossed twice, and tints once
        lobes.clear = (sqrt(surface.albedo) if finish.is_solid else surface.albedo) * (body * surface.transmission)
        lobes.passed = lobes.clear * entering
    grazing = mix(grazing, Float(1.0), surface.metallic)
    lobes.mirrored = (head_on * albedos.x + grazing * albedos.y) * below
    lobes.scattered = lobes.mirrored * head_on * again
    boost = (1.0 + head_on * again) * below
    lobes.head_on, lobes.grazing = head_on * boost, grazing * boost


@inline
def facing(normal: Vec3, to_eye: Vec3) -> Vec3:
    """A smooth or bent normal can lean away from the eye, which no visible surface does."""
    return normalize(normal + to_eye * maximum(LEAST_COSINE - dot(normal, to_eye), 0.0))


@inline
def _blurred(roughness: Float, normal_spread: Float) -> Float:
    """A curve within one pixel is roughness too; without this, small shiny things sparkle (Kaplanyan 2016)."""
    alpha = roughness * roughness
    return sqrt(sqrt(clamp(alpha * alpha + normal_spread, SMOOTHEST * SMOOTHEST, 1.0)))


@kernel
def _find_coats(table: Atlas, surface: Surface, lobes: Lobes) -> None:
    lobes.coat_normal, lobes.coat = facing(surface.coat_normal, lobes.to_eye), surface.clearcoat
    lobes.coat_roughness = _blurred(surface.clearcoat_roughness, surface.normal_spread)
    albedos = look_up_albedos(table, dot(lobes.coat_normal, lobes.to_eye), lobes.coat_roughness)
    lobes.coat_mirrored = lobes.coat * (_VARNISH * albedos.x + albedos.y)

    # Fuzz as modelled can return more than arrives, at grazing angles.
    albedo = look_up_albedos(table, lobes.n_v, surface.sheen_roughness).z * MOST_FUZZ
    lobes.sheen = minimum(surface.sheen_color, 1.0) * ((1.0 - lobes.coat_mirrored) / maximum(albedo, 1.0))
    lobes.sheen_roughness, lobes.sheen_scattered = surface.sheen_roughness, lobes.sheen * albedo


@inline
def _under_film(finish: Finish, surface: Surface, n_v: Float, head_on: Vec3) -> Vec3:
    """The head-on reflectance that, by Schlick's curve, gives the film's colour at this angle."""
    share = minimum(grazing_share(n_v), 0.9999)
    seen = film_reflectance(head_on, n_v, finish.film_ior, surface.iridescence_thickness)
    return mix(head_on, clamp((seen - share) / (1.0 - share), 0.0, 1.0), surface.iridescence)


@inline
def matte_reflected(lobes: Lobes, to_light: Vec3) -> Vec3:
    return lobes.matte * maximum(dot(lobes.normal, to_light), 0.0)


@inline
def gloss_reflected(lobes: Lobes, to_light: Vec3, spread: Float) -> Vec3:
    """What the other lobes return of a light of intensity 1. `spread` is half the radius of its disc, in radians."""
    half, n_l = normalize(to_light + lobes.to_eye), maximum(dot(lobes.normal, to_light), 0.0)
    share = grazing_share(dot(half, to_light))
    facets = _facets(lobes.normal, half, lobes.n_v, n_l, lobes.roughness, spread)
    light = mix(lobes.head_on, lobes.grazing, share) * facets
    if lobes.is_coated:
        light += lobes.sheen * (fuzz(dot(lobes.normal, half), lobes.n_v, n_l, lobes.sheen_roughness) * n_l)
        n_v = maximum(dot(lobes.coat_normal, lobes.to_eye), LEAST_COSINE)
        n_l = maximum(dot(lobes.coat_normal, to_light), 0.0)
        facets = _facets(lobes.coat_normal, half, n_v, n_l, lobes.coat_roughness, spread)
        light += lobes.coat * (_VARNISH + (1.0 - _VARNISH) * share) * facets
    return light


@inline
def _facets(normal: Vec3, half: Vec3, n_v: Float, n_l: Float, roughness: Float, spread: Float) -> Float:
    alpha = minimum(roughness * roughness + spread, 1.0)
    return ggx(normal, half, alpha) * visibility(n_v, n_l, alpha) * n_l
