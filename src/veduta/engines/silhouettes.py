"""Each object's outline as if it were alone. Objects whose boxes do not overlap are drawn in one pass."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, count, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.engines.settings import Settings
from veduta.engines.shooting import Shooting
from veduta.packing.world import Detail, pack_scene
from veduta.scene.cameras import Camera
from veduta.scene.extents import Extent, Hulls
from veduta.scene.flattening import FlatScene
from veduta.scene.graph import Scene

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = [(a, b) for a, b in combinations(_CORNERS, 2) if (a != b).sum() == 1]
_ALONG_EDGES = np.concatenate([np.linspace(a, b, 9) for a, b in _EDGES])  # a distorting lens curves them
_SLACK = 0.02  # of a box, for how an edge may bulge between those points
_CELLS = 128  # along the longer side of the grid on which overlaps are found


class Patch(NamedTuple):
    """A mask that is cut down to its set pixels, and where its top-left pixel is."""

    pixels: NDArray[np.bool_]
    x: int
    y: int

    @staticmethod
    def of(pixels: NDArray[np.bool_], x: int, y: int) -> "Patch":
        rows, columns = np.flatnonzero(pixels.any(axis=1)), np.flatnonzero(pixels.any(axis=0))
        if not len(rows):
            return NO_PATCH
        kept = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        return Patch(kept, x + int(columns[0]), y + int(rows[0]))

    def within(self, x: int, y: int, width: int, height: int) -> NDArray[np.bool_]:
        """The mask of this window."""
        window, left, top = np.zeros((height, width), bool), self.x - x, self.y - y
        part = self.pixels[max(-top, 0) : max(height - top, 0), max(-left, 0) : max(width - left, 0)]
        window[max(top, 0) :, max(left, 0) :][: part.shape[0], : part.shape[1]] = part
        return window


NO_PATCH = Patch(np.zeros((0, 0), bool), 0, 0)


def rough_boxes(
    flat: FlatScene, camera: Camera, size: tuple[int, int], mark_widths: NDArray[np.float32]
) -> dict[int, NDArray[np.float64]]:
    """For each id that is not behind the eye, a (left, top, right, bottom) in pixels that surely holds it."""
    hulls, spots = flat.extent.hulls, _CORNERS if camera.distortion is None else _ALONG_EDGES
    matrices = flat.world_from_local[hulls.instances]
    local_points = hulls.centres[:, None] + hulls.halves[:, None] * spots
    points = local_points @ matrices[:, :3, :3].mT + matrices[:, None, :3, 3]
    view, projection = camera.matrices(size)
    w_row = projection[3] @ view
    is_ahead = (points @ w_row[:3] + w_row[3] > 0).any(axis=1)

    pixels = camera.project(points, size, pixel_center=0.5)
    low, high = pixels.min(axis=1), pixels.max(axis=1)
    slack = 2 + mark_widths[hulls.instances, None] + _SLACK * (high - low)
    # With its second corner negated, joining boxes is a minimum. What has no pixel could be anywhere.
    boxes = np.nan_to_num(np.hstack([low - slack, -high - slack]), nan=-np.inf)[is_ahead]
    ids, owners = np.unique(flat.layout.object_ids[hulls.instances][is_ahead], return_inverse=True)
    joined = np.full((len(ids), 4), np.inf)
    np.minimum.at(joined, owners, boxes)
    return dict(zip(ids.tolist(), joined * (1, 1, -1, -1), strict=True))


def silhouettes(
    scene: Scene, flat: FlatScene, camera: Camera, settings: Settings, boxes: dict[int, NDArray[np.float64]]
) -> Iterator[tuple[int, Patch]]:
    """The id and outline of each object whose box reaches the picture."""
    for windows in _passes(boxes, settings.size):
        ids = draw_ids(scene, _only(flat, list(windows)), camera, settings)
        for id, window in windows.items():
            yield id, patch_of(ids, id, window)


def draw_ids(scene: Scene, flat: FlatScene, camera: Camera, settings: Settings) -> NDArray[np.int32]:
    arrays, _ = Shooting(flat, pack_scene(scene, flat, Detail.OUTLINES, settings.threads), camera, settings).develop()
    return arrays["object_id"]


def window_of(box: NDArray[np.float64], size: tuple[int, int]) -> list[int]:
    """The part of a box that is in the picture, in whole pixels."""
    return [int(min(max(edge, 0), side)) for edge, side in zip(box.tolist(), size * 2, strict=True)]


def patch_of(ids: NDArray[np.int32], id: int, window: list[int]) -> Patch:
    left, top, right, bottom = window
    return Patch.of(ids[top:bottom, left:right] == id, left, top)


def _passes(boxes: dict[int, NDArray[np.float64]], size: tuple[int, int]) -> list[dict[int, list[int]]]:
    """Put each object in the first pass that has room for its window."""
    cell = -(-max(size) // _CELLS)
    passes: list[dict[int, list[int]]] = []
    taken: list[int] = []  # for each pass, a bit for each cell of the grid
    for id, box in boxes.items():
        left, top, right, bottom = window = window_of(box, size)
        if left == right or top == bottom:
            continue
        row = (2 << (right - 1) // cell) - (1 << left // cell)
        cells = sum(row << _CELLS * y for y in range(top // cell, (bottom - 1) // cell + 1))
        number = next(number for number in count() if number == len(taken) or not taken[number] & cells)
        if number == len(taken):
            passes.append({})
            taken.append(0)
        passes[number][id] = window
        taken[number] |= cells
    return passes


def _only(flat: FlatScene, ids: list[int]) -> FlatScene:
    """The same scene with no other objects."""
    whole = flat.layout
    kept = np.flatnonzero(np.isin(whole.object_ids, ids))
    geometries, geometry_index = np.unique(whole.geometry_index[kept], return_inverse=True)
    materials, material_index = np.unique(whole.material_index[kept], return_inverse=True)
    layout = replace(
        whole,
        nodes=tuple(whole.nodes[index] for index in kept),
        geometries=tuple(whole.geometries[index] for index in geometries),
        materials=tuple(whole.materials[index] for index in materials),
        geometry_index=geometry_index.astype(np.int32),
        material_index=material_index.astype(np.int32),
        object_ids=whole.object_ids[kept],
    )
    matrices = flat.world_from_local[kept]
    extent = Extent(Hulls.of(layout.geometries, layout.geometry_index), matrices)
    return replace(flat, layout=layout, world_from_local=matrices, extent=extent)
