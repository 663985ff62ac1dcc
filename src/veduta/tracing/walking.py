"""`trace`: walks rays through both levels of the tree, as one packet if they keep together and else one by one."""

from collections.abc import Callable
from typing import Any, NamedTuple

from veduta.packing.world import World
from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    WIDTH,
    Float,
    Int,
    Mask,
    Vec3,
    bits,
    count_bits,
    each_bit,
    first_bit,
    float_bits,
    lane_index,
    largest,
    mask_of,
    maximum,
    minimum,
    smallest,
    where,
)
from veduta.simd.memory import Array, lane, local
from veduta.simd.vectors import dot, largest_part
from veduta.tracing.boxes import Beam, Slabs, beam_enters_boxes, enter_boxes
from veduta.tracing.jobs import Job, Rays, all_slabs, beam_of, enter_member, enter_top, one_slabs
from veduta.tracing.leaves import meet_leaf, meet_sphere, meet_triangles
from veduta.tracing.nodes import MAX_DEPTH, Node
from veduta.tracing.scene_trees import Tracer
from veduta.tracing.searches import FAR, Search

_DONE = (1 << 31) - 1
_FEWEST_IN_A_PACKET = 4
_WIDEST_FAN = 0.3  # how far a packet's directions may differ, in radians
_WIDEST_START = 0.2  # how far its origins may, as a share of the scene


@kernel
def trace(world: World, tracer: Tracer, hits: Hits, search: Search, lanes: int) -> int:
    """Search along those `lanes` of `hits`. Set `instance`, `face` and `distance`, and return the lanes that hit."""
    hits.instance, hits.face = where(mask_of(lanes), NOTHING, hits.instance), where(mask_of(lanes), NOTHING, hits.face)
    squared = dot(hits.direction, hits.direction)
    is_ray = (squared > 0.0) & (squared < FAR) & (dot(abs(hits.origin), Vec3(1.0)) < FAR)
    lanes &= bits(is_ray & (search.distance >= maximum(search.after_distance, 0.0)))
    if not lanes or not search.kinds & tracer.kinds:
        return 0

    job, first = local(Job), lane(hits, first_bit(lanes))
    job.pivot, job.tracer, job.hits, job.search, job.lanes = world.pivot, tracer, hits, search, lanes
    job.top, job.own, job.space = local(Rays), local(Rays), -1
    job.origin = where(mask_of(lanes), hits.origin, Vec3(first.origin))
    job.direction = where(mask_of(lanes), hits.direction, Vec3(first.direction))
    if len(tracer.parts) > 1:
        enter_top(job)

    fan, spread = job.direction - Vec3(first.direction), largest_part(abs(job.origin - Vec3(first.origin)))
    strays = (dot(fan, fan) > _WIDEST_FAN * _WIDEST_FAN * squared) | (spread > _WIDEST_START * tracer.size)
    if count_bits(lanes) >= _FEWEST_IN_A_PACKET and not bits(strays) & lanes:
        _trace_packet(job)
    else:
        for index in each_bit(lanes):
            _trace_one(job, index)
    return bits(hits.instance != NOTHING) & lanes


class _Way(NamedTuple):
    """How to walk: what a single ray and a packet do differently."""

    limit: Callable[[Any], float]  # beyond which nothing is wanted; negative to stop
    enter: Callable[[Any, Vec3, Vec3, Float], tuple[Float, Mask]]
    admit: Callable[[Any, Any], int]  # the lanes that go into one child


@inline
def _walk(nodes: Array[Node], root: int, walker: Any, way: _Way, visit: Callable[[Any, int, int], None]) -> None:
    """Visit the leaves along the way, nearest first.

    Each level keeps its children's entry distances in lanes, with the lane's number in their lowest bits. The least
    one is both the next child and its distance, so nothing is ever sorted.
    """
    queues, parents = local(Int, MAX_DEPTH), local(int, MAX_DEPTH)
    depth, child, lanes, limit, queue, parent = 0, root, walker.job.lanes, way.limit(walker), Int(_DONE), 0
    while True:
        if lanes and child >= 0:
            queues[depth], parents[depth] = queue, parent
            entry, enters = way.enter(walker, nodes[child].low, nodes[child].high, Float(limit))
            depth, parent, queue = depth + 1, child, where(enters, float_bits(entry) & -WIDTH | lane_index(), _DONE)
        elif lanes:
            visit(walker, ~child, lanes)
            limit = way.limit(walker)

        last, nearest = lane(float_bits(Float(limit)), 0) | WIDTH - 1, smallest(queue)
        while nearest > last:
            if depth <= 1:
                return
            depth -= 1
            queue, parent = queues[depth], parents[depth]
            nearest = smallest(queue)
        queue = where(queue == nearest, _DONE, queue)
        slot = lane(nodes[parent], nearest & WIDTH - 1)
        child, lanes = slot.child, way.admit(walker, slot)


# One ray at a time


class _One(NamedTuple):
    job: Job
    index: int
    slabs: Slabs


@inline
def _limit_of_one(ray: _One) -> float:
    distance: float = lane(ray.job.search, ray.index).distance
    return distance if ray.job.lanes >> ray.index & 1 else -1.0


@inline
def _one_enters(ray: _One, low: Vec3, high: Vec3, limit: Float) -> tuple[Float, Mask]:
    return enter_boxes(ray.slabs, low, high, limit)


@inline
def _admit_one(ray: _One, slot: Any) -> int:
    return 1


@inline
def _way_of_one() -> _Way:
    return _Way(_limit_of_one, _one_enters, _admit_one)


@kernel
def _trace_one(job: Job, index: int) -> None:
    if len(job.tracer.parts) == 1:
        _one_in_part(job, index, 0)
    else:
        _walk(job.tracer.nodes, 0, _One(job, index, one_slabs(job.top, index)), _way_of_one(), _one_at_part)


@inline
def _one_at_part(ray: _One, leaf: int, lanes: int) -> None:
    _one_in_part(ray.job, ray.index, leaf)


@kernel
def _one_in_part(job: Job, index: int, leaf: int) -> None:
    part = job.tracer.parts[leaf]
    if not enter_member(job, part.instance):
        return
    if job.member.radius:
        meet_sphere(job, 1 << index)
    else:
        _walk(job.member.nodes, part.root, _One(job, index, one_slabs(job.own, index)), _way_of_one(), _one_at_leaf)


@inline
def _one_at_leaf(ray: _One, leaf: int, lanes: int) -> None:
    meet_leaf(ray.job, ray.job.member.leaves[leaf], ray.index)


# Sixteen rays together: their beam chooses the children, and the rays themselves confirm each one


class _Packet(NamedTuple):
    job: Job
    rays: Rays
    beam: Beam


@inline
def _limit_of_packet(packet: _Packet) -> float:
    return largest(where(mask_of(packet.job.lanes), packet.job.search.distance, -1.0))


@inline
def _packet_enters(packet: _Packet, low: Vec3, high: Vec3, limit: Float) -> tuple[Float, Mask]:
    return beam_enters_boxes(packet.beam, low, high, limit)


@inline
def _admit_packet(packet: _Packet, slot: Any) -> int:
    _, enters = enter_boxes(all_slabs(packet.rays), Vec3(slot.low), Vec3(slot.high), packet.job.search.distance)
    return bits(enters) & packet.job.lanes


@inline
def _walk_packet(job: Job, rays: Rays, nodes: Array[Node], root: int, visit: Callable[[Any, int, int], None]) -> None:
    _walk(nodes, root, _Packet(job, rays, beam_of(rays)), _Way(_limit_of_packet, _packet_enters, _admit_packet), visit)


@kernel
def _trace_packet(job: Job) -> None:
    if len(job.tracer.parts) == 1:
        _packet_in_part(job, 0)
    else:
        _walk_packet(job, job.top, job.tracer.nodes, 0, _packet_at_part)


@inline
def _packet_at_part(packet: _Packet, leaf: int, lanes: int) -> None:
    _packet_in_part(packet.job, leaf)


@kernel
def _packet_in_part(job: Job, leaf: int) -> None:
    part = job.tracer.parts[leaf]
    if not enter_member(job, part.instance):
        return
    if job.member.radius:
        meet_sphere(job, job.lanes)
    else:
        _walk_packet(job, job.own, job.member.nodes, part.root, _packet_at_leaf)


@inline
def _packet_at_leaf(packet: _Packet, number: int, lanes: int) -> None:
    job = packet.job
    leaf = job.member.leaves[number]
    low, high = minimum(leaf.a, minimum(leaf.b, leaf.c)), maximum(leaf.a, maximum(leaf.b, leaf.c))
    _, is_near = beam_enters_boxes(packet.beam, low, high, Float(_limit_of_packet(packet)))
    triangles = bits(is_near & (leaf.face >= 0))
    if count_bits(triangles) <= count_bits(lanes):
        meet_triangles(job, leaf, triangles, lanes)
    else:
        for index in each_bit(lanes):
            meet_leaf(job, leaf, index)
