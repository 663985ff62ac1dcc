"""Judges the faces that rays' lines go through, one for each ray, and keeps the best hits."""

from veduta.shading.spheres import cross_sphere
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, mask_of, where
from veduta.simd.memory import gather
from veduta.simd.vectors import largest_part
from veduta.tracing.jobs import Job, all_sights
from veduta.tracing.scene_trees import CLOCKWISE, CULLS_BACK, CULLS_FRONT, LETS_LIGHT_BY, Part
from veduta.tracing.searches import BACK_FACE_DELAY, FAINT, Place, Search, comes_before, dimming
from veduta.tracing.triangles import find_edges, owns_crossing, reach_plane


@kernel
def settle(job: Job, lanes: int) -> None:
    """Judge the triangles that wait in those lanes of the job."""
    rays, search, side = all_sights(job.own), job.search, _sides_of(job)
    layers = lanes & bits(side & LETS_LIGHT_BY != 0)
    if layers:  # a ray that goes on must not count one of these twice, at a seam
        lanes &= ~layers | bits(owns_crossing(rays, job.a, job.b, job.c))
    distance, normal, facing = reach_plane(rays, job.a, job.b, job.c)
    wins = _keep(job, side, distance, facing > 0.0, job.face, mask_of(lanes))
    if search.with_details:
        edges, _ = find_edges(rays, job.a, job.b, job.c)
        share = 1.0 / (edges.a + edges.b + edges.c)
        _keep_details(job, wins, normal, edges.b * share, edges.c * share)


@kernel
def meet_sphere(job: Job, part: Part, lanes: int) -> None:
    """An exact sphere has two faces: 0 where a ray goes in, and 1 where it comes out."""
    origin, direction, side = job.own.origin, job.own.direction, _sides_of(job)
    middle, half, crosses = cross_sphere(origin, direction, part.radius)
    for face in range(2):
        distance = middle + half * (2 * face - 1)
        wins = _keep(job, side, distance, Int(face) == 1, Int(face), crosses & mask_of(lanes))
        if job.search.with_details:
            _keep_details(job, wins, origin + direction * distance, Float(0.0), Float(0.0))


@inline
def _sides_of(job: Job) -> Int:
    sides = job.tracer.sides
    return gather(sides, job.instance) if len(sides) > 1 else Int(sides[0])


@inline
def _keep(job: Job, side: Int, distance: Float, looks_clockwise: Mask, face: Int, lanes: Mask) -> Mask:
    search, hits = job.search, job.hits
    is_back = looks_clockwise ^ (side & CLOCKWISE != 0)
    if search.culls:
        lanes &= side & where(is_back, Int(CULLS_BACK), CULLS_FRONT) == 0

    place = Place(where(is_back, distance * BACK_FACE_DELAY, distance), job.instance, face)
    is_new = comes_before(Place(search.after_distance, search.after_instance, search.after_face), place)
    wins = lanes & is_new & comes_before(place, Place(search.distance, hits.instance, hits.face))
    if len(search.veils):
        wins = _dim(search, job.instance, wins)
    search.distance = where(wins, place.distance, search.distance)
    hits.instance, hits.face = where(wins, job.instance, hits.instance), where(wins, face, hits.face)
    if search.any_hit:
        job.lanes &= ~bits(wins)
    return wins


@inline
def _dim(search: Search, instance: Int, lanes: Mask) -> Mask:
    """Factors can be multiplied in any order, so one walk takes in all the veils. Returns the rays that go dark."""
    red, green, blue, alpha = gather(search.veils, instance)
    search.light *= where(lanes, dimming(Vec3(red, green, blue), alpha, search.glass_share), 1.0)
    return lanes & (largest_part(search.light) <= FAINT)


@inline
def _keep_details(job: Job, wins: Mask, normal: Vec3, b: Float, c: Float) -> None:
    search = job.search
    search.normal = where(wins, normal, search.normal)
    search.weight_b, search.weight_c = where(wins, b, search.weight_b), where(wins, c, search.weight_c)
