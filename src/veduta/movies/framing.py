"""One camera that holds still and shows every state of a moving scene."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from veduta.arguments import refusal
from veduta.errors import SceneError
from veduta.scene.cameras import Camera
from veduta.scene.geometry import Points
from veduta.scene.graph import Scene


def steady_camera(camera: Any, scene: Scene, states: Iterable[Scene], size: Any, **angles: float | None) -> Camera:
    """`camera` if there is one; else as `Camera.framing` with these `angles`, round all of the `states` at once."""
    given = {name: value for name, value in angles.items() if value is not None}
    if camera is not None:
        if not isinstance(camera, Camera):
            raise refusal("camera", "a Camera, such as Camera.look_at(eye, target)", camera)
        if given:
            raise SceneError(f"give either a camera, or {' and '.join(given)}")
        return camera.resolve(scene, size)

    # If the vertex farthest along each side's normal is inside a frustum, all are. So only those few are framed.
    outline = Scene(up=scene.up)
    normals = _side_normals(Camera.framing(outline, **given).resolve(outline, size), size)
    extents = (state.flatten().extent for state in states)
    if points := [extent.farthest(normals) for extent in extents if extent.loose_bounds is not None]:
        outline.add(Points(np.concatenate(points)))
    return Camera.framing(outline, **given).resolve(outline, size)


def _side_normals(camera: Camera, size: Any) -> np.ndarray:
    """Outward normals: of the frustum's sides, of sides half as steep (to centre the scene), and of its near end."""
    view, projection = camera.matrices(size)
    x, y = 1 / projection.diagonal()[:2]
    sides = [normal for k in (1, 0.5) for sign in (1, -1) for normal in ((sign, 0, k * x), (0, sign, k * y))]
    return np.asarray(np.array([*sides, (0, 0, 1)]) @ view[:3, :3])
