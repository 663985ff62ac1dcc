"""Walks sixteen rays that go separate ways. Each meets sixteen boxes or triangles at a step.

One ray's steps are a chain of cache misses and unpredictable branches. So the rays take turns, one step each in a
round, grouped by the kind of step: the CPU overlaps them, and has little to guess.
"""

from typing import Annotated

from veduta.packing.corners import Cluster
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, WIDTH, Float, Int, bits, count_bits, each_bit, first_bit, maximum
from veduta.simd.memory import Array, Int32, lane, local
from veduta.simd.records import Record
from veduta.tracing.boxes import enter_boxes
from veduta.tracing.jobs import Job, Rays, change_spaces, choose_space, one_sights, one_slabs
from veduta.tracing.judging import meet_sphere, settle
from veduta.tracing.nodes import MAX_DEPTH, Node
from veduta.tracing.queues import EMPTY, last_wanted, queue_of, take_nearest
from veduta.tracing.triangles import find_edges

_LEVELS = 2 * MAX_DEPTH + 1
_PATIENCE = 2


class _Tree(Record):
    nodes: Array[Node]
    rays: Rays


class _Walker(Record):
    """One ray. Its stack has a level for each node with children left to visit, in either tree."""

    depth: int  # the stack's top level; 0 when it is empty
    child: int  # to visit next, as `Node.child`
    side: int  # the tree that this belongs to: 0 for the top one, 1 for the part's
    trees: Annotated[Array[_Tree], 2]
    leaves: Array[Cluster]  # the part's
    crossed: int  # the triangles of the current leaf that its line goes through, and that are not yet judged
    parents: Annotated[Array[Int32], _LEVELS]  # twice the node's number, plus its side
    queues: Annotated[Array[Int], _LEVELS]


@kernel
def trace_singles(job: Job) -> None:
    walkers, is_one_part = local(_Walker, WIDTH), len(job.tracer.parts) == 1
    for index in each_bit(job.lanes):
        walker = walkers[index]
        walker.depth, walker.child, walker.side = 0, 0 - is_one_part, 0
        walker.queues[0], walker.parents[0] = Int(EMPTY), 0
        walker.trees[0].nodes, walker.trees[0].rays, walker.trees[1].rays = job.tracer.nodes, job.top, job.own

    at_nodes, at_leaves, at_parts = job.lanes * (not is_one_part), 0, job.lanes * is_one_part
    going = waiting = 0  # rays with a stack, and rays with triangles to be judged
    while at_nodes | at_leaves | at_parts | going | waiting:
        _enter_spaces(job, walkers, at_parts)
        for index in each_bit(at_parts):
            to_node, to_leaf = _enter_part(job, walkers[index], index)
            at_nodes, at_leaves = at_nodes | to_node << index, at_leaves | to_leaf << index
        for index in each_bit(at_leaves):
            waiting |= _visit_leaf(job, walkers[index], index) << index
        for index in each_bit(at_nodes):
            _visit_node(job, walkers[index], index)
        going |= at_nodes  # even those that entered no child, so that the next loop need not wait to hear
        # Judging costs the same for one ray as for sixteen, so it waits for company.
        if waiting and _PATIENCE * count_bits(waiting) >= count_bits(going & ~waiting):
            waiting = _judge(job, walkers, waiting)

        going, at_nodes, at_ends, sides = going & job.lanes, 0, 0, 0
        for index in each_bit(going & ~waiting):
            walker = walkers[index]
            step = _choose_child(job, walker, index) << index
            going ^= (walker.depth == 0) << index
            at_nodes, at_ends = at_nodes | step & ~walker.child >> 63, at_ends | step & walker.child >> 63
            sides |= walker.side << index
        at_leaves, at_parts = at_ends & sides, at_ends & ~sides


@inline
def _leaf_of(walker: _Walker) -> Cluster:
    return walker.leaves[~walker.child]


@inline
def _choose_child(job: Job, walker: _Walker, index: int) -> bool:
    """Take the nearest child off the stack's top level, and return whether it is still worth a visit."""
    depth, last = walker.depth, last_wanted(Float(lane(job.search, index).distance))
    parent, (nearest, queue) = walker.parents[depth], take_nearest(walker.queues[depth])
    walker.child = lane(walker.trees[parent & 1].nodes[parent >> 1], nearest & WIDTH - 1).child
    walker.queues[depth], walker.side = queue, parent & 1
    walker.depth = maximum(depth - (bits(queue > last) == ALL_LANES), 0)
    return nearest <= lane(last, 0)


@inline
def _visit_node(job: Job, walker: _Walker, index: int) -> None:
    """Put the children that the ray enters on its stack."""
    tree, above = walker.trees[walker.side], walker.depth + 1
    node, limit = tree.nodes[walker.child], Float(lane(job.search, index).distance)
    entry, enters = enter_boxes(one_slabs(tree.rays, index), node.low, node.high, Float(0.0), limit)
    walker.queues[above], walker.parents[above] = queue_of(entry, enters), 2 * walker.child + walker.side
    walker.depth += bits(enters) != 0


@inline
def _enter_spaces(job: Job, walkers: Array[_Walker], lanes: int) -> None:
    """Take each of these rays into the coordinates of the part that it has reached, all in one step."""
    is_changed = False
    for index in each_bit(lanes):
        part = job.tracer.parts[~walkers[index].child]
        if part.kind & job.search.kinds and lane(job, index).space != part.space:
            # Rays that are in no space yet come along: they will probably want the same one.
            choose_space(job, job.tracer.members[part.instance], bits(job.space < 0) | 1 << index)
            is_changed = True
    if is_changed:
        change_spaces(job)


@inline
def _enter_part(job: Job, walker: _Walker, index: int) -> tuple[bool, bool]:
    """Return whether the ray is now at a node, and whether at a leaf."""
    part, ray = job.tracer.parts[~walker.child], lane(job, index)
    if not part.kind & job.search.kinds:
        return False, False
    walker.trees[1].nodes, walker.leaves, walker.child, walker.side = part.nodes, part.leaves, part.root, 1
    ray.instance = part.instance
    if part.radius:
        meet_sphere(job, part, 1 << index)
        return False, False
    return part.root >= 0, part.root < 0


@inline
def _visit_leaf(job: Job, walker: _Walker, index: int) -> bool:
    leaf = _leaf_of(walker)
    _, inside = find_edges(one_sights(job.own, index), leaf.a, leaf.b, leaf.c)
    walker.crossed = bits(inside & (leaf.face >= 0))
    return walker.crossed != 0


@inline
def _judge(job: Job, walkers: Array[_Walker], lanes: int) -> int:
    """Judge one triangle for each of these rays, and return those that have more."""
    waiting = 0
    for index in each_bit(lanes):
        walker, ray = walkers[index], lane(job, index)
        triangle = lane(_leaf_of(walker), first_bit(walker.crossed))
        ray.a, ray.b, ray.c, ray.face = triangle.a, triangle.b, triangle.c, triangle.face
        walker.crossed &= walker.crossed - 1
        waiting |= (walker.crossed != 0) << index
    settle(job, lanes)
    return waiting & job.lanes
