"""`masks`: how much of each object a camera sees, and how much it would with nothing in the way."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import MAX_SIDE, as_integer
from veduta.engines.film import Look
from veduta.engines.settings import Settings
from veduta.engines.silhouettes import NO_PATCH, Patch, draw_ids, patch_of, rough_boxes, silhouettes, window_of
from veduta.engines.viewpoints import as_viewpoint
from veduta.packing.world import Detail, pack_scene
from veduta.scene.cameras import Camera
from veduta.scene.graph import Node, as_scene
from veduta.simd.pool import thread_count

Box = tuple[int, int, int, int]


class ObjectMask:
    """One object in one view. Boxes are (x, y, width, height) in pixels, or None if they would be empty."""

    node: Node
    """The node that has the id."""
    full_box: Box | None
    """Round the object as if it were alone, its parts in the margin included."""
    visible_box: Box | None
    full_count: int
    """Its pixels as if it were alone, those in the margin included."""
    visible_count: int

    def __init__(self, node: Node, size: tuple[int, int], visible: Patch, inside: Patch, outside: Patch) -> None:
        self.node, self._size, self._visible, self._inside = node, size, visible, inside
        self.visible_box, self.visible_count = _box(visible), _count(visible)
        self.full_box, self.full_count = _box(inside, outside), _count(inside) + _count(outside)

    @property
    def full(self) -> NDArray[np.bool_]:
        """(H, W) where it would be seen if it were alone. Each use makes a new array."""
        return self._inside.within(0, 0, *self._size)

    @property
    def visible(self) -> NDArray[np.bool_]:
        """(H, W) where it is seen. Each use makes a new array."""
        return self._visible.within(0, 0, *self._size)

    @property
    def visible_fraction(self) -> float:
        """`visible_count / full_count`, or 0 if it has no pixels at all."""
        return self.visible_count / max(self.full_count, 1)

    def __repr__(self) -> str:
        return f"<ObjectMask of {self.node!r}: {self.visible_count:,} of {self.full_count:,} pixels visible>"


def masks(
    scene: Any,
    camera: Camera | None = None,
    *,
    size: tuple[int, int] | None = None,
    margin: int | tuple[int, int] = 0,
    threads: int | None = None,
) -> dict[int, ObjectMask]:
    """Each object's full and visible mask, with boxes and counts, by its `object_id`.

    `margin` is how many pixels beyond each side of the picture still count toward an object's full size: one number,
    or one for x and one for y. The other arguments are as in `render`.
    """
    scene, threads = as_scene(scene), thread_count(threads)
    camera, size = as_viewpoint(scene, camera, size)
    pair = margin if isinstance(margin, tuple | list | np.ndarray) and len(margin) == 2 else (margin, margin)
    x, y = (as_integer(extra, "margin", 0, (MAX_SIDE - side) // 2) for extra, side in zip(pair, size, strict=True))
    flat, look = scene.flatten(), Look(None, scene.linear_light, 1.0, "none")
    settings = Settings(size, ("object_id",), 0, threads, look, is_distorted=camera.distortion is not None)
    boxes = rough_boxes(flat, camera, size, pack_scene(scene, flat, Detail.OUTLINES, threads).contents.mark_widths)

    ids = draw_ids(scene, flat, camera, settings)
    visible = {id: patch_of(ids, id, window_of(box, size)) for id, box in boxes.items()}
    inside = dict(silhouettes(scene, flat, camera, settings, boxes))

    # A wider camera rounds a little differently, so it is used only for what is outside the picture.
    outside = {}
    if x or y:
        wide = settings._replace(size=(size[0] + 2 * x, size[1] + 2 * y))
        shift = np.array([x, y, x, y])
        crossing = {id: box + shift for id, box in boxes.items() if (box[:2] < 0).any() or (box[2:] > size).any()}
        for id, patch in silhouettes(scene, flat, _widened(camera, size, wide.size), wide, crossing):
            left, top = patch.x - x, patch.y - y
            patch.pixels[max(-top, 0) : max(size[1] - top, 0), max(-left, 0) : max(size[0] - left, 0)] = False
            outside[id] = Patch.of(patch.pixels, left, top)

    return {
        id: ObjectMask(
            flat.layout.nodes_by_id[id], size, *(each.get(id, NO_PATCH) for each in (visible, inside, outside))
        )
        for id in np.unique(flat.layout.object_ids).tolist()
    }


def _widened(camera: Camera, size: tuple[int, int], wider: tuple[int, int]) -> Camera:
    """A camera for a larger picture that has this one's in its middle."""
    if camera.distortion is None:
        view, projection = camera.matrices(size)
        return Camera.from_matrices(view, np.diag([*np.divide(size, wider), 1, 1]) @ projection)
    intrinsics, pose = camera.to_opencv(size, pixel_center=0)
    intrinsics[:2, 2] += np.subtract(wider, size) / 2
    coefficients, fisheye = camera.distortion
    return Camera.from_opencv(
        intrinsics, pose, size=wider, distortion=coefficients, fisheye=fisheye, near=camera.near, far=camera.far
    )


def _count(patch: Patch) -> int:
    return int(np.count_nonzero(patch.pixels))


def _box(*patches: Patch) -> Box | None:
    edges = [(x, y, x + pixels.shape[1], y + pixels.shape[0]) for pixels, x, y in patches if pixels.size]
    if not edges:
        return None
    lefts, tops, rights, bottoms = zip(*edges, strict=True)
    return min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops)
