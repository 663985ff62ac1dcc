"""How a camera projects. Each kind gives an OpenGL projection matrix, once the size and depth range are known."""

from math import inf, radians, tan
from typing import NamedTuple

from veduta import tuples
from veduta.errors import SceneError
from veduta.scene.distortion import Distortion
from veduta.tuples import Entries

# Depth precision does not depend on the near plane, so inside a scene it can sit this close, as a share of far.
_NEAREST = 1e-10


class Perspective(NamedTuple):
    fov: float

    def projection(self, width: int, height: int, near: float, far: float) -> Entries:
        focal = 1 / tan(radians(self.fov) / 2)
        return tuples.perspective_matrix(focal * height / width, focal, 0.0, 0.0, near, far)


class Orthographic(NamedTuple):
    height: float

    def projection(self, width: int, height: int, near: float, far: float) -> Entries:
        top = self.height / 2
        right = top * width / height
        return tuples.orthographic_matrix(-right, right, -top, top, near, far)


class Pinhole(NamedTuple):
    """The intrinsics of a picture of some `size`. (cx, cy) is measured from the picture's corner."""

    fx: float
    fy: float
    cx: float
    cy: float
    skew: float
    size: tuple[int, int]
    pixel_center: float  # the convention that the user's numbers were in
    distortion: Distortion | None

    def projection(self, width: int, height: int, near: float, far: float) -> Entries:
        fx, fy, cx, cy, skew, (w, h), *_ = self
        return tuples.perspective_matrix(
            2 * fx / w, 2 * fy / h, 1 - 2 * cx / w, 2 * cy / h - 1, near, far, -2 * skew / w
        )


class Given(NamedTuple):
    """A projection that is used as it is."""

    clip_from_view: Entries

    def projection(self, width: int, height: int, near: float, far: float) -> Entries:
        return self.clip_from_view

    def depth_range(self) -> tuple[float, float]:
        """Where the view axis crosses the two planes on which clip z = ±w."""
        z_scale, z_shift, _, _, w_scale, w_shift = self.clip_from_view[10:]
        crossings = []
        for sign in (1, -1):
            slope = z_scale + sign * w_scale
            depth = (z_shift + sign * w_shift) / slope if slope else inf
            # Rounding can carry a very distant far plane through infinity, to behind the eye.
            crossings.append(depth if w_shift - w_scale * depth > 0 or depth == inf else inf)
        near, far = sorted(crossings)
        if near == far:
            raise SceneError("projection must look along -Z, but it shows nothing there")
        return near, far


def depth_range(closest: float, farthest: float, near: float | None, far: float | None) -> tuple[float, float]:
    """Fill in whichever of `near` and `far` is None, so that the depths from `closest` to `farthest` are seen."""
    if far is None:
        far = 2 * max(farthest, near or 0.0, 0.0) or 1.0
    if near is None:
        reach = min(far, 2 * farthest) if farthest > 0 else min(far, 1.0)
        near = max(min(closest, far) / 2, reach * _NEAREST)
    return near, far
