"""What becomes of light at a smooth boundary between two clear materials."""

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Vec3, maximum, sqrt, where
from veduta.simd.vectors import clamp, dot


@inline
def refract(direction: Vec3, normal: Vec3, ratio: Float) -> tuple[Vec3, Float]:
    """The direction by Snell's law, and the share that is reflected instead by Fresnel's equations.

    `ratio` is the index that the ray is in over the one that it enters. Both vectors have length 1, and oppose.
    """
    before = clamp(-dot(direction, normal), 1e-6, 1.0)
    squared = 1.0 - ratio * ratio * (1.0 - before * before)
    after = sqrt(maximum(squared, 0.0))
    across = (ratio * before - after) / (ratio * before + after)
    along = (before - ratio * after) / (before + ratio * after)
    # With no angle left to go out at, all is reflected.
    reflectance = where(squared > 0.0, 0.5 * (across * across + along * along), 1.0)
    return direction * ratio + normal * (ratio * before - after), reflectance
