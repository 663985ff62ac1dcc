"""From points in the world to a camera's pixels, and from pixels back to rays, in float64."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from veduta.errors import SceneError
from veduta.scene.distortion import Distortion
from veduta.transform import Floats

FLIP_Y_AND_Z = np.array([[1.0], [-1.0], [-1.0], [1.0]])
"""Multiplies a view matrix's rows, to go between the camera axes of OpenGL and OpenCV."""


class PixelMap(NamedTuple):
    """A camera at one picture size. Near and far play no part in it."""

    view_from_world: Floats  # (4, 4)
    pixel_from_view: Floats  # (3, 4), to homogeneous pixels
    distortion: Distortion | None

    def to_opencv(self) -> tuple[Floats, Floats]:
        if self.pixel_from_view[2, :2].any() or self.pixel_from_view[:, 3].any():
            raise SceneError("to_opencv needs a pinhole camera; for an orthographic one, use matrices()")
        intrinsics = self.pixel_from_view[:, :3] * FLIP_Y_AND_Z[:3, 0]
        return intrinsics / intrinsics[2, 2] + 0.0, FLIP_Y_AND_Z * self.view_from_world + 0.0  # + 0 turns -0 into 0

    @np.errstate(invalid="ignore")
    def project(self, points: Floats) -> Floats:
        in_view = points @ self.view_from_world[:3, :3].T + self.view_from_world[:3, 3]
        pixels = in_view @ self.pixel_from_view[:, :3].T + self.pixel_from_view[:, 3]
        straight = pixels[..., :2] / np.where(pixels[..., 2:] > 0, pixels[..., 2:], np.nan)
        return straight if self.distortion is None else self._through(self.distortion.apply, straight)

    def rays(self, width: int, height: int) -> tuple[Floats, Floats]:
        """The rays through the pixels whose coordinates are whole numbers."""
        pixels = np.ones((height, width, 3))
        pixels[..., 0], pixels[..., 1] = np.arange(width), np.arange(height)[:, None]
        if self.distortion is not None:
            pixels[..., :2] = self._through(self.distortion.undo, pixels[..., :2])

        linear, offset = self.pixel_from_view[:, :3], self.pixel_from_view[:, 3]
        if linear[2].any():  # the rays fan out from the one point that has no pixel
            view_from_pixel = np.linalg.inv(linear)
            origins, directions = -view_from_pixel @ offset, pixels @ view_from_pixel.T
        else:  # they run side by side from the plane of the eye
            origins = pixels @ np.linalg.inv(self.pixel_from_view[:, [0, 1, 3]] / offset[2]).T * (1, 1, 0)
            along = np.cross(linear[0], linear[1])
            directions = along / -along[2]

        world_from_view = np.linalg.inv(self.view_from_world)
        turn, eye = world_from_view[:3, :3].T, world_from_view[:3, 3]
        origins, directions = origins @ turn + eye, normalized(directions @ turn)
        return np.broadcast_to(origins, pixels.shape).copy(), np.broadcast_to(directions, pixels.shape).copy()

    def _through(self, move: Callable[[Floats], Floats], pixels: Floats) -> Floats:
        """Pixels after a move that works on x / z and y / z."""
        intrinsics, _ = self.to_opencv()
        stretch, center = intrinsics[:2, :2].T, intrinsics[:2, 2]
        return np.asarray(move((pixels - center) @ np.linalg.inv(stretch)) @ stretch + center)


def normalized(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
