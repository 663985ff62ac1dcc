"""Veduta's side, through its public names only, and the rays that all sides trace.

To profile a case:

    veduta = Veduta("sponza")
    veduta.aim(veduta.bounce_rays())
    veduta.time(range(10))
"""

from collections.abc import Sequence, Sized

import numpy as np
from numpy.typing import NDArray

import veduta as vd
from benchmarks.models import Part, load_model
from benchmarks.rays.caster import Caster, Rays
from benchmarks.staging import TOWARD_LIGHT, View, camera_path, lit_scene
from benchmarks.timing import seconds

CAST_SIZE = (1024, 1024)
FRAME_SIZE = (1280, 720)
MIRROR = 0.2
LIFT = 1e-3  # how far above its surface a ray starts, so that no side hits that surface again


class Veduta(Caster):
    """Calls `vd.cast`."""

    def __init__(self, model: str) -> None:
        self.parts, self.view = load_model(model), camera_path(model)[0]
        self.scene = _bare_scene(self.parts)

    def camera_rays(self) -> Rays:
        """One ray through each pixel."""
        return _camera_rays(self.view, CAST_SIZE)

    def bounce_rays(self) -> Rays:
        """One random ray from each point that the camera sees, as a matte surface scatters light."""
        origins, _, normals = _landings(self.scene, self.camera_rays())
        # A normal plus a uniformly random unit vector has a cosine distribution.
        directions = _unit(normals + _unit(np.random.default_rng(1).standard_normal(normals.shape, np.float32)))
        return Rays(origins, directions)

    def aim(self, rays: Rays) -> None:
        self.rays = rays

    def cast(self) -> "vd.Hits":
        return vd.cast(self.scene, *self.rays)

    def distances(self) -> NDArray[np.float32]:
        return self.cast().distance

    def time_builds(self, repeats: Sized) -> list[float]:
        """Seconds for the first ray into each of some new scenes, which is when their trees are built."""
        ray = np.array(self.view.eye, np.float32), np.array((1, 0, 0), np.float32)
        vd.cast(self.scene, *ray)  # loads the kernels
        return [seconds(vd.cast, _bare_scene(self.parts), *ray) for _ in range(len(repeats))]


class MirrorFrames:
    """Whole pictures from the ray engine: one shadowed light, and one bounce off every surface."""

    def __init__(self, model: str) -> None:
        self.scene = lit_scene(load_model(model), mirror=MIRROR)

    def draw(self, view: View) -> "vd.Frame":
        """One picture."""
        return vd.render(self.scene, view.camera(), size=FRAME_SIZE, engine="ray", samples=1, shadows=True, bounces=1)

    def time(self, views: Sequence[View]) -> list[float]:
        """Seconds for each view, after an untimed frame."""
        self.draw(views[-1])
        return [seconds(self.draw, view) for view in views]

    def count_rays(self, view: View) -> int:
        """The rays that one picture needs: camera and mirror rays, and a shadow ray where a hit faces the light."""
        rays, total = _camera_rays(view, FRAME_SIZE), 0
        for _ in ("camera", "mirror"):
            origins, arrivals, normals = _landings(self.scene, rays)
            total += rays.total + int(np.count_nonzero(normals @ TOWARD_LIGHT > 0))
            rays = Rays(origins, arrivals - 2 * np.vecdot(arrivals, normals)[:, None] * normals)
        return total


def _bare_scene(parts: list[Part]) -> "vd.Scene":
    """New meshes, opaque and two-sided, which is all that the peers know."""
    scene = vd.Scene()
    for part in parts:
        scene.add(vd.Mesh(part.vertices, part.faces, normals=part.normals))
    return scene


def _camera_rays(view: View, size: tuple[int, int]) -> Rays:
    return Rays(*(np.ascontiguousarray(array, np.float32) for array in view.camera().rays(size)))


def _landings(scene: "vd.Scene", rays: Rays) -> tuple[NDArray[np.float32], ...]:
    """For each ray that hits: a point just above the hit, the ray's direction, and the normal on its side."""
    hits = vd.cast(scene, *rays)
    arrivals, normals = rays.directions[hits.hit], hits.normal[hits.hit]
    normals = np.where(np.vecdot(arrivals, normals)[:, None] > 0, -normals, normals)
    return (hits.position[hits.hit] + LIFT * normals).astype(np.float32), arrivals, normals


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
