"""Cameras: a pose, a lens, and a depth range that is usually left to the scene."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from veduta.arguments import (
    as_affine,
    as_direction,
    as_far,
    as_flag,
    as_fov,
    as_fraction,
    as_matrix,
    as_number,
    as_points,
    as_positive,
    as_size,
    refusal,
)
from veduta.errors import SceneError
from veduta.scene.distortion import Distortion, as_distortion
from veduta.scene.lenses import Given, Orthographic, Perspective, Pinhole, depth_range
from veduta.scene.pixels import FLIP_Y_AND_Z, PixelMap, normalized
from veduta.scene.poses import UP_AXES, Carried, Fixed, Framing, LookAt, Pose
from veduta.transform import Floats, as_sightline

if TYPE_CHECKING:
    from veduta.scene.graph import Scene

DEFAULT_SIZE = (800, 600)

_Size = tuple[int, int] | None
_Range = tuple[float | None, float | None]
_DEFAULT_UP = UP_AXES["+y"]
_DEFAULT_DEPTHS = (0.02, 500.0)  # without a scene, near and far come out as 0.01 and 1000


class Camera:
    """An immutable viewpoint. Make one with `look_at`, `orthographic`, `framing`, `from_opencv` or `from_matrices`.

    Wherever a method takes a `size`, it is (width, height), and defaults to the camera's own or else to 800x600.
    """

    __slots__ = ("_asked", "_lens", "_pose", "_range")

    def __init__(
        self,
        pose: Pose,
        lens: Perspective | Orthographic | Pinhole | Given,
        asked: _Range,
        settled: _Range | None = None,
    ) -> None:
        if not isinstance(pose, Pose):
            raise SceneError("make a camera with Camera.look_at, orthographic, framing, from_opencv or from_matrices")
        self._pose = pose
        self._lens = lens
        self._asked = asked  # kept, so that a resolved camera does not clip another scene to this one's depths
        self._range = settled or asked

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike | None = None,
        *,
        fov: float = 45.0,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A perspective camera. `fov` is vertical, in degrees. `up`, `near` and `far` default to suit the scene."""
        return cls(_look_at(eye, target, up), Perspective(as_fov(fov)), _as_range(near, far))

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike | None = None,
        *,
        height: float,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A camera without perspective, whose picture is `height` scene units tall."""
        lens = Orthographic(as_positive(height, "height"))
        near = None if near is None else as_number(near, "near")  # it may be 0, or behind the eye
        far = None if far is None else as_number(far, "far", 0.0 if near is None else near, exclusive=True)
        return cls(_look_at(eye, target, up), lens, (near, far))

    @classmethod
    def framing(cls, scene: Any, *, azimuth: float = 30.0, elevation: float = 20.0, fov: float = 35.0) -> Camera:
        """A camera that shows all of the scene as it is now, centred, at whatever aspect ratio it is used.

        `azimuth` goes counter-clockwise round the scene's up from its front, and `elevation` above the horizon.
        """
        scene, fov = _as_scene(scene), as_fov(fov)
        angles = as_number(azimuth, "azimuth"), as_number(elevation, "elevation")
        return cls(Framing(scene.flatten().extent, UP_AXES[scene.up], *angles, fov), Perspective(fov), (None, None))

    @classmethod
    def from_opencv(
        cls,
        K: ArrayLike,
        camera_from_world: ArrayLike | None = None,
        *,
        size: tuple[int, int],
        distortion: ArrayLike | None = None,
        fisheye: bool = False,
        pixel_center: float = 0.0,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A camera from 3x3 intrinsics and a 3x4 or 4x4 [R|t], with +X right, +Y down and +Z ahead.

        `distortion` is OpenCV's 4, 5, 8 or 12 coefficients, or with `fisheye=True` the 4 of `cv2.fisheye`.
        `pixel_center` is where K puts the middle of the top-left pixel: 0 in OpenCV; 0.5 in COLMAP, BOP and pyrender.
        """
        (fx, skew, cx), (zero, fy, cy), last_row = as_matrix(K, "K", 3).tolist()
        if not (fx > 0 and fy > 0 and np.allclose([zero, *last_row], [0, 0, 0, 1], rtol=0, atol=1e-6)):
            found = [[fx, skew, cx], [zero, fy, cy], last_row]
            raise refusal("K", "[[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above 0", found)
        center = as_fraction(pixel_center, "pixel_center")
        model = as_distortion(distortion, as_flag(fisheye, "fisheye"))
        lens = Pinhole(fx, fy, cx + 0.5 - center, cy + 0.5 - center, skew, as_size(size), center, model)
        extrinsics = np.eye(4) if camera_from_world is None else _as_view(camera_from_world, "camera_from_world")
        return cls(_fixed(FLIP_Y_AND_Z * extrinsics), lens, _as_range(near, far))

    @classmethod
    def from_matrices(cls, view: ArrayLike, projection: ArrayLike) -> Camera:
        """A camera from OpenGL-style 4x4 matrices for column vectors: view_from_world and clip_from_view."""
        clip_from_view = as_matrix(projection, "projection")
        if np.linalg.slogdet(clip_from_view).sign == 0:
            raise SceneError("projection must be invertible, but it flattens space")
        if clip_from_view[2, 3] == -1 and clip_from_view[3, 2] not in (-1, 0):
            raise SceneError("projection must have the -1 in its last row; transpose it if it was made for row vectors")
        lens = Given(tuple(clip_from_view.ravel().tolist()))
        return cls(_fixed(_as_view(view, "view")), lens, lens.depth_range())

    @property
    def size(self) -> tuple[int, int] | None:
        """The picture size of a camera made by `from_opencv`, else None."""
        return self._lens.size if isinstance(self._lens, Pinhole) else None

    @property
    def distortion(self) -> Distortion | None:
        """The lens's `coefficients`, in OpenCV's order, and whether it is a `fisheye`; None if it does not distort."""
        return self._lens.distortion if isinstance(self._lens, Pinhole) else None

    @property
    def near(self) -> float | None:
        """The depth at which the view begins, or None while that is left to the scene."""
        return self._range[0]

    @property
    def far(self) -> float | None:
        """The depth at which the view ends, or None while that is left to the scene."""
        return self._range[1]

    @property
    def eye(self) -> Floats:
        """The camera's position."""
        return self._world_from_view()[:3, 3]

    @property
    def forward(self) -> Floats:
        """The unit vector along which the camera looks."""
        return normalized(-self._world_from_view()[:3, 2])

    @property
    def up(self) -> Floats:
        """The unit vector that points up in the picture."""
        return normalized(self._world_from_view()[:3, 1])

    def resolve(self, scene: Any, size: _Size = None) -> Camera:
        """This camera as `render` uses it on `scene`: with its pose, `near` and `far` settled."""
        scene, (width, height) = _as_scene(scene), self._checked(size)
        view = self._pose.view(UP_AXES[scene.up], width / height)
        bounds = scene.flatten().loose_bounds
        closest, farthest = _DEFAULT_DEPTHS
        if bounds is not None:
            # The depths of the box's nearest and farthest corner, from the view matrix's Z row.
            (x0, y0, z0), (x1, y1, z1) = bounds.tolist()
            x, y, z, offset = view[8:12]
            middle = -(x * (x0 + x1) + y * (y0 + y1) + z * (z0 + z1)) / 2 - offset
            radius = (abs(x) * (x1 - x0) + abs(y) * (y1 - y0) + abs(z) * (z1 - z0)) / 2
            closest, farthest = middle - radius, middle + radius
        return Camera(Fixed(view), self._lens, self._asked, depth_range(closest, farthest, *self._asked))

    def placed(self, world_from_local: ArrayLike, scene: Scene) -> Camera:
        """This camera carried along by a node of `scene`. A scale moves the eye but does not distort the view."""
        pose = Carried(self._pose, UP_AXES[scene.up], as_matrix(world_from_local, "world_from_local"))
        if isinstance(self._pose, Framing):  # where it stands depends on the aspect ratio, which is not known yet
            return Camera(pose, self._lens, self._asked)
        width, height = self._checked(None)
        return Camera(Fixed(pose.view(_DEFAULT_UP, width / height)), self._lens, self._asked)

    def matrices(self, size: _Size = None) -> tuple[Floats, Floats]:
        """OpenGL-style (view_from_world, clip_from_view). Before `resolve`, up is +Y, near 0.01 and far 1000."""
        width, height = self._checked(size)
        near, far = self._range
        if near is None or far is None:
            near, far = depth_range(*_DEFAULT_DEPTHS, near, far)
        entries = self._pose.view(_DEFAULT_UP, width / height) + self._lens.projection(width, height, near, far)
        both = np.array(entries, np.float64).reshape(2, 4, 4)
        return both[0], both[1]

    def to_opencv(self, size: _Size = None, *, pixel_center: float | None = None) -> tuple[Floats, Floats]:
        """The 3x3 K and the 4x4 camera_from_world that `from_opencv` takes. `pixel_center` is as for `project`."""
        return self._pixel_map(size, pixel_center).to_opencv()

    def project(self, points: ArrayLike, size: _Size = None, *, pixel_center: float | None = None) -> Floats:
        """The pixel (x, y) of world points of shape (..., 3), as `cv2.projectPoints` gives it.

        It is NaN behind the eye, and where a distorting lens does not reach.
        The middle of the top-left pixel is at `pixel_center`: by default 0, or what `from_opencv` was given.
        """
        return self._pixel_map(size, pixel_center).project(as_points(points, "points"))

    def rays(self, size: _Size = None) -> tuple[Floats, Floats]:
        """The (H, W, 3) origins and unit directions of the rays through the pixels' centres, top row first.

        Where a distorting lens sees nothing, the direction is NaN.
        """
        return self._pixel_map(size, 0.0).rays(*self._checked(size))

    def _checked(self, size: _Size) -> tuple[int, int]:
        own = self.size
        if size is None:
            return own or DEFAULT_SIZE
        width, height = as_size(size)
        if own is not None and width * own[1] != height * own[0]:
            raise refusal("size", f"of the same aspect ratio as the camera's own {own}", size)
        return width, height

    def _world_from_view(self) -> Floats:
        return np.asarray(np.linalg.inv(self.matrices()[0]), np.float64)

    def _pixel_map(self, size: _Size, pixel_center: float | None) -> PixelMap:
        if pixel_center is None:
            pixel_center = self._lens.pixel_center if isinstance(self._lens, Pinhole) else 0.0
        shift = as_fraction(pixel_center, "pixel_center") - 0.5
        x, y = (side / 2 for side in self._checked(size))
        view, projection = self.matrices(size)
        pixel_from_clip = np.array([[x, 0, x + shift], [0, -y, y + shift], [0, 0, 1]])  # from clip x, y and w
        return PixelMap(view, pixel_from_clip @ projection[[0, 1, 3]], self.distortion)

    def __repr__(self) -> str:
        eye, forward = ("({:.6g}, {:.6g}, {:.6g})".format(*v) for v in (self.eye + 0.0, self.forward.round(3) + 0.0))
        return f"<Camera at {eye} looking along {forward}>"


def _as_scene(thing: Any) -> Scene:
    from veduta.scene.graph import as_scene  # the graph holds cameras, so it imports this module

    return as_scene(thing)


def _look_at(eye: Any, target: Any, up: Any) -> LookAt:
    return LookAt(*as_sightline(eye, target), None if up is None else as_direction(up, "up"))


def _as_range(near: float | None, far: float | None) -> _Range:
    if near is not None:
        near = as_positive(near, "near")
    return near, None if far is None else as_far(far, near or 0.0)


def _as_view(value: Any, name: str) -> Floats:
    matrix = np.array([*as_affine(value, name), (0, 0, 0, 1)])
    if np.linalg.slogdet(matrix).sign == 0:
        raise SceneError(f"{name} must be invertible, but it flattens space")
    return matrix


def _fixed(view: Floats) -> Fixed:
    return Fixed(tuple(view.ravel().tolist()))
