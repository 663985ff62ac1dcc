"""Turning pointer, wheel and key input into a camera. Nothing here knows about browsers.

Pointer distances are in pixels, with x to the right and y down. A positive notch of the wheel zooms in.
"""

from math import asin, atan2, cos, degrees, radians, sin, tan

import numpy as np
from numpy.typing import ArrayLike, NDArray

import veduta as vd

Vector = NDArray[np.float64]

MAX_PITCH = 89.0  # looking straight along the up axis would leave "right" undefined


class Heading:
    """A direction as yaw and pitch, in degrees. With +Y up, both at 0 look along -Z; yaw turns right, pitch up."""

    def __init__(self, yaw: float, pitch: float, up: ArrayLike) -> None:
        level = vd.Camera.look_at((0, 0, 0), -np.asarray(up, np.float64), up)  # Veduta's choice of "ahead" for this up
        self._zenith, self._north = -level.forward, level.up
        self._east = np.cross(self._north, self._zenith)
        self.yaw, self.pitch = yaw, _clamp(pitch, -MAX_PITCH, MAX_PITCH)

    @property
    def front(self) -> Vector:
        yaw, pitch = radians(self.yaw), radians(self.pitch)
        return sin(yaw) * cos(pitch) * self._east + sin(pitch) * self._zenith + cos(yaw) * cos(pitch) * self._north

    @property
    def right(self) -> Vector:
        return _unit(np.cross(self.front, self._zenith))

    @property
    def up(self) -> Vector:
        return _unit(np.cross(self.right, self.front))

    def turn(self, yaw: float, pitch: float) -> None:
        """Add to both angles."""
        self.yaw += yaw
        self.pitch = _clamp(self.pitch + pitch, -MAX_PITCH, MAX_PITCH)

    def face(self, direction: ArrayLike) -> None:
        """Look along a direction."""
        east, north, rise = np.array([self._east, self._north, self._zenith]) @ _unit(direction)
        self.yaw, self.pitch = degrees(atan2(east, north)), 0.0
        self.turn(0.0, degrees(asin(_clamp(rise, -1.0, 1.0))))


class OrbitController(Heading):
    """Circles a target. With `orthographic`, it shows as much at the target's depth as `fov` would."""

    DEGREES_PER_PIXEL = 0.4
    ZOOM_PER_NOTCH = 1.15
    ZOOM_RANGE = 1e4  # how many times closer or farther than at the start it can get

    def __init__(
        self,
        eye: ArrayLike = (0, 0, 3),
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        *,
        fov: float = 45.0,
        orthographic: bool = False,
    ) -> None:
        super().__init__(0.0, 0.0, up)
        self.face(vd.Camera.look_at(eye, target, up, fov=fov).forward)
        self.target: Vector = np.array(target, np.float64)
        self.distance = self._first_distance = float(np.linalg.norm(self.target - np.asarray(eye, np.float64)))
        self.fov, self.orthographic = fov, orthographic

    @property
    def eye(self) -> Vector:
        return self.target - self.distance * self.front

    def drag(self, dx: float, dy: float) -> None:
        """Orbit, so that the near side of the scene follows the pointer."""
        self.turn(dx * self.DEGREES_PER_PIXEL, -dy * self.DEGREES_PER_PIXEL)

    def pan(self, dx: float, dy: float, height: float) -> None:
        """Slide, so that what is at the target's depth stays under the pointer in a picture `height` pixels tall."""
        self.target = self.target + (dy * self.up - dx * self.right) * self._visible_height() / height

    def wheel(self, notches: float) -> None:
        """Move toward the target."""
        closest, farthest = self._first_distance / self.ZOOM_RANGE, self._first_distance * self.ZOOM_RANGE
        self.distance = _clamp(self.distance / self.ZOOM_PER_NOTCH**notches, closest, farthest)

    def center(self, point: ArrayLike) -> None:
        """Slide until a point in view is in the middle, and make it the target."""
        target = np.array(point, np.float64)
        if not self.orthographic:  # there, the distance is the zoom
            self.distance = float((target - self.eye) @ self.front)
        self.target = target

    def camera(self) -> vd.Camera:
        if self.orthographic:
            # Zooming must not carry the eye into the scene, which would cut it open.
            eye = self.target - max(self.distance, self._first_distance) * self.front
            return vd.Camera.orthographic(eye, self.target, self._zenith, height=self._visible_height())
        return vd.Camera.look_at(self.eye, self.target, self._zenith, fov=self.fov)

    def _visible_height(self) -> float:
        return 2 * self.distance * tan(radians(self.fov) / 2)


class FlyController(Heading):
    """A first-person camera. `speed` is in scene units a second, and `sensitivity` in degrees a pixel."""

    NARROWEST_FOV, WIDEST_FOV = 1.0, 45.0  # a camera that starts outside this range can return to where it was

    def __init__(
        self,
        position: ArrayLike = (0, 0, 3),
        *,
        yaw: float = 0.0,
        pitch: float = 0.0,
        up: ArrayLike = (0, 1, 0),
        fov: float = 45.0,
        near: float | None = None,
        far: float | None = None,
        speed: float = 1.0,
        sensitivity: float = 0.05,
    ) -> None:
        super().__init__(yaw, pitch, up)
        self.position: Vector = np.array(position, np.float64)
        self.fov, self.near, self.far = fov, near, far
        self._fov_range = min(fov, self.NARROWEST_FOV), max(fov, self.WIDEST_FOV)
        self.speed, self.sensitivity = speed, sensitivity
        self.keys: set[str] = set()
        """The keys that are held: "w" and "s" follow `front`, "d" and "a" `right`, and "e" and "q" rise and sink."""
        self._pointer: tuple[float, float] | None = None

    def look(self, x: float, y: float) -> None:
        """Follow the pointer to this position. The first one only says where it starts, so the view does not jump."""
        if self._pointer is not None:
            self.drag(x - self._pointer[0], y - self._pointer[1])
        self._pointer = x, y

    def release(self) -> None:
        """Forget where the pointer was."""
        self._pointer = None

    def drag(self, dx: float, dy: float) -> None:
        """Turn toward where the pointer went."""
        self.turn(dx * self.sensitivity, -dy * self.sensitivity)

    def pan(self, dx: float, dy: float, height: float) -> None:
        """Step sideways: a second's travel for a drag across the picture's `height`."""
        self.position = self.position + (dy * self.up - dx * self.right) * self.speed / height

    def wheel(self, notches: float) -> None:
        """Narrow the field of view by a degree a notch."""
        self.fov = _clamp(self.fov - notches, *self._fov_range)

    def advance(self, seconds: float) -> None:
        """Move as the held keys say."""
        for more, less, direction in (("w", "s", self.front), ("d", "a", self.right), ("e", "q", self._zenith)):
            sign = (more in self.keys) - (less in self.keys)
            self.position = self.position + sign * self.speed * seconds * direction

    def camera(self) -> vd.Camera:
        target = self.position + self.front
        return vd.Camera.look_at(self.position, target, self._zenith, fov=self.fov, near=self.near, far=self.far)


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _unit(vector: ArrayLike) -> Vector:
    array = np.asarray(vector, np.float64)
    return array / float(np.linalg.norm(array))
