"""The job as people write it with pyrender: one renderer, and a loop over models and views."""

from math import radians
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from trimesh.transformations import euler_matrix, translation_matrix

from benchmarks.batch.cases import AZIMUTH, ELEVATION, FOV, RADIUS, SIDE, VIEWS
from benchmarks.pyrender_peer import import_pyrender


class Script:
    def __init__(self) -> None:
        self._pyrender = import_pyrender()
        self._renderer = self._pyrender.OffscreenRenderer(SIDE, SIDE)

    def draw(self, models: list[Path], out: Path) -> None:
        for model in models:
            (out / model.stem).mkdir(parents=True)
            self._draw_model(model, out / model.stem)

    def _draw_model(self, model: Path, folder: Path) -> None:
        pyrender, loaded = self._pyrender, trimesh.load_scene(model)
        loaded.apply_translation(-loaded.bounds.mean(axis=0))
        loaded.apply_scale(1 / loaded.extents.max())
        scene = pyrender.Scene.from_trimesh_scene(loaded, bg_color=(0, 0, 0, 0), ambient_light=(0.2, 0.2, 0.2))
        camera = scene.add(pyrender.PerspectiveCamera(radians(FOV)))
        for pitch, yaw, intensity in ((-30, -30, 2.0), (0, 50, 0.8), (-30, 160, 1.0)):
            pose = euler_matrix(radians(pitch), radians(yaw), 0)
            scene.add(pyrender.DirectionalLight(intensity=intensity), pose=pose, parent_node=camera)
        upright = euler_matrix(radians(90), 0, 0) if model.suffix.lower() == ".stl" else np.eye(4)
        for view in range(VIEWS):
            turn = euler_matrix(-radians(ELEVATION), radians(AZIMUTH + 360 * view / VIEWS), 0)
            scene.set_pose(camera, upright @ turn @ translation_matrix((0, 0, RADIUS)))
            color, _ = self._renderer.render(scene, pyrender.RenderFlags.RGBA)
            Image.fromarray(color).save(folder / f"{view:03}.png")
