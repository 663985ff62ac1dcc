"""Where a path goes from a surface, and how likely each way is.

Densities are over the sphere of directions and, like reflectances, multiplied by pi: a matte lobe's is its cosine.
"""

from typing import NamedTuple

from veduta.shading.lobes import Lobes, gloss_reflected, matte_reflected
from veduta.shading.microfacets import ggx, smith, visible_facet
from veduta.shading.refraction import refract, through_sheet
from veduta.shading.sampling import BELOW_ONE, by_cosine
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, maximum, sqrt, where
from veduta.simd.memory import local
from veduta.simd.records import Record
from veduta.simd.series import sincos
from veduta.simd.vectors import TINY, clamp, dot, largest_part, normalize, reflect


class Scatterer(Record):
    """Sixteen surfaces, which may all differ."""

    # For glass.
    ratio: Float  # the index of refraction on this side over that on the other; 0 for a thin sheet
    frost: Float  # its facets' alpha
    splits: Int  # 1 where Fresnel's reflection comes out of `lobes.passed`, rather than being the glossy lobe

    # The chance of choosing each lobe. Glass has the rest.
    for_matte: Float
    for_gloss: Float
    for_coat: Float
    lobes: Lobes
    has_gloss: bool  # if not, only `normal`, `to_eye` and `matte` of the lobes are read
    has_glass: bool


class Response(NamedTuple):
    """What a surface returns of a light of intensity 1 in one direction, and the density of choosing that one."""

    matte: Vec3
    gloss: Vec3
    density: Float


class Scattered(Record):
    direction: Vec3
    weight: Vec3
    density: Float  # 0 where no light was sampled that this could also find
    is_through: Int


@inline
def weigh_lobes(scatterer: Scatterer) -> None:
    """Set the chances, in proportion to what each lobe returns."""
    lobes = scatterer.lobes
    if not scatterer.has_gloss:
        return
    matte, coat = largest_part(lobes.matte), Float(0.0)
    gloss = largest_part(lobes.mirrored + lobes.scattered) * _favour(lobes.roughness)
    if lobes.is_coated:
        matte, coat = matte + largest_part(lobes.sheen_scattered), lobes.coat_mirrored * _favour(lobes.coat_roughness)
    glass = largest_part(lobes.passed) if scatterer.has_glass else Float(0.0)
    share = 1.0 / maximum(matte + gloss + coat + glass, TINY)
    scatterer.for_matte, scatterer.for_gloss, scatterer.for_coat = matte * share, gloss * share, coat * share


@inline
def _favour(roughness: Float) -> Float:
    """Only its own rays can find what a sharp mirror shows, so it gets more than its share."""
    return maximum(5.0 - 20.0 * roughness, 1.0)


@inline
def respond(scatterer: Scatterer, to_light: Vec3) -> Response:
    lobes = scatterer.lobes
    matte, cosine = matte_reflected(lobes, to_light), maximum(dot(lobes.normal, to_light), 0.0)
    if not scatterer.has_gloss:
        return Response(matte, Vec3(0.0), cosine)
    glossy = local(Scattered)
    glossy.direction = to_light
    _respond_glossily(scatterer, glossy)
    return Response(matte, glossy.weight, scatterer.for_matte * cosine + glossy.density)


@kernel
def _respond_glossily(scatterer: Scatterer, into: Scattered) -> None:
    lobes, half = scatterer.lobes, normalize(into.direction + scatterer.lobes.to_eye)
    into.weight = gloss_reflected(lobes, into.direction, Float(0.0))
    into.density = scatterer.for_gloss * _facet_density(lobes.normal, lobes.to_eye, half, lobes.roughness)
    if lobes.is_coated:
        into.density += scatterer.for_coat * _facet_density(lobes.coat_normal, lobes.to_eye, half, lobes.coat_roughness)


@inline
def _facet_density(normal: Vec3, to_eye: Vec3, half: Vec3, roughness: Float) -> Float:
    """Of a reflection off a visible facet."""
    n_v, alpha = dot(normal, to_eye), roughness * roughness
    return where(dot(normal, half) > 0.0, ggx(normal, half, alpha) * 0.5 / (n_v + smith(n_v, alpha)), 0.0)


@inline
def scatter(scatterer: Scatterer, first: Float, second: Float, third: Float, into: Scattered) -> None:
    """Choose a direction, from three numbers between 0 and 1."""
    lobes = scatterer.lobes
    if scatterer.has_gloss:
        into.weight = Vec3(first, second, third)
        _scatter_among_lobes(scatterer, into)
    else:
        into.direction = _matte_direction(lobes.normal, first, second)
        into.weight, into.is_through = lobes.matte, Int(0)
        into.density = maximum(dot(into.direction, lobes.normal), TINY)


@inline
def _matte_direction(normal: Vec3, first: Float, second: Float) -> Vec3:
    (sine, cosine), radius = sincos(first), sqrt(second)
    return by_cosine(normal, radius * cosine, radius * sine)


@kernel
def _scatter_among_lobes(scatterer: Scatterer, into: Scattered) -> None:
    """The three numbers come in `into.weight`."""
    lobes, first, second, third = scatterer.lobes, into.weight.x, into.weight.y, into.weight.z

    # The first number chooses the lobe, and is then stretched to serve again.
    after_gloss = scatterer.for_matte + scatterer.for_gloss
    after_coat = after_gloss + scatterer.for_coat if scatterer.has_glass else Float(1.0)
    is_matte, is_gloss, is_glass = first < scatterer.for_matte, first < after_gloss, first >= after_coat
    low = where(is_matte, 0.0, where(is_gloss, scatterer.for_matte, where(is_glass, after_coat, after_gloss)))
    high = where(is_matte, scatterer.for_matte, where(is_gloss, after_gloss, where(is_glass, 1.0, after_coat)))
    first = clamp((first - low) / (high - low), 0.0, BELOW_ONE)

    normal, alpha = lobes.normal, where(is_glass, scatterer.frost, lobes.roughness * lobes.roughness)
    if lobes.is_coated:
        is_coat = ~is_gloss & ~is_glass
        normal = where(is_coat, lobes.coat_normal, normal)
        alpha = where(is_coat, lobes.coat_roughness * lobes.coat_roughness, alpha)
    facet = visible_facet(normal, lobes.to_eye, alpha, first, second)
    into.direction = where(is_matte, _matte_direction(normal, first, second), reflect(-lobes.to_eye, facet))

    # Any reflecting lobe could have given that direction, so they all count.
    matte, gloss, density = respond(scatterer, into.direction)
    into.weight, into.density, into.is_through = (matte + gloss) / maximum(density, 1e-12), density, Int(0)
    if bits(is_glass):
        _pass_glass(scatterer, facet, third, is_glass, 1.0 / maximum(1.0 - after_coat, 1e-6), into)


@inline
def _pass_glass(scatterer: Scatterer, facet: Vec3, number: Float, lanes: Mask, boost: Float, into: Scattered) -> None:
    lobes, arriving, is_sheet = scatterer.lobes, -scatterer.lobes.to_eye, scatterer.ratio == 0.0
    bent, reflectance = refract(arriving, facet, scatterer.ratio)
    turns_back = ~is_sheet & (reflectance > where(scatterer.splits != 0, number, BELOW_ONE))
    direction = where(is_sheet, through_sheet(arriving, lobes.normal, facet), where(turns_back, into.direction, bent))

    # A ray that a steep facet sends to the wrong side would meet another, so it is mirrored back rather than lost.
    is_astray = (dot(direction, lobes.normal) < 0.0) ^ ~turns_back
    into.direction = where(lanes, where(is_astray, reflect(direction, lobes.normal), direction), into.direction)
    weight = where(turns_back, Vec3(largest_part(lobes.passed)), lobes.passed) * boost
    into.weight, into.density = where(lanes, weight, into.weight), where(lanes, 0.0, into.density)
    into.is_through = Int(lanes & ~turns_back)
