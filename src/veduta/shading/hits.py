"""What rasterizing and ray tracing both end with, and what shading starts from."""

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Vec3, bits, first_bit
from veduta.simd.memory import lane
from veduta.simd.records import Record

NOTHING = -1  # the instance and the face of a miss


class Hits(Record):
    """Sixteen rays, and the face that each one meets. Positions are measured from the world's pivot."""

    origin: Vec3
    direction: Vec3  # of any length
    instance: Int
    face: Int
    # At origin + t * direction, the next pixel's ray passes (width + t * growth) * across away; likewise down.
    across: Vec3
    down: Vec3
    width: Float
    growth: Float


@inline
def next_run(hits: Hits, lanes: int) -> tuple[int, int]:
    """The instance in the first of `lanes`, and those of `lanes` that share it.

    Shading takes one instance at a time, so that its matrix and its material are the same for all lanes.
    """
    number = lane(hits, first_bit(lanes)).instance
    return number, lanes & bits(hits.instance == number)
