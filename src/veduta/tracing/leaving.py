"""Where a ray that leaves a surface must start, so that it does not meet that surface again."""

from veduta.shading.hits import Surface
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Vec3, where
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, dot, normalize, transform_direction
from veduta.tracing.scene_trees import Member

_ROUNDING = 2.0**-21  # eight times what one step in float32 can lose


class Departure(Record):
    position: Vec3
    face_normal: Vec3  # of length 1
    normal: Vec3
    gap: Float  # the most that rounding can have put the position off its face
    bulge: Float
    # These decide how many shadow rays it is worth.
    weight: Float  # as in `Hits`
    all_light: Float  # the brightness that the ambient light and all the lamps would give a white surface


@inline
def set_departure(departure: Departure, member: Member, surface: Surface) -> None:
    """The gap follows from the size of the numbers involved, so it is right at any scale."""
    departure.position, departure.normal, departure.bulge = surface.position, surface.normal, surface.bulge
    departure.face_normal = normalize(surface.face_normal)
    departure.gap = dot(abs(departure.face_normal), transform_direction(member.blur, surface.reach)) * _ROUNDING


@inline
def start_toward(departure: Departure, direction: Vec3) -> Vec3:
    """Just off the face, on the side that `direction` goes to."""
    gap = where(dot(direction, departure.face_normal) < 0.0, -departure.gap, departure.gap)
    return departure.position + departure.face_normal * gap


@inline
def start_above(departure: Departure, unit_direction: Vec3) -> Vec3:
    """Just above the face; or for a grazing ray, on the curved surface, where neighbouring faces cast no shadow."""
    grazing = clamp(2.0 - 4.0 * dot(unit_direction, departure.face_normal), 0.0, 1.0)
    return (
        departure.position
        + departure.face_normal * departure.gap
        + departure.normal * (departure.bulge * grazing * 1.2)
    )
