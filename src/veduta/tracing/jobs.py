"""The state of one trace: sixteen rays, as the top tree and one member's tree see them."""

from typing import Annotated

from veduta.shading.hits import Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Double4, Float, Float4, Int, Vec3, mask_of, where
from veduta.simd.memory import Array, lane
from veduta.simd.records import Record
from veduta.simd.vectors import (
    dot,
    largest_lanes,
    largest_part,
    row_times_matrix,
    smallest_lanes,
    smallest_part,
    transform_direction,
)
from veduta.tracing.boxes import Beam, Slabs, never_flat
from veduta.tracing.scene_trees import Member, Tracer
from veduta.tracing.searches import FAR, Search
from veduta.tracing.triangles import Sights, sights_of

_TOP_SLACK = 2.0**-20  # of the coordinates: how far a ray in the top tree may be from the same ray in a member's
_OWN_SLACK = 2.0**-21  # covers the rounding in `Slabs`
_LEAST_SLACK = 2.0**-10  # lets a ray that lies in a box's side into the box, all the way across a tree


class Rays(Record):
    """In one tree's coordinates: the fields of `Slabs`, and of `Sights`."""

    inverse: Vec3
    low_offset: Vec3
    high_offset: Vec3
    origin: Vec3
    direction: Vec3
    to_x: Vec3
    to_y: Vec3
    slack: Float  # half the box that each origin stands for
    beam: Annotated[Array[Float4], 4]  # the fields of `Beam`
    has_beam: bool


class Job(Record):
    pivot: Double4
    tracer: Tracer
    hits: Hits
    search: Search
    lanes: int  # that are still searching
    origin: Vec3  # idle lanes hold a copy of a busy one
    direction: Vec3
    top: Rays
    own: Rays
    space: Int  # that each lane of `own` is in
    own_from_world: Annotated[Array[Vec3], 4]  # its columns

    # For each ray, a face that its line goes through, which `settle` has yet to judge.
    instance: Int
    face: Int
    a: Vec3
    b: Vec3
    c: Vec3


@inline
def enter_top(job: Job) -> None:
    offset = Vec3(job.pivot - job.tracer.center)
    slack = (largest_part(abs(job.origin) + abs(offset)) + job.tracer.size) * _TOP_SLACK
    _set_rays(job.top, job.origin + offset, job.direction, slack)


@inline
def _set_rays(rays: Rays, origin: Vec3, direction: Vec3, slack: Float) -> None:
    rays.origin, rays.direction, rays.slack, rays.has_beam = origin, direction, slack, False
    inverse = 1.0 / never_flat(direction)
    low, high = (origin - slack) * inverse, (origin + slack) * inverse
    # A ray that overflowed would enter even unused boxes, so it is made to start beyond them all.
    is_sound = (dot(abs(low) + abs(high), Vec3(1.0)) < FAR) & (smallest_part(abs(inverse)) > 0.0)
    rays.inverse = where(is_sound, inverse, 1.0)
    rays.low_offset, rays.high_offset = where(is_sound, low, FAR), where(is_sound, high, FAR)


@inline
def choose_space(job: Job, member: Member, lanes: int) -> None:
    """Have `change_spaces` take those lanes into a member's coordinates."""
    mask, offset = mask_of(lanes), row_times_matrix(job.pivot + Double4(0.0, 0.0, 0.0, 1.0), member.tree_from_world)
    for column in range(3):
        job.own_from_world[column] = where(mask, Vec3(member.axes[column]), job.own_from_world[column])
    job.own_from_world[3] = where(mask, Vec3(offset), job.own_from_world[3])
    job.space = where(mask, member.space, job.space)


@kernel
def change_spaces(job: Job) -> None:
    """Set `own`, each lane in its chosen space. Distances along the rays stay the same."""
    columns, own = job.own_from_world, job.own
    origin = transform_direction(columns, job.origin) + columns[3]
    direction = transform_direction(columns, job.direction)
    _set_rays(own, origin, direction, largest_part(abs(origin)) * _OWN_SLACK + _LEAST_SLACK)
    _, _, own.to_x, own.to_y = sights_of(origin, direction, own.inverse)


@inline
def beam_of(rays: Rays) -> Beam:
    beam = rays.beam
    if not rays.has_beam:
        beam[0], beam[1] = smallest_lanes(rays.origin - rays.slack), largest_lanes(rays.origin + rays.slack)
        direction = never_flat(rays.direction)
        beam[2], beam[3] = 1.0 / smallest_lanes(direction), 1.0 / largest_lanes(direction)
        rays.has_beam = True
    return Beam(Vec3(beam[0]), Vec3(beam[1]), Vec3(beam[2]), Vec3(beam[3]))


@inline
def all_slabs(rays: Rays) -> Slabs:
    return Slabs(rays.inverse, rays.low_offset, rays.high_offset)


@inline
def all_sights(rays: Rays) -> Sights:
    return Sights(rays.origin, rays.direction, rays.to_x, rays.to_y)


@inline
def one_slabs(rays: Rays, index: int) -> Slabs:
    ray = lane(rays, index)
    return Slabs(Vec3(ray.inverse), Vec3(ray.low_offset), Vec3(ray.high_offset))


@inline
def one_sights(rays: Rays, index: int) -> Sights:
    ray = lane(rays, index)
    return Sights(Vec3(ray.origin), Vec3(ray.direction), Vec3(ray.to_x), Vec3(ray.to_y))
