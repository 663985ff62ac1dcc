"""The `camera` and `size` arguments that `render`, `masks` and `explain` share."""

from typing import Any

from veduta.arguments import as_size, refusal
from veduta.scene.cameras import DEFAULT_SIZE, Camera
from veduta.scene.graph import Scene


def as_viewpoint(scene: Scene, camera: Any, size: Any) -> tuple[Camera, tuple[int, int]]:
    """The resolved camera and the picture's size, with their defaults."""
    if camera is None:
        camera = Camera.framing(scene)
    elif not isinstance(camera, Camera):
        raise refusal("camera", "a Camera, such as Camera.look_at(eye, target)", camera)
    size = (camera.size or DEFAULT_SIZE) if size is None else as_size(size)
    return camera.resolve(scene, size), size
