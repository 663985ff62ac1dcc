"""The state of one trace: sixteen rays, as the top tree and one member's tree see them."""

from typing import Annotated

from veduta.shading.hits import Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, Double4, Float4, Int, Vec3, mask_of, where
from veduta.simd.memory import Array, lane
from veduta.simd.records import Record
from veduta.simd.vectors import largest_lanes, largest_part, row_times_matrix, smallest_lanes, transform_direction
from veduta.tracing.boxes import Beam, Slabs, reciprocals, reciprocals_of_one
from veduta.tracing.scene_trees import Member, Tracer
from veduta.tracing.searches import Search
from veduta.tracing.triangles import Sights, sights_of

_TOP_SLACK = 2.0**-20  # of the coordinates: how far a ray in the top tree may be from the same ray in a member's
_OWN_SLACK = 2.0**-22  # lets a ray that lies in a box's side into the box
_LEAST_SLACK = 2.0**-30


class Rays(Record):
    """In one tree's coordinates: the fields of `Slabs`, and of `Sights`."""

    low_origin: Vec3
    high_origin: Vec3
    inverse: Vec3
    origin: Vec3
    direction: Vec3
    to_x: Vec3
    to_y: Vec3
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

    # For each ray, a face that its line goes through, which `settle` has yet to judge.
    instance: Int
    face: Int
    a: Vec3
    b: Vec3
    c: Vec3


@inline
def enter_top(job: Job) -> None:
    top, offset = job.top, Vec3(job.pivot - job.tracer.center)
    slack = (largest_part(abs(job.origin) + abs(offset)) + job.tracer.size) * _TOP_SLACK
    top.low_origin, top.high_origin = job.origin + offset - slack, job.origin + offset + slack
    top.direction, top.inverse, top.has_beam = job.direction, reciprocals(job.direction), False


@kernel
def change_space(job: Job, member: Member, lanes: int) -> None:
    """Take those lanes of `own` into a member's coordinates. Distances along the rays stay the same."""
    offset = row_times_matrix(job.pivot + Double4(0.0, 0.0, 0.0, 1.0), member.tree_from_world)
    origin = transform_direction(member.axes, job.origin) + Vec3(offset)
    direction, own, mask = transform_direction(member.axes, job.direction), job.own, mask_of(lanes)
    if lanes != ALL_LANES:
        origin, direction = where(mask, origin, own.origin), where(mask, direction, own.direction)
    slack = abs(origin) * _OWN_SLACK + _LEAST_SLACK
    own.low_origin, own.high_origin, own.inverse = origin - slack, origin + slack, reciprocals(direction)
    own.origin, own.direction, own.to_x, own.to_y = sights_of(origin, direction, own.inverse)
    own.has_beam, job.space = False, where(mask, member.space, job.space)


@inline
def beam_of(rays: Rays) -> Beam:
    beam = rays.beam
    if not rays.has_beam:
        beam[0], beam[1] = smallest_lanes(rays.low_origin), largest_lanes(rays.high_origin)
        beam[2] = reciprocals_of_one(smallest_lanes(rays.direction))
        beam[3] = reciprocals_of_one(largest_lanes(rays.direction))
        rays.has_beam = True
    return Beam(Vec3(beam[0]), Vec3(beam[1]), Vec3(beam[2]), Vec3(beam[3]))


@inline
def all_slabs(rays: Rays) -> Slabs:
    return Slabs(rays.low_origin, rays.high_origin, rays.inverse)


@inline
def all_sights(rays: Rays) -> Sights:
    return Sights(rays.origin, rays.direction, rays.to_x, rays.to_y)


@inline
def one_slabs(rays: Rays, index: int) -> Slabs:
    ray = lane(rays, index)
    return Slabs(Vec3(ray.low_origin), Vec3(ray.high_origin), Vec3(ray.inverse))


@inline
def one_sights(rays: Rays, index: int) -> Sights:
    ray = lane(rays, index)
    return Sights(Vec3(ray.origin), Vec3(ray.direction), Vec3(ray.to_x), Vec3(ray.to_y))
