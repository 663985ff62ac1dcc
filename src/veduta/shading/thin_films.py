"""Iridescence: the reflections from the top and the bottom of a thin film interfere."""

from veduta.shading.microfacets import grazing_share
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Vec3, maximum, minimum, sqrt, where
from veduta.simd.series import exp2, sincos
from veduta.simd.vectors import clamp, mix

_RED, _GREEN, _BLUE = 610.0, 542.0, 452.0  # nanometres
_BAND = 0.05  # the width of each colour's band, as a share of its wavelength


@inline
def film_reflectance(base: Vec3, n_v: Float, film_ior: float, thickness: Float) -> Vec3:
    """What a surface that reflects `base` head-on reflects toward the eye, under a film so many nanometres thick."""
    ior = mix(Float(1.0), Float(film_ior), minimum(thickness * 10.0, 1.0))  # no film at all at a thickness of 0
    inside = sqrt(maximum(1.0 - (1.0 - n_v * n_v) / (ior * ior), 0.0))
    top, path = _boundary(Float(1.0), ior, n_v), 2.0 * ior * thickness * inside
    return Vec3(
        _airy(top, base.x, ior, inside, path / _RED),
        _airy(top, base.y, ior, inside, path / _GREEN),
        _airy(top, base.z, ior, inside, path / _BLUE),
    )


@inline
def _boundary(before: Float, after: Float, cosine: Float) -> Float:
    root = (after - before) / (after + before)
    return minimum(mix(root * root, Float(1.0), grazing_share(cosine)), 0.9999)


@inline
def _airy(top: Float, base: Float, ior: Float, inside: Float, waves: Float) -> Float:
    """The sum over bounces within the film, as a Fourier series that the band damps (Belcour and Barla 2017)."""
    root = sqrt(clamp(base, 0.0, 0.9999))
    base_ior = (1.0 + root) / (1.0 - root)
    bottom = _boundary(ior, base_ior, inside)
    shift = where((ior < 1.0) ^ (base_ior < ior), Float(0.0), 0.5)  # a denser medium reflects half a wave late
    from_below = (1.0 - top) * (1.0 - top) * bottom / (1.0 - top * bottom)
    total, swing = top + from_below, 2.0 * (from_below - (1.0 - top))
    for order in range(1, 3):
        swing *= sqrt(top * bottom)
        _, cosine = sincos((waves + shift) * order)
        blur = waves * (order * _BAND)
        total += swing * cosine * exp2(-28.48 * blur * blur)  # a Gaussian's transform: exp(-2 pi² x²)
    return clamp(total, 0.0, 1.0)
