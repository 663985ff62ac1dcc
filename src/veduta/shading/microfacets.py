"""Rough surfaces as fields of tiny mirrors. `alpha`, their spread, is roughness squared.

Cosines are named for their two vectors: n the normal, v toward the eye, l toward the light, and h halfway between.
Like every reflectance here, distributions are multiplied by pi, so that a white matte surface has the value 1.
"""

from veduta.shading.sampling import sideways
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Vec3, maximum, sqrt
from veduta.simd.series import power, sincos
from veduta.simd.vectors import TINY, clamp, cross, dot, normalize

SMOOTHEST = 1e-3  # alpha; at 0, a lamp's highlight would have no width and no limit


@inline
def ggx(normal: Vec3, half: Vec3, alpha: Float) -> Float:
    """How many facets face along `half` (Walter and others 2007). The sine is not 1 - cos², which rounds badly."""
    sine, cosine = cross(normal, half), dot(normal, half) * alpha
    root = alpha / maximum(dot(sine, sine) + cosine * cosine, 1e-12)
    return root * root


@inline
def smith(cosine: Float, alpha: Float) -> Float:
    """The length that Smith's masking is made of. Facets show 2 cosine / (cosine + this) of their area."""
    return sqrt(cosine * cosine + alpha * alpha * (1.0 - cosine * cosine))


@inline
def visibility(n_v: Float, n_l: Float, alpha: Float) -> Float:
    """The share of facets that both eye and light reach, over 4 n_v n_l (Heitz 2014, height-correlated)."""
    return 0.5 / maximum(n_l * smith(n_v, alpha) + n_v * smith(n_l, alpha), TINY)


@inline
def grazing_share(cosine: Float) -> Float:
    """How far reflectance has gone from its head-on value to its grazing one (Schlick 1994)."""
    rest = clamp(1.0 - cosine, 0.0, 1.0)
    return rest * rest * rest * rest * rest


@inline
def visible_facet(normal: Vec3, to_eye: Vec3, alpha: Float, first: Float, second: Float) -> Vec3:
    """A facet's normal, as often as the eye sees it, from two numbers between 0 and 1 (Dupuy and Benyoub 2023)."""
    # Squeezed sideways by alpha, the facets make a hemisphere, whose reflections fill a cap of the sphere evenly.
    upright = normal * dot(normal, to_eye)
    eye = normalize(upright + (to_eye - upright) * alpha)
    height = dot(normal, eye)
    z = (1.0 - second) * (1.0 + height) - height
    sine, cosine = sincos(first)
    radius = sqrt(maximum(1.0 - z * z, 0.0))
    flat = sideways(normal, radius * cosine, radius * sine) + eye - normal * height
    return normalize(flat * alpha + normal * maximum(z + height, 1e-9))


@inline
def fuzz(n_h: Float, n_v: Float, n_l: Float, roughness: Float) -> Float:
    """Fibres that stand upright (Estevez and Kulla 2017), with the visibility of Neubelt and Pettineo 2013."""
    sharpness = 1.0 / maximum(roughness * roughness, 0.01)
    fibres = (1.0 + 0.5 * sharpness) * power(1.0 - n_h * n_h, 0.5 * sharpness)
    return fibres * 0.25 / maximum(n_l + n_v - n_l * n_v, TINY)
