"""Says why a frame shows nothing."""

from itertools import product

import numpy as np

from veduta.scene.cameras import Camera
from veduta.scene.flattening import FlatScene


@np.errstate(over="ignore", invalid="ignore")
def why_empty(flat: FlatScene, camera: Camera, size: tuple[int, int]) -> str:
    """The likeliest reason, with its cure. `camera` must be resolved."""
    if flat.loose_bounds is None:
        return "the scene has no visible geometry; add some, or check `visible`"
    view, projection = camera.matrices(size)
    corners = np.array(list(product(*flat.loose_bounds.T, [1.0])))
    depths = -(corners @ view[2])
    x, y, _, w = projection @ view @ corners.T
    if (depths <= 0).all() and (depths < (camera.near or 0)).all():
        return "the scene is behind the camera, which looks along -Z (along +Z for `Camera.from_opencv`)"
    if (depths < (camera.near or 0)).all() or (depths > (camera.far or np.inf)).all():
        return (
            f"the scene lies at depths {depths.min():.4g} to {depths.max():.4g}, "
            f"outside the camera's near and far of {camera.near:.4g} and {camera.far:.4g}"
        )
    if any((side < 0).all() for side in (w + x, w - x, w + y, w - y)):
        return "the scene is outside the camera's view; `Camera.framing(scene)` shows all of it"
    if any(material.cull != "none" for material in flat.layout.materials):
        return "its faces may all be culled; check the materials' `cull` and `front`"
    return "what is in view is transparent, seen edge-on, or too small to cover a sample"
