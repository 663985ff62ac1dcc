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
from veduta.packing.world import pack_scene
from veduta.scene.graph import Node, Scene, as_scene
from veduta.simd.lanes import WIDTH
from veduta.simd.pool import new_counter, side_by_side, thread_count
from veduta.tracing.passing import trace_solid
from veduta.tracing.scene_trees import scene_tracer
from veduta.tracing.walking import trace

_MOST_RAYS = (1 << 31) - 4 * WIDTH


@dataclass(frozen=True, eq=False)
class Hits:
    """What each ray met first. Every array starts with the shape of the rays; for a miss it is 0 unless noted."""

    hit: NDArray[np.bool_]
    distance: NDArray[np.float32]
    """In scene units, whatever the direction's length; infinite for a miss."""
    position: NDArray[np.floating[Any]]
    """float32 if the origins were, else float64."""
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
    scene, rays = as_scene(scene), _Rays(origins, directions, min_distance, max_distance)
    shape, triples = rays.shape, (*rays.shape, 3)
    position = np.zeros(triples, rays.precision)
    arrays = {
        "distance": np.empty(shape, np.float32),
        "normal": np.zeros(triples, np.float32),
        "object_id": np.zeros(shape, np.int32),
        "face_id": np.empty(shape, np.int32),
        "barycentric": np.zeros(triples, np.float32),
    }
    hit = _ask(scene, rays, threads, position=_column(position, 3), **arrays)
    return Hits(hit=hit, position=position, nodes=scene.flatten().layout.nodes_by_id, **arrays)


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
    return _ask(as_scene(scene), _Rays(origins, directions, min_distance, max_distance), threads)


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
        if prod(self.shape) > _MOST_RAYS:
            raise SceneError(f"origins and directions make {prod(self.shape):,} rays; cast under 2 billion at a time")
        self.precision = vectors["origins"].dtype
        self.columns = {name: self._spread(array) for name, array in arrays.items()}

    def _spread(self, array: NDArray[Any]) -> Column:
        parts = array.shape[-1]
        if array.size == parts:
            return _column(np.ascontiguousarray(array), 0)
        return _column(np.ascontiguousarray(np.broadcast_to(array, (*self.shape, parts))), parts)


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


def _ask(scene: Scene, rays: _Rays, threads: int | None, **outputs: Any) -> NDArray[np.bool_]:
    threads, hit = thread_count(threads), np.empty(rays.shape, bool)
    if not hit.size:
        return hit
    flat = scene.flatten()
    packed = pack_scene(scene, flat, False, threads)
    # Neighbours in an image of rays, such as a camera's or a lidar's, go together best in squares.
    is_image = len(rays.shape) > 1 and 4 <= rays.shape[-1] <= hit.size // 4
    query = Query(
        world=packed.world(working_origin(*packed.bounds), exact_spheres=True),
        tracer=scene_tracer(flat.layout, packed, True, threads),
        trace=trace_solid if packed.contents.has_see_through else trace,
        has_holes=packed.contents.has_see_through,
        scale=packed.scale,
        next_job=new_counter(),
        count=hit.size,
        row_length=rays.shape[-1] if is_image else hit.size,
        packet_bits=2 if is_image else 4,
        hit=hit.view(np.uint8),
        **rays.columns,
        **outputs,
    )
    side_by_side(lambda _: answer.run(query), min(threads, 1 + hit.size // (WIDTH * PACKETS_IN_A_JOB)))
    return hit
