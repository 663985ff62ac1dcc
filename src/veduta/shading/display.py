"""From amounts of light to the bytes of a picture."""

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Vec3, maximum, sqrt, where
from veduta.simd.vectors import dot, largest_part, mix, smallest_part

_KNEE = 0.76  # below this, colours keep their values
_DESATURATION = 0.15


@inline
def brightness(light: Vec3) -> Float:
    return dot(light, Vec3(0.2126, 0.7152, 0.0722))


@inline
def neutral_tone(light: Vec3) -> Vec3:
    """Khronos PBR Neutral: take off the 4% that every surface reflects, then ease highlights toward white."""
    least = smallest_part(light)
    color = light - where(least < 0.08, least - 6.25 * least * least, 0.04)
    peak = maximum(largest_part(color), _KNEE)
    eased = 1.0 - (1.0 - _KNEE) * (1.0 - _KNEE) / (peak + 1.0 - 2.0 * _KNEE)
    return mix(Vec3(eased), color * (eased / peak), 1.0 / (_DESATURATION * (peak - eased) + 1.0))


@inline
def aces_tone(light: Vec3) -> Vec3:
    """Stephen Hill's fit to the ACES film look, brightened as three.js and the glTF viewers brighten it."""
    c = light * (1 / 0.6)
    c = Vec3(
        dot(c, Vec3(0.59719, 0.35458, 0.04823)),
        dot(c, Vec3(0.07600, 0.90834, 0.01566)),
        dot(c, Vec3(0.02840, 0.13383, 0.83777)),
    )
    c = (c * (c + 0.0245786) - 0.000090537) / (c * (c * 0.983729 + 0.432951) + 0.238081)
    return Vec3(
        dot(c, Vec3(1.60475, -0.53108, -0.07367)),
        dot(c, Vec3(-0.10208, 1.10813, -0.00605)),
        dot(c, Vec3(-0.00327, -0.07276, 1.07602)),
    )


@inline
def _srgb(x: Float) -> Float:
    """The sRGB curve from 0 to 1. As a function of the square root it is nearly straight, so a short fit does."""
    s = sqrt(x)
    upper = 3.8988421 + s * (-5.0037474 + s * (3.4190902 - s * 0.9477789))
    curve = -0.0422331 + s * (1.5752924 + s * (-1.8996141 + s * upper))  # within 0.04 of a level in 255
    return where(x <= 0.0031308, 12.92 * x, curve)


@inline
def to_srgb(light: Vec3) -> Vec3:
    return Vec3(_srgb(light.x), _srgb(light.y), _srgb(light.z))


@inline
def to_bytes(color: Vec3, alpha: Float) -> Int:
    """RGBA in one word, from values between 0 and 1."""
    levels = color * 255.0 + 0.5
    return Int(levels.x) | Int(levels.y) << 8 | Int(levels.z) << 16 | Int(alpha * 255.0 + 0.5) << 24
