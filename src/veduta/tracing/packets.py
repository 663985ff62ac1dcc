"""Walks sixteen rays that keep together. Their beam chooses the children, and the rays themselves confirm each one."""

from collections.abc import Callable
from typing import Any

from veduta.packing.corners import Cluster
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    ALL_LANES,
    WIDTH,
    Float,
    Int,
    Vec3,
    bits,
    each_bit,
    largest,
    mask_of,
    maximum,
    minimum,
    smallest,
    where,
)
from veduta.simd.memory import Array, lane, local
from veduta.tracing.boxes import beam_enters_boxes, enter_boxes
from veduta.tracing.jobs import Job, Rays, all_sights, all_slabs, beam_of, change_spaces, choose_space
from veduta.tracing.judging import meet_sphere, settle
from veduta.tracing.nodes import MAX_DEPTH, Node
from veduta.tracing.queues import EMPTY, last_wanted, queue_of, take_nearest
from veduta.tracing.scene_trees import Part
from veduta.tracing.searches import FAR
from veduta.tracing.triangles import find_edges


@kernel
def trace_packet(job: Job) -> None:
    parts = job.tracer.parts
    if len(parts) == 1:
        _enter_part(job, parts[0])
    else:
        _walk(job, job.top, job.tracer.nodes, 0, parts, _visit_part)


@inline
def _walk(job: Job, rays: Rays, nodes: Array[Node], root: int, leaves: Array[Any], visit: Callable[..., None]) -> None:
    """Visit the leaves on the packet's way, nearest first. Both levels of the tree are walked by this."""
    queues, parents, beam = local(Int, MAX_DEPTH), local(int, MAX_DEPTH), beam_of(rays)
    depth, child, lanes, limit, queue, parent = 0, root, job.lanes, _farthest(job), Int(EMPTY), 0
    after = job.search.after_distance
    start = Float(smallest(where(mask_of(job.lanes), after, FAR)))
    while True:
        if lanes and child >= 0:
            queues[depth], parents[depth] = queue, parent
            entry, enters = beam_enters_boxes(beam, nodes[child].low, nodes[child].high, start, limit)
            depth, parent, queue = depth + 1, child, queue_of(entry, enters)
        elif lanes:
            visit(job, leaves[~child], lanes, limit)
            limit = _farthest(job)

        while not bits(queue <= last_wanted(limit)):
            if depth <= 1:
                return
            depth -= 1
            queue, parent = queues[depth], parents[depth]
        nearest, queue = take_nearest(queue)
        slot = lane(nodes[parent], nearest & WIDTH - 1)
        _, enters = enter_boxes(all_slabs(rays), Vec3(slot.low), Vec3(slot.high), after, job.search.distance)
        child, lanes = slot.child, bits(enters) & job.lanes


@inline
def _farthest(job: Job) -> Float:
    """How far any ray still looks; negative once all are done."""
    return Float(largest(where(mask_of(job.lanes), job.search.distance, -1.0)))


@inline
def _visit_part(job: Job, part: Part, lanes: int, limit: Float) -> None:
    _enter_part(job, part)


@kernel
def _enter_part(job: Job, part: Part) -> None:
    if not part.kind & job.search.kinds:
        return
    if lane(job, 0).space != part.space:
        choose_space(job, job.tracer.members[part.instance], ALL_LANES)
        change_spaces(job)
    job.instance = Int(part.instance)
    if part.radius:
        meet_sphere(job, part, job.lanes)
    else:
        _walk(job, job.own, part.nodes, part.root, part.leaves, _visit_leaf)


@inline
def _visit_leaf(job: Job, leaf: Cluster, lanes: int, limit: Float) -> None:
    low, high = minimum(leaf.a, minimum(leaf.b, leaf.c)), maximum(leaf.a, maximum(leaf.b, leaf.c))
    _, is_near = beam_enters_boxes(beam_of(job.own), low, high, Float(0.0), limit)
    waiting = 0
    for index in each_bit(bits(is_near & (leaf.face >= 0))):
        triangle = lane(leaf, index)
        a, b, c = Vec3(triangle.a), Vec3(triangle.b), Vec3(triangle.c)
        _, inside = find_edges(all_sights(job.own), a, b, c)
        through = bits(inside) & lanes
        if through:
            # Neighbouring triangles mostly take different rays, so they can all be judged at once.
            if through & waiting:
                settle(job, waiting)
                waiting = 0
            job.a, job.b, job.c = where(inside, a, job.a), where(inside, b, job.b), where(inside, c, job.c)
            job.face, waiting = where(inside, triangle.face, job.face), waiting | through
    if waiting:
        settle(job, waiting)
