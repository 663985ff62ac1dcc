"""What rasterizing and ray tracing both end with, and what shading starts from."""

from veduta.packing.layers import Paint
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
    weight: Float  # the share of its pixel that the light from there makes up, which decides how many rays it is worth


class Surface(Paint):
    """Sixteen points on one instance. Every normal is on the side that the ray came from."""

    position: Vec3
    face_normal: Vec3  # of any length
    normal: Vec3  # of length 1
    weight_b: Float
    weight_c: Float
    u: Float
    v: Float
    ink: Float  # how much of the pixel a wireframe's edge covers
    # If the finish `needs_steps`: how the weights change from pixel to pixel, and how things change with the weights.
    b_across: Float
    c_across: Float
    b_down: Float
    c_down: Float
    u_b: Float
    u_c: Float
    v_b: Float
    v_c: Float
    edge_b: Vec3
    edge_c: Vec3
    normal_spread: Float  # the variance of the normal within the pixel
    is_front: Int
    # For rays that leave it, if the world `is_precise`.
    reach: Vec3  # the size of the numbers that the position came from
    bulge: Float  # how far the curve that the normals suggest is above the face
    curvature: float


@inline
def set_no_footprint(hits: Hits) -> None:
    """For rays that belong to no pixel. They read textures at full detail."""
    hits.across, hits.down, hits.width, hits.growth = Vec3(0.0), Vec3(0.0), Float(0.0), Float(0.0)
    hits.weight = Float(0.0)


@inline
def next_run(hits: Hits, lanes: int) -> tuple[int, int]:
    """The instance in the first of `lanes`, and those of `lanes` that share it.

    Shading takes one instance at a time, so that its matrix and its material are the same for all lanes.
    """
    number = lane(hits, first_bit(lanes)).instance
    return number, lanes & bits(hits.instance == number)
