"""The kernel behind `cast` and `occluded`: users' arrays in, sixteen rays at a time, and answers out."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

from veduta.packing.world import World
from veduta.shading.hits import NOTHING, Hits, next_run
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, WIDTH, Double4, Float, Float4, Int, Vec3, bits, mask_of, minimum, where
from veduta.simd.memory import (
    Array,
    Double,
    Int32,
    lane,
    load_triples,
    local,
    store_square,
    store_triples,
    take_next,
)
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, dot, largest_part, normalize, transform_direction
from veduta.tracing.scene_trees import EVERY_KIND, Tracer
from veduta.tracing.searches import Search, begin_search

PACKETS_IN_A_JOB = 64


class Column(Record):
    """One argument, in either precision. Its `step` from ray to ray is 0 if all rays share it."""

    single: Array[float]
    double: Array[Double]
    step: int


class Query(Record):
    """There must be sixteen rays at least."""

    world: World
    tracer: Tracer
    trace: Callable[[World, Tracer, Hits, Search, int], int]
    has_holes: bool
    scale: Double
    next_job: Array[int]

    row_length: int
    rows: int  # 1 to take the rays in runs of sixteen; 4 or more to take them in squares
    origins: Column
    directions: Column
    min_distances: Column
    max_distances: Column

    face_id: Array[Int32]
    # These are empty if the question is only whether anything is hit.
    distance: Array[float]
    position: Column
    normal: Array[float]
    barycentric: Array[float]
    object_id: Array[Int32]


class _Packet(NamedTuple):
    """Four runs of four rays."""

    first: int
    stride: int


@kernel
def answer(query: Query) -> None:
    hits, search, length, rows = local(Hits), local(Search), query.row_length, query.rows
    across, down = (WIDTH, 1) if rows == 1 else (4, 4)
    columns = (length + across - 1) // across
    while True:
        first = take_next(query.next_job) * PACKETS_IN_A_JOB
        for number in range(first, first + PACKETS_IN_A_JOB):
            x, y = number % columns * across, number // columns * down
            if y >= rows:
                return
            # A packet that would hang over an edge moves back, and some rays are answered twice.
            packet = _Packet(minimum(y, rows - down) * length + minimum(x, length - across), 4 if rows == 1 else length)
            hits.origin = _read_vectors(query.origins, packet, query.scale, query.world.pivot)
            hits.direction = _unit(_read_vectors(query.directions, packet, 1.0, Double4(0.0)))
            start = _read_limits(query, query.min_distances, packet)
            begin_search(search, EVERY_KIND, start, _read_limits(query, query.max_distances, packet))
            search.with_details = len(query.distance) != 0
            search.any_hit = not search.with_details and not query.has_holes

            query.trace(query.world, query.tracer, hits, search, ALL_LANES)
            store_square(query.face_id, packet.first, packet.stride, hits.face)
            if search.with_details:
                _write_details(query, packet, hits, search)


@inline
def _ray_at(packet: _Packet, index: int) -> int:
    return packet.first + (index >> 2) * packet.stride + (index & 3)


@inline
def _precise_vector(column: Column, ray: int) -> Double4:
    at = ray * column.step
    return Double4(column.double[at], column.double[at + 1], column.double[at + 2], 0.0)


@inline
def _read_vectors(column: Column, packet: _Packet, scale: float, pivot: Double4) -> Vec3:
    if len(column.single):
        return load_triples(column.single, packet.first, packet.stride) * scale - Vec3(pivot)
    if column.step == 0:
        return Vec3(_precise_vector(column, 0) * scale - pivot)
    read = local(Hits)
    for index in range(WIDTH):
        lane(read, index).origin = Float4(_precise_vector(column, _ray_at(packet, index)) * scale - pivot)
    return read.origin


@inline
def _read_limits(query: Query, column: Column, packet: _Packet) -> Float:
    if column.step == 0:
        return Float(column.double[0] * query.scale)
    read = local(Search)
    for index in range(WIDTH):
        lane(read, index).distance = column.double[_ray_at(packet, index)] * query.scale
    return read.distance


@inline
def _unit(v: Vec3) -> Vec3:
    """For vectors of any size, whose squares might not fit."""
    return normalize(v * (1.0 / largest_part(abs(v))))


@inline
def _write_details(query: Query, packet: _Packet, hits: Hits, search: Search) -> None:
    (first, stride), hit = packet, hits.instance != NOTHING
    distance, normal, weights = where(hit, search.distance * query.world.unit, inf), Vec3(0.0), Vec3(0.0)
    object_id, lanes = Int(0), bits(hit)
    while lanes:
        number, run = next_run(hits, lanes)
        lanes &= ~run
        object_id = where(mask_of(run), query.world.object_ids[number], object_id)
        normal = where(
            mask_of(run), transform_direction(query.tracer.members[number].normal_axes, search.normal), normal
        )
    if bits(hit):
        b = clamp(search.weight_b, 0.0, 1.0)
        c = clamp(search.weight_c, 0.0, 1.0 - b)
        weights = where(hit, Vec3(1.0 - b - c, b, c), 0.0)
        normal = where(hit, _unit(where(dot(normal, hits.direction) > 0.0, -normal, normal)), 0.0)
    store_square(query.distance, first, stride, distance)
    store_square(query.object_id, first, stride, object_id)
    store_triples(query.normal, first, stride, normal)
    store_triples(query.barycentric, first, stride, weights)

    if len(query.position.single):
        origin = _read_vectors(query.origins, packet, 1.0, Double4(0.0))
        store_triples(query.position.single, first, stride, where(hit, origin + hits.direction * distance, 0.0))
        return
    for index in range(WIDTH):
        ray, one, to = _ray_at(packet, index), lane(hits, index), query.position.double
        reach = lane(search, index).distance / query.scale
        end = _precise_vector(query.origins, ray) + Double4(one.direction) * reach
        point = end if one.instance != NOTHING else Double4(0.0)
        to[3 * ray], to[3 * ray + 1], to[3 * ray + 2] = point.x, point.y, point.z
