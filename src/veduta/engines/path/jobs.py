"""What the path tracer's kernels share."""

from veduta.engines.path.emitters import Emitters
from veduta.engines.path.plates import Plate
from veduta.engines.shots import Shot
from veduta.packing.lights import Lamp
from veduta.shading.sampling import scramble
from veduta.shading.scattering import Scatterer
from veduta.shading.sobol import sobol_pair
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Vec3
from veduta.simd.memory import Array, Uniform3
from veduta.simd.records import Record
from veduta.tracing.leaving import Departure

# What a pair of random numbers is for.
FOR_PIXEL, FOR_LENS, FOR_LIGHT, FOR_DIRECTION, FOR_CHOICES, FOR_PASSING = range(6)
_PURPOSES = 8


class Job(Record):
    """One picture."""

    shot: Shot
    plate: Plate
    emitters: Emitters
    # The world's, unless the studio's panorama stands for them.
    lamps: Array[Lamp]
    ambient: Uniform3
    bounces: int
    seed: int
    aperture: float  # the lens's radius, in working units
    focus: float  # the depth that is sharp
    has_ground: bool
    has_coats: bool
    finds_light: bool  # whether a ray can find light by itself; lamps must be asked


class Paths(Record):
    """Sixteen paths, each at its latest ray. Lanes with no instance are empty."""

    origin: Vec3
    direction: Vec3
    instance: Int  # that the ray meets
    face: Int
    weight: Vec3  # the share of the light from there that reaches the eye
    density: Float  # with which the ray was chosen, as in `Scattered`
    pixel: Int
    sample: Int
    depth: Int  # surfaces before this ray
    is_view: Int  # 1 while it has been through nothing but glass
    medium: Int  # the instance of tinted glass that it is in, or NOTHING


class Vertex(Record):
    """Where sixteen paths meet surfaces."""

    emission: Vec3
    albedo: Vec3
    tint: Vec3  # what the ray lost on its way, and to a wireframe's ink
    medium_beyond: Int  # for a ray that goes through
    is_unlit: Int
    highlight: Vec3  # of a `Phong` surface, which only lamps light
    shininess: Float
    is_blinn: Int
    scatterer: Scatterer
    start: Departure
    has_highlight: bool


@inline
def random_pair(job: Job, paths: Paths, purpose: int) -> tuple[Float, Float]:
    return sobol_pair(paths.sample, scramble(paths.pixel ^ job.seed) + (paths.depth * _PURPOSES + purpose))


@inline
def share_of(density: Float, rival: Float) -> Float:
    """The weight for a direction that another way of sampling could also give (Veach's power heuristic)."""
    ratio = rival / density
    return 1.0 / (1.0 + ratio * ratio)
