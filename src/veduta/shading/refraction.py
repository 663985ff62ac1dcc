"""What becomes of light at a smooth boundary between two clear materials."""

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Vec3, maximum, minimum, sqrt, where
from veduta.simd.series import exp2
from veduta.simd.vectors import clamp, dot, reflect

_BACKDROP_EDGE, _BACKDROP_MIDDLE = 0.6, 0.9  # cosines from the line of sight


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


@inline
def transmittance(absorption: Vec3, distance: Float) -> Vec3:
    """The share of light that is left after a distance in tinted glass (Beer's law)."""
    halvings = absorption * minimum(distance, 1e30)
    return Vec3(exp2(-halvings.x), exp2(-halvings.y), exp2(-halvings.z))


@inline
def through_sheet(direction: Vec3, normal: Vec3, facet: Vec3) -> Vec3:
    """A thin sheet does not bend light, but a rough one blurs it as it would a reflection, on the other side."""
    mirrored = reflect(direction, facet)
    return mirrored - normal * (dot(mirrored, normal) + abs(dot(mirrored, normal)))


@inline
def sheet_frost(alpha: Float, ior: float) -> Float:
    """The alpha for that blur. The nearer a sheet's index is to the air's, the less its facets turn a ray."""
    return alpha * minimum(abs(ior - 1.0), 1.0)


@inline
def backdrop_share(direction: Vec3, view: Vec3) -> Float:
    """The background hangs behind the scene like a sheet. A ray that glass turns far aside sees the room instead."""
    return clamp((dot(direction, view) - _BACKDROP_EDGE) * (1.0 / (_BACKDROP_MIDDLE - _BACKDROP_EDGE)), 0.0, 1.0)
