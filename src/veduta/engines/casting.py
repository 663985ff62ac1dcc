"""Ray queries on NumPy arrays, for lidar, visibility and picking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from veduta.arguments import as_array, refusal
from veduta.engines.cast_kernel import PACKETS_IN_A_JOB, Column, Query, answer
from veduta.errors import SceneError
from veduta.packing.units import working_origin
from veduta.packing.world import Detail, pack_scene
from veduta.scene.graph import Node, Scene, as_scene
from veduta.simd.lanes import WIDTH
from veduta.simd.pool import new_counter, side_by_side, thread_count
from veduta.tracing.passing import trace_solid
from veduta.tracing.scene_trees import scene_tracer
from veduta.tracing.walking import trace

_SINGLE_SCALES = 1e-30, 1e30  # the working scales that float32 can apply


@dataclass(frozen=True, eq=False)
class Hits:
    """What each ray met first. Every array starts with the shape of the rays; for a miss it is 0 unless noted."""

    hit: NDArray[np.bool_]
    distance: NDArray[np.float32]
    """In scene units, whatever the direction's length; infinite for a miss."""
    position: NDArray[np.floating[Any]]
    """float64, unless the origins are float32 and that is enough for the scene."""
    normal: NDArray[np.float32]
    """The face's own unit normal, on the side that the ray came from."""
    object_id: NDArray[np.int32]
    face_id: NDArray[np.int32]
    """-1 for a miss."""
    barycentric: NDArray[np.float32]
    """The weights of the face's three corners."""
    nodes: Mapping[int, Node] = field(repr=False)
    """The node that each `object_id` stands for."""


def cast(
    scene: Any,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    min_distance: ArrayLike = 0.0,
    max_distance: ArrayLike = inf,
    threads: int | None = None,
) -> Hits:
    """Find the first surface along each ray, strictly between two distances.

    `origins` and `directions` have shape (..., 3), and broadcast with each other and with the distances. Faces are met
    from both sides. Rays pass lines, points, and places with an alpha below 0.5. One with a zero or NaN part misses.
    """
    scene = as_scene(scene)
    found = _ask(scene, _Rays(origins, directions, min_distance, max_distance), threads, with_details=True)
    return Hits(hit=np.asarray(found["face_id"] >= 0), nodes=scene.flatten().layout.nodes_by_id, **found)


def occluded(
    scene: Any,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    min_distance: ArrayLike = 0.0,
    max_distance: ArrayLike = inf,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """Whether each ray meets anything: `cast(...).hit`, but quicker."""
    found = _ask(as_scene(scene), _Rays(origins, directions, min_distance, max_distance), threads, with_details=False)
    return np.asarray(found["face_id"] >= 0)


class _Rays:
    """The checked arguments, as columns."""

    def __init__(self, origins: ArrayLike, directions: ArrayLike, least: ArrayLike, most: ArrayLike) -> None:
        vectors = {"origins": _as_vectors(origins, "origins"), "directions": _as_vectors(directions, "directions")}
        limits = {"min_distances": _as_limits(least, "min_distance"), "max_distances": _as_limits(most, "max_distance")}
        arrays = vectors | limits
        try:
            self.shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays.values()))
        except ValueError:
            shapes = ", ".join(f"{name} {array.shape[:-1]}" for name, array in arrays.items())
            raise SceneError(f"the rays' arguments must broadcast together, but they are for {shapes}") from None
        self.count, self.arrays = prod(self.shape), arrays

    def column(self, name: str, allows_single: bool = True) -> Column:
        """One argument as a row for each ray, and for sixteen at least; or as one row for all."""
        array = self.arrays[name]
        parts = array.shape[-1]
        if array.size == parts or not self.count:
            return Column(double=np.resize(array, parts).astype(np.float64), step=0)
        rows = np.broadcast_to(array, (*self.shape, parts))
        if self.count < WIDTH:
            rows = np.resize(rows, (WIDTH, parts))
        return _column(np.ascontiguousarray(rows, None if allows_single else np.float64), parts)


def _as_vectors(value: ArrayLike, name: str) -> NDArray[Any]:
    array = as_array(value, name)
    if array.shape[-1:] != (3,):
        raise refusal(name, "an array of shape (..., 3)", value)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def _as_limits(value: ArrayLike, name: str) -> NDArray[np.float64]:
    array = as_array(value, name).astype(np.float64, copy=False)
    if not (array >= 0).all():
        raise refusal(name, "at least 0", value)
    return array[..., None]


def _column(array: NDArray[Any], step: int) -> Column:
    return Column(step=step, **{"single" if array.dtype == np.float32 else "double": array})


def _ask(scene: Scene, rays: _Rays, threads: int | None, with_details: bool) -> dict[str, NDArray[Any]]:
    threads, flat, count = thread_count(threads), scene.flatten(), max(rays.count, WIDTH)
    packed = pack_scene(scene, flat, Detail.OUTLINES, threads)
    pivot, is_single = working_origin(*packed.bounds), rays.arrays["origins"].dtype == np.float32
    is_single &= _SINGLE_SCALES[0] < packed.scale < _SINGLE_SCALES[1] and not pivot.any()
    arrays: dict[str, NDArray[Any]] = {"face_id": np.empty(count, np.int32)}
    if with_details:
        arrays.update(distance=np.empty(count, np.float32), object_id=np.empty(count, np.int32))
        arrays.update(normal=np.empty((count, 3), np.float32), barycentric=np.empty((count, 3), np.float32))

    # Neighbours in an image of rays, such as a camera's or a lidar's, keep together best in squares.
    row_length = rays.shape[-1] if rays.shape and 4 <= rays.shape[-1] <= rays.count // 4 else count
    query = Query(
        world=packed.world(pivot, exact_spheres=True),
        tracer=scene_tracer(flat.layout, packed, True, threads),
        trace=trace_solid if packed.contents.has_see_through else trace,
        has_holes=packed.contents.has_see_through,
        scale=packed.scale,
        next_job=new_counter(),
        row_length=row_length,
        rows=count // row_length,
        **{name: rays.column(name, is_single or name == "directions") for name in rays.arrays},
        **arrays,
    )
    if with_details:
        arrays["position"] = np.empty((count, 3), np.float32 if is_single else np.float64)
        query.set(position=_column(arrays["position"], 3))
    side_by_side(lambda _: answer.run(query), min(threads, 1 + count // (WIDTH * PACKETS_IN_A_JOB)))
    return {name: array[: rays.count].reshape(rays.shape + array.shape[1:]) for name, array in arrays.items()}
