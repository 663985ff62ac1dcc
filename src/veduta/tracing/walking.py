"""`trace`: sends rays through a scene's trees, as a packet if they keep together and else each by itself."""

from veduta.packing.world import World
from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import kernel
from veduta.simd.lanes import Int, Vec3, bits, count_bits, first_bit, mask_of, maximum, where
from veduta.simd.memory import lane, local
from veduta.simd.vectors import dot, largest_part
from veduta.tracing.jobs import Job, Rays, enter_top
from veduta.tracing.packets import trace_packet
from veduta.tracing.scene_trees import Tracer
from veduta.tracing.searches import FAR, Search
from veduta.tracing.singles import trace_singles

_FEWEST_IN_A_PACKET = 3
_WIDEST_FAN = 0.3  # how far a packet's directions may differ, in radians
_WIDEST_START = 0.03  # how far its origins may, as a share of the scene


@kernel
def trace(world: World, tracer: Tracer, hits: Hits, search: Search, lanes: int) -> int:
    """Search along those `lanes` of `hits`. Set `instance`, `face` and `distance`, and return the lanes that hit."""
    hits.instance, hits.face = where(mask_of(lanes), NOTHING, hits.instance), where(mask_of(lanes), NOTHING, hits.face)
    squared = dot(hits.direction, hits.direction)
    is_ray = (squared > 0.0) & (squared < FAR) & (dot(abs(hits.origin), Vec3(1.0)) < FAR)
    lanes &= bits(is_ray & (search.distance >= maximum(search.after_distance, 0.0)))
    if not lanes or not search.kinds & tracer.kinds or not len(tracer.parts):
        return 0

    job, first = local(Job), lane(hits, first_bit(lanes))
    job.pivot, job.tracer, job.hits, job.search, job.lanes = world.pivot, tracer, hits, search, lanes
    job.top, job.own, job.space, job.instance = local(Rays), local(Rays), Int(-1), Int(0)
    job.origin = where(mask_of(lanes), hits.origin, Vec3(first.origin))
    job.direction = where(mask_of(lanes), hits.direction, Vec3(first.direction))
    job.a = job.b = job.c = Vec3(0.0)  # leftovers on the stack could be slow denormal numbers
    if len(tracer.parts) > 1:
        enter_top(job)

    fan, spread = job.direction - Vec3(first.direction), largest_part(abs(job.origin - Vec3(first.origin)))
    strays = (dot(fan, fan) > _WIDEST_FAN * _WIDEST_FAN * squared) | (spread > _WIDEST_START * tracer.size)
    if count_bits(lanes) >= _FEWEST_IN_A_PACKET and not bits(strays) & lanes:
        trace_packet(job)
    else:
        trace_singles(job)
    return bits(hits.instance != NOTHING) & lanes
