"""Cameras. Each gives an OpenGL projection; its node's pose is world_from_camera, looking along -Z."""

from abc import ABC, abstractmethod
from math import inf, tan

import numpy as np

from veduta import transform
from veduta.arguments import as_non_negative, as_number, as_positive
from veduta.errors import SceneError
from veduta.pyrender.constants import DEFAULT_Z_FAR, DEFAULT_Z_NEAR
from veduta.pyrender.fields import Floats, Named
from veduta.scene.tracking import Field, optional

__all__ = ["Camera", "IntrinsicsCamera", "OrthographicCamera", "PerspectiveCamera"]


class Camera(Named, ABC):
    """Subclass this, and return any projection. A `zfar` of None is infinitely far."""

    znear = Field(as_non_negative)
    zfar = Field(optional(lambda value, name: inf if value == inf else as_positive(value, name)))

    def __init__(self, znear: float = DEFAULT_Z_NEAR, zfar: float | None = DEFAULT_Z_FAR, name: str | None = None):
        self.znear, self.zfar, self.name = znear, zfar, name
        self._depths()

    @abstractmethod
    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Floats:
        """The 4x4 clip_from_camera for a picture of this size."""

    def _depths(self) -> tuple[float, float]:
        if self.zfar is not None and self.zfar <= self.znear:
            raise SceneError(f"zfar ({self.zfar:g}) must be beyond znear ({self.znear:g})")
        return self.znear, self.zfar or inf

    def _perspective(self, x_scale: float, y_scale: float, x_shift: float = 0.0, y_shift: float = 0.0) -> Floats:
        near, far = self._depths()
        stretch = 1 / (1 - near / far)
        depth_row = (0, 0, 1 - 2 * stretch, -2 * near * stretch)
        return np.array([(x_scale, 0, x_shift, 0), (0, y_scale, y_shift, 0), depth_row, (0, 0, -1, 0)], np.float64)


class PerspectiveCamera(Camera):
    """`yfov` is in radians. Without an `aspectRatio`, it takes the picture's."""

    yfov = Field(lambda value, name: as_number(value, f"{name} (in radians)", 0, exclusive=True))
    aspectRatio = Field(optional(as_positive))

    def __init__(
        self,
        yfov: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = None,
        aspectRatio: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.yfov, self.aspectRatio = yfov, aspectRatio

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Floats:
        focal = 1 / tan(self.yfov / 2)
        width_to_height = self.aspectRatio or as_positive(width, "width") / as_positive(height, "height")
        return self._perspective(focal / width_to_height, focal)


class OrthographicCamera(Camera):
    """`ymag` is half the view's height. `xmag`, half its width, counts only where no picture size is given."""

    xmag = Field(as_positive)
    ymag = Field(as_positive)

    def __init__(
        self,
        xmag: float,
        ymag: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.xmag, self.ymag = xmag, ymag

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Floats:
        right = self.ymag * width / height if width and height else self.xmag
        return transform.orthographic(-right, right, -self.ymag, self.ymag, *self._depths())


class IntrinsicsCamera(Camera):
    """A pinhole, in pixels. The middle of the top-left pixel is (0.5, 0.5), so add 0.5 to OpenCV's `cx` and `cy`."""

    fx = Field(as_number)
    fy = Field(as_number)
    cx = Field(as_number)
    cy = Field(as_number)

    def __init__(
        self,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.fx, self.fy, self.cx, self.cy = fx, fy, cx, cy

    def get_projection_matrix(self, width: int | None = None, height: int | None = None) -> Floats:
        across, down = 2 / as_positive(width, "width"), 2 / as_positive(height, "height")
        return self._perspective(self.fx * across, self.fy * down, 1 - self.cx * across, self.cy * down - 1)
