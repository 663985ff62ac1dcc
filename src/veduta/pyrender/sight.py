"""A scene's main camera as Veduta's."""

import numpy as np

import veduta as vd
from veduta.arguments import as_matrix
from veduta.pyrender.fields import Floats
from veduta.pyrender.scene import Scene


def main_view(scene: Scene, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """The main camera's world_from_camera and projection."""
    node = scene.main_camera_node
    if node is None or node.camera is None:
        raise vd.SceneError("the scene has no camera; add one, such as PerspectiveCamera(yfov=1.0)")
    width, height = size
    projection = node.camera.get_projection_matrix(width=width, height=height)
    return scene.get_pose(node), as_matrix(projection, "the camera's projection")


def camera_at(pose: Floats, projection: Floats) -> vd.Camera:
    """If its view starts behind the eye, the eye moves back to there: programs take `depth > 0` for a mask."""
    try:
        view = np.linalg.inv(pose)
    except np.linalg.LinAlgError:
        raise vd.SceneError("the camera's pose must be invertible, but it flattens space") from None
    camera = vd.Camera.from_matrices(view, projection)
    if (near := camera.near or 0.0) >= 0:
        return camera
    forward, back = vd.transform.translate((0, 0, near)), vd.transform.translate((0, 0, -near))
    return vd.Camera.from_matrices(forward @ view, projection @ back)
