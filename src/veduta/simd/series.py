"""Logarithms, powers and angles on lanes, from short series. Each is good to about 1e-6."""

from math import pi

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Vec3, float_bits, from_bits, maximum, minimum, rint, where
from veduta.simd.vectors import TINY, clamp

_MANTISSA_BITS = 23
_EXPONENT_BIAS = 127
_ROOT_HALF_BITS = 0x3F3504F3


@inline
def log2(x: Float) -> Float:
    """For positive `x`. The exponent is read off, leaving a mantissa within a factor of root two of 1."""
    exponent = (float_bits(x) - _ROOT_HALF_BITS) >> _MANTISSA_BITS
    mantissa = from_bits(float_bits(x) - (exponent << _MANTISSA_BITS))
    s = (mantissa - 1.0) / (mantissa + 1.0)  # log(m) = 2 atanh(s)
    s2 = s * s
    return Float(exponent) + s * (2.88539008 + s2 * (0.96179669 + s2 * (0.57707802 + s2 * 0.41219858)))


@inline
def rough_log2(x: Float) -> Float:
    """Within 0.09, and exact at powers of two: a float's bits are nearly its logarithm."""
    return Float(float_bits(x)) * (1.0 / (1 << _MANTISSA_BITS)) - _EXPONENT_BIAS


@inline
def exp2(x: Float) -> Float:
    """The result stays above 2**-80, so that what is computed from it does not sink into slow denormal numbers."""
    held = clamp(x, -80.0, 127.0)
    whole = rint(held)
    f = held - whole
    series = 1.0 + f * (0.69314718 + f * (0.24022212 + f * (0.05550327 + f * (0.00967076 + f * 0.00134004))))
    return series * from_bits((Int(whole) + _EXPONENT_BIAS) << _MANTISSA_BITS)


@inline
def power(x: Float | float, exponent: Float | float) -> Float:
    """`x ** exponent`, taking a negative `x` for zero."""
    return exp2(log2(maximum(Float(x), TINY)) * exponent)


@inline
def powers(v: Vec3, exponent: Float | float) -> Vec3:
    return Vec3(power(v.x, exponent), power(v.y, exponent), power(v.z, exponent))


@inline
def sincos(turns: Float) -> tuple[Float, Float]:
    """The sine and cosine of an angle given in whole turns."""
    halves = rint(turns * 2.0)
    x = (turns * 2.0 - halves) * pi  # within a quarter turn of zero
    x2 = x * x
    sine = x * (1.0 + x2 * (-0.16666657 + x2 * (0.00833302 + x2 * (-0.00019807 + x2 * 2.6e-6))))
    cosine = 1.0 + x2 * (-0.49999932 + x2 * (0.04166399 + x2 * (-0.00138559 + x2 * 2.3194e-5)))
    odd = (Int(halves) & 1) == 1
    return where(odd, -sine, sine), where(odd, -cosine, cosine)


@inline
def atan2(y: Float, x: Float) -> Float:
    """The angle of (x, y) in radians."""
    t = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), TINY)
    t2 = t * t
    series = -0.13233342 + t2 * (0.07962367 + t2 * (-0.03360422 + t2 * 0.00681179))
    angle = t * (0.99999611 + t2 * (-0.33317368 + t2 * (0.19807815 + t2 * series)))
    angle = where(abs(y) > abs(x), pi / 2 - angle, angle)
    angle = where(x < 0.0, pi - angle, angle)
    return where(y < 0.0, -angle, angle)
