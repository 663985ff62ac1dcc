"""The kernel behind `cast` and `occluded`: users' arrays in, sixteen rays at a time, and answers out."""

from collections.abc import Callable
from math import inf

from veduta.packing.world import World
from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Double4, Float, Float4, Int, Vec3, bits, each_bit, lane_index, where
from veduta.simd.memory import Array, Byte, Double, Int32, lane, local, take_next
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, dot, largest_part, normalize
from veduta.tracing.scene_trees import EVERY_KIND, Tracer
from veduta.tracing.searches import Search, begin_search

PACKETS_IN_A_JOB = 64


class Column(Record):
    """One argument, in either precision. Its `step` from ray to ray is 0 if all rays share it."""

    single: Array[float]
    double: Array[Double]
    step: int


class Query(Record):
    world: World
    tracer: Tracer
    trace: Callable[[World, Tracer, Hits, Search, int], int]
    has_holes: bool
    scale: Double
    next_job: Array[int]

    # The rays lie in rows, and a packet is a square of them if there are enough rows, else a run.
    count: int
    row_length: int
    packet_bits: int  # a packet is 1 << this rays across
    origins: Column
    directions: Column
    min_distances: Column
    max_distances: Column

    hit: Array[Byte]
    # These are empty if only `hit` is wanted.
    distance: Array[float]
    position: Column
    normal: Array[float]
    barycentric: Array[float]
    object_id: Array[Int32]
    face_id: Array[Int32]


class _Packet(Record):
    ray: Int  # its number
    start: Float
    end: Float


@kernel
def answer(query: Query) -> None:
    hits, search, packet = local(Hits), local(Search), local(_Packet)
    across, down = 1 << query.packet_bits, WIDTH >> query.packet_bits
    columns, rows = (query.row_length + across - 1) // across, query.count // query.row_length
    while True:
        first = take_next(query.next_job) * PACKETS_IN_A_JOB
        for number in range(first, first + PACKETS_IN_A_JOB):
            if number // columns * down >= rows:
                return
            x = number % columns * across + (lane_index() & across - 1)
            y = number // columns * down + (lane_index() >> query.packet_bits)
            packet.ray, lanes = y * query.row_length + x, bits((x < query.row_length) & (y < rows))

            _read_rays(query, packet, lanes, hits)
            begin_search(search, EVERY_KIND, packet.start, packet.end)
            search.with_details = len(query.distance) != 0
            search.any_hit = not search.with_details and not query.has_holes
            query.trace(query.world, query.tracer, hits, search, lanes)
            _write_answers(query, packet, lanes, hits, search)


@inline
def _vector(column: Column, ray: int) -> Double4:
    at = ray * column.step
    if len(column.single):
        return Double4(Float4(column.single[at], column.single[at + 1], column.single[at + 2], 0.0))
    return Double4(column.double[at], column.double[at + 1], column.double[at + 2], 0.0)


@inline
def _read_rays(query: Query, packet: _Packet, lanes: int, hits: Hits) -> None:
    starts, ends = query.min_distances, query.max_distances
    hits.origin, hits.direction = Vec3(0.0), Vec3(0.0)
    packet.start, packet.end = Float(starts.double[0] * query.scale), Float(ends.double[0] * query.scale)
    for index in each_bit(lanes):
        one, hit = lane(packet, index), lane(hits, index)
        hit.origin = Float4(_vector(query.origins, one.ray) * query.scale - query.world.pivot)
        hit.direction = Float4(_vector(query.directions, one.ray))
    for index in each_bit(lanes if starts.step | ends.step else 0):
        one = lane(packet, index)
        one.start = starts.double[one.ray * starts.step] * query.scale
        one.end = ends.double[one.ray * ends.step] * query.scale
    hits.direction = _unit(hits.direction)


@inline
def _unit(v: Vec3) -> Vec3:
    """For vectors of any size, whose squares might not fit."""
    return normalize(v * (1.0 / largest_part(abs(v))))


@inline
def _write_answers(query: Query, packet: _Packet, lanes: int, hits: Hits, search: Search) -> None:
    found, detailed = bits(hits.instance != NOTHING) & lanes, search.with_details
    for index in each_bit(lanes):
        ray = lane(packet, index).ray
        query.hit[ray] = found >> index & 1
        if detailed:
            query.distance[ray], query.face_id[ray] = inf, NOTHING
    if not detailed or not found:
        return

    normal = _unit(search.normal)
    search.normal = where(dot(normal, hits.direction) > 0.0, -normal, normal)
    search.weight_b = clamp(search.weight_b, 0.0, 1.0)
    search.weight_c = clamp(search.weight_c, 0.0, 1.0 - search.weight_b)
    for index in each_bit(found):
        ray, hit, one = lane(packet, index).ray, lane(hits, index), lane(search, index)
        distance = one.distance / query.scale
        query.distance[ray], query.face_id[ray] = distance, hit.face
        query.object_id[ray] = query.world.object_ids[hit.instance]
        _write_three(query.normal, ray, one.normal)
        _write_three(query.barycentric, ray, Float4(1.0 - one.weight_b - one.weight_c, one.weight_b, one.weight_c, 0.0))
        position = _vector(query.origins, ray) + Double4(hit.direction) * distance
        if len(query.position.single):
            _write_three(query.position.single, ray, position)
        else:
            _write_three(query.position.double, ray, position)


@inline
def _write_three(output: Array[float], ray: int, v: Float4 | Double4) -> None:
    output[3 * ray], output[3 * ray + 1], output[3 * ray + 2] = v.x, v.y, v.z
