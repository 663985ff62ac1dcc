"""Tests rays against a leaf's triangles, or against an exact sphere, and keeps the best hits."""

from typing import Any, NamedTuple

from veduta.packing.corners import Cluster
from veduta.shading.spheres import cross_sphere
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, each_bit, mask_of, where
from veduta.simd.memory import lane, local
from veduta.simd.vectors import transform_direction
from veduta.tracing.jobs import Job, all_sights, one_sights
from veduta.tracing.searches import BACK_FACE_DELAY, Place, Search, comes_before
from veduta.tracing.triangles import Edges, find_edges, reach_plane


class _Candidates(NamedTuple):
    distance: Float
    face: Int
    normal: Vec3
    edges: Edges
    lanes: Mask


@inline
def _sided(job: Job, distance: Float, facing: Float, face: Int, normal: Vec3, edges: Edges, lanes: Mask) -> _Candidates:
    member, is_back = job.member, facing * job.member.front_sign > 0.0
    if job.search.culls:
        lanes &= is_back & (not member.cull_back) | ~is_back & (not member.cull_front)
    return _Candidates(where(is_back, distance * BACK_FACE_DELAY, distance), face, normal, edges, lanes)


@inline
def _is_better(search: Any, hits: Any, place: Place) -> Mask:
    """For whole records, or for one lane of each."""
    is_new = comes_before(Place(search.after_distance, search.after_instance, search.after_face), place)
    return is_new & comes_before(place, Place(search.distance, hits.instance, hits.face))


@inline
def _details(job: Job, found: _Candidates) -> tuple[Vec3, Float, Float]:
    share = 1.0 / (found.edges.a + found.edges.b + found.edges.c)
    return transform_direction(job.member.normal_axes, found.normal), found.edges.b * share, found.edges.c * share


@inline
def _keep_for_each_ray(job: Job, found: _Candidates) -> None:
    search, hits = job.search, job.hits
    wins = found.lanes & _is_better(search, hits, Place(found.distance, Int(job.instance), found.face))
    search.distance = where(wins, found.distance, search.distance)
    hits.instance, hits.face = where(wins, job.instance, hits.instance), where(wins, found.face, hits.face)
    if search.any_hit:
        job.lanes &= ~bits(wins)
    if search.with_details:
        normal, b, c = _details(job, found)
        search.normal = where(wins, normal, search.normal)
        search.weight_b, search.weight_c = where(wins, b, search.weight_b), where(wins, c, search.weight_c)


@inline
def _keep_for_one_ray(job: Job, index: int, found: _Candidates) -> None:
    search, hit, held = lane(job.search, index), lane(job.hits, index), local(Search)
    lanes = bits(found.lanes & (found.distance <= search.distance) & (found.distance >= search.after_distance))
    if not lanes:
        return
    held.distance, held.after_face = found.distance, found.face
    if job.search.with_details:
        held.normal, held.weight_b, held.weight_c = _details(job, found)
    for place in each_bit(lanes):
        one = lane(held, place)
        if _is_better(search, hit, Place(one.distance, job.instance, one.after_face)):  # type: ignore[arg-type]
            search.distance, hit.instance, hit.face = one.distance, job.instance, one.after_face
            if job.search.with_details:
                search.normal, search.weight_b, search.weight_c = one.normal, one.weight_b, one.weight_c
            job.lanes &= ~(job.search.any_hit << index)


@kernel
def meet_leaf(job: Job, leaf: Cluster, index: int) -> None:
    """One ray against all of a leaf's triangles."""
    ray = one_sights(job.own, index)
    edges, inside = find_edges(ray, leaf.a, leaf.b, leaf.c)
    if bits(inside):
        distance, normal, facing = reach_plane(ray, leaf.a, leaf.b, leaf.c)
        _keep_for_one_ray(
            job, index, _sided(job, distance, facing, leaf.face, normal, edges, inside & (leaf.face >= 0))
        )


@kernel
def meet_triangles(job: Job, leaf: Cluster, triangles: int, lanes: int) -> None:
    """Some rays at once against each of some of a leaf's triangles."""
    for index in each_bit(triangles):
        triangle, rays = lane(leaf, index), all_sights(job.own)
        a, b, c = Vec3(triangle.a), Vec3(triangle.b), Vec3(triangle.c)
        edges, inside = find_edges(rays, a, b, c)
        if bits(inside) & lanes:
            distance, normal, facing = reach_plane(rays, a, b, c)
            found = _sided(job, distance, facing, Int(triangle.face), normal, edges, inside & mask_of(lanes))
            _keep_for_each_ray(job, found)


@kernel
def meet_sphere(job: Job, lanes: int) -> None:
    """An exact sphere has two faces: 0 where a ray goes in, and 1 where it comes out."""
    origin, direction = job.own.origin, job.own.direction
    middle, half, crosses = cross_sphere(origin, direction, job.member.radius)
    for face in range(2):
        side = Float(2 * face - 1)
        distance, edges = middle + half * side, Edges(Float(1.0), Float(0.0), Float(0.0))
        normal = origin + direction * distance
        _keep_for_each_ray(job, _sided(job, distance, side, Int(face), normal, edges, crosses & mask_of(lanes)))
