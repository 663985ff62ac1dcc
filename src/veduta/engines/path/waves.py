"""Path tracing (Kajiya 1986) in waves.

A pool holds a few thousand paths, sixteen to a record. In each round it is topped up with new paths from the camera,
its living paths are sorted by the instance that they are on, and each sixteen of those take one step. So lanes stay
full however paths end, and mostly share a material.
"""

from typing import Annotated

import numpy as np

from veduta.engines.path.emitters import DARK
from veduta.engines.path.ends import escape, start_paths
from veduta.engines.path.jobs import FOR_CHOICES, FOR_DIRECTION, FOR_PASSING, Job, Paths, Vertex, random_pair
from veduta.engines.path.lighting import Offers, collect_offers, follow_offer
from veduta.engines.path.plates import TILE, add_to
from veduta.engines.path.vertices import find_vertex, new_vertex
from veduta.shading.hits import NOTHING, Hits
from veduta.shading.lobes import Lobes
from veduta.shading.scattering import Scattered, Scatterer, scatter
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import (
    WIDTH,
    Float,
    Int,
    Vec3,
    bits,
    each_bit,
    lane_index,
    mask_of,
    maximum,
    minimum,
    sqrt,
    where,
)
from veduta.simd.memory import Array, Int32, as_floats, gather, lane, load, local
from veduta.simd.records import Record
from veduta.simd.vectors import clamp, dot, largest_part, reflect
from veduta.tracing.leaving import Departure, start_above, start_toward
from veduta.tracing.passing import trace_solid
from veduta.tracing.scene_trees import EVERY_KIND, SEE_THROUGH
from veduta.tracing.searches import FAR, Search, begin_search

_RECORDS = 512
_BINS = 256  # instances that share one are shaded side by side
_SURE_BOUNCES = 2  # Russian roulette starts after these
_BRIGHTEST = 1e30
_SHARP = 10.0  # a density; rays of broader lobes scatter free by themselves


class Pool(Record):
    """One thread's memory. The first half of its records and the second take turns to be read."""

    records: Array[Paths]
    numbers: Array[float]  # the same memory
    order: Array[Int32]  # where each living path's first number is
    bins: Annotated[Array[Int32], _BINS + 1]


def new_pool() -> Pool:
    records = Paths.table(2 * _RECORDS)
    return Pool(records=records, numbers=records.view(np.float32), order=np.zeros((_RECORDS + 1) * WIDTH, np.int32))


@kernel
def expose_tile(job: Job, pool: Pool, tile: int, samples: int) -> None:
    """Add some samples to every pixel of a tile."""
    lens, rays, search, plate = job.shot.lens, local(Hits), local(Search), job.plate
    left, top = tile % plate.columns * TILE, tile // plate.columns * TILE
    started, half, count = 0, 0, 0
    while count or started < samples * TILE * TILE:
        # Top up. Neighbouring lanes take samples of one pixel, or of near ones, so that their rays keep together.
        while count < _RECORDS and started < samples * TILE * TILE:
            pixel = Int((Float(started + lane_index()) + 0.5) / samples)
            sample, paths = started + lane_index() - pixel * samples + plate.counts[tile], pool.records[half + count]
            x, y = left + _even_bits(pixel), top + _even_bits(pixel >> 1)
            started, lanes = started + WIDTH, bits((x < lens.width) & (y < lens.height))
            if lanes:
                lanes &= start_paths(job, paths, x, y, sample, rays, search)
                count += _extend(job, paths, rays, search, lanes)

        living = _sort(pool, half, count)
        half, count = _RECORDS - half, 0
        for first in range(0, living, WIDTH):
            paths = pool.records[half + count]
            places, fields = load(pool.order, first), as_floats(paths)
            for field in range(len(fields)):
                fields[field] = gather(pool.numbers, places + field * WIDTH)
            count += _step(job, paths, bits(lane_index() < living - first))
    plate.counts[tile] += samples


@inline
def _even_bits(number: Int) -> Int:
    """One coordinate along a Z-shaped curve through the tile."""
    number = number & 0x111 | number >> 1 & 0x222
    return number & 3 | number >> 2 & 12 | number >> 4 & 16


@inline
def _sort(pool: Pool, half: int, count: int) -> int:
    """List the living paths in `order`, by counting how many fall in each bin. Returns their number."""
    bins, size = pool.bins, len(pool.numbers) // len(pool.records)
    for index in range(_BINS + 1):
        bins[index] = 0
    for record in range(half, half + count):
        for index in each_bit(bits(pool.records[record].instance != NOTHING)):
            bins[lane(pool.records[record], index).instance % _BINS + 1] += 1
    for index in range(_BINS):
        bins[index + 1] += bins[index]
    for record in range(half, half + count):
        for index in each_bit(bits(pool.records[record].instance != NOTHING)):
            which = lane(pool.records[record], index).instance % _BINS
            pool.order[bins[which]] = record * size + index
            bins[which] += 1
    for spare in range(bins[_BINS], bins[_BINS] + WIDTH):  # idle lanes copy a busy one
        pool.order[spare] = pool.order[maximum(bins[_BINS] - 1, 0)]
    return bins[_BINS]


@kernel
def _step(job: Job, paths: Paths, lanes: int) -> int:
    """Add the light at each path's surface, and send it on. Returns 1 if any meets another."""
    vertex = new_vertex(local(Vertex), local(Scatterer), local(Lobes), local(Departure))
    onward, offers = local(Scattered), local(Offers)
    find_vertex(job, paths, lanes, vertex)
    going = lanes & bits(paths.depth <= job.bounces)

    # Choose the next direction, and ask the lights.
    (first, second), (choice, survival) = random_pair(job, paths, FOR_DIRECTION), random_pair(job, paths, FOR_CHOICES)
    scatter(vertex.scatterer, first, second, choice, onward)
    offers.number = choice
    collect_offers(job, paths, vertex, onward, offers)
    follow_offer(job, vertex, offers, going)
    _expose(job, paths, vertex, paths.weight * (vertex.emission + vertex.tint * offers.light), lanes)

    # Russian roulette: a faint path ends early, and those that go on count for it.
    weight = paths.weight * vertex.tint * onward.weight
    chance = where(paths.depth < _SURE_BOUNCES, 1.0, minimum(1.5 * sqrt(largest_part(weight)), 1.0))
    going &= bits((survival < chance) & (largest_part(weight) > 0.0) & ((paths.depth < job.bounces) | job.finds_light))
    if not going:
        return 0
    is_through, rays, search = onward.is_through != 0, local(Hits), local(Search)
    paths.weight, paths.density, paths.depth = minimum(weight / chance, _BRIGHTEST), onward.density, paths.depth + 1
    paths.is_view = where(is_through | (onward.density == 0.0) & (paths.depth > 1), paths.is_view, 0)
    paths.medium = where(is_through, vertex.medium_beyond, paths.medium)
    rays.direction = _kept_above(vertex.start, onward)
    rays.origin = where(
        is_through, start_toward(vertex.start, rays.direction), start_above(vertex.start, rays.direction)
    )
    begin_search(search, EVERY_KIND, Float(0.0), Float(FAR))
    return _extend(job, paths, rays, search, going)


@inline
def _kept_above(start: Departure, onward: Scattered) -> Vec3:
    """A normal texture can mirror a ray into its own face, again and again. It glances off the face instead."""
    height = maximum(dot(onward.direction, start.normal), dot(onward.direction, start.face_normal))
    is_caught = (height < 0.0) & (onward.density > _SHARP)
    return where(is_caught, reflect(onward.direction, start.face_normal), onward.direction)


@inline
def _expose(job: Job, paths: Paths, vertex: Vertex, light: Vec3, lanes: int) -> None:
    plate, first, light = job.plate, lanes & bits(paths.depth == 0), clamp(light, 0.0, _BRIGHTEST)
    plain = first & bits(vertex.is_unlit != 0)
    add_to(plate.plain, paths.pixel, light, Float(1.0), plain)
    lit = (first | lanes & bits(largest_part(light) > 0.0)) & ~plain
    add_to(plate.light, paths.pixel, light, Float(paths.depth == 0), lit)
    if len(plate.albedo):
        add_to(plate.albedo, paths.pixel, vertex.albedo, Float(0.0), first)
        add_to(plate.normal, paths.pixel, vertex.scatterer.lobes.normal, Float(0.0), first)


@kernel
def _extend(job: Job, paths: Paths, rays: Hits, search: Search, lanes: int) -> int:
    """Trace the next ray of those `lanes`, and end the rest. Returns 1 if any path lives."""
    if job.shot.tracer.kinds & SEE_THROUGH:
        search.by_chance, (search.luck, _) = True, random_pair(job, paths, FOR_PASSING)
    trace_solid(job.shot.world, job.shot.tracer, rays, search, lanes)
    instance = where(mask_of(lanes), rays.instance, NOTHING)
    paths.origin, paths.direction, paths.face = rays.origin, rays.direction, rays.face
    if lanes & bits(instance == NOTHING):
        escape(job, paths, lanes & bits(instance == NOTHING))
    is_last = paths.depth > job.bounces  # such a ray only looks for something that glows
    if bits(is_last):
        instance = where(is_last & (gather(job.emitters.firsts, maximum(instance, 0)) == DARK), NOTHING, instance)
    paths.instance = instance
    return int(bits(instance != NOTHING) != 0)
