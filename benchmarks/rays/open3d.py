"""Open3D's side: Embree's single rays behind a Python binding."""

from typing import Any

import numpy as np
import open3d
from numpy.typing import NDArray

from benchmarks.models import Part
from benchmarks.rays.caster import Caster, Rays


class Open3d(Caster):
    """Calls `RaycastingScene.cast_rays`."""

    def __init__(self, parts: list[Part], threads: int) -> None:
        self.threads = threads
        self.scene = open3d.t.geometry.RaycastingScene(nthreads=threads)
        for part in parts:
            self.scene.add_triangles(open3d.core.Tensor(part.vertices), open3d.core.Tensor(part.faces.astype("u4")))

    def aim(self, rays: Rays) -> None:
        self.rays = open3d.core.Tensor(np.concatenate(rays, axis=-1))

    def cast(self) -> Any:
        return self.scene.cast_rays(self.rays, nthreads=self.threads)

    def distances(self) -> NDArray[np.float32]:
        return self.cast()["t_hit"].numpy()
