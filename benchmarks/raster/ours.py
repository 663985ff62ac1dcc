"""Veduta's side, through its public names only.

To profile a case:

    case = CASES["raster-sponza-1080p-x4"]
    Veduta(case).time(case.views())
"""

import numpy as np
from numpy.typing import NDArray

import veduta as vd
from benchmarks.models import load_model
from benchmarks.raster.cases import Case
from benchmarks.raster.renderer import Renderer
from benchmarks.staging import View, lit_scene


class Veduta(Renderer):
    """Calls `vd.render` once a frame."""

    def __init__(self, case: Case) -> None:
        self.size, self.samples = case.size, case.samples
        self.scene = lit_scene(load_model(case.model))

    def camera(self, view: View) -> "vd.Camera":
        return view.camera()

    def draw(self, camera: "vd.Camera") -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        frame = vd.render(self.scene, camera, size=self.size, samples=self.samples, outputs=("color", "depth"))
        return frame.color, frame.depth
