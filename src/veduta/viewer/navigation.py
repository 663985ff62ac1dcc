"""The viewer's camera: exactly the one that was given, until input hands it over to a controller."""

from math import atan, degrees, radians, tan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import veduta as vd
from veduta.arguments import as_choice, as_positive, refusal
from veduta.viewer.controllers import FlyController, OrbitController, Vector

Size = tuple[int, int]

MODES = ("orbit", "fly")
LONGEST_STEP = 1.0  # seconds; a longer gap is a pause, such as a hidden tab, and must not make things leap
_SECONDS_TO_CROSS = 4.0  # flying along the scene's diagonal, at the default speed
_ORTHOGRAPHIC_FOV = 35.0


class Sightline(NamedTuple):
    """Any camera, in the terms of `Camera.look_at`."""

    eye: Vector
    target: Vector
    up: Vector
    fov: float
    height: float | None  # of an orthographic view


class Navigation:
    """Holds the camera, and the controller that moves it. `mode` is "orbit", "fly", or None for a still camera."""

    _given: vd.Camera | None
    _controller: OrbitController | FlyController | None

    def __init__(self, scene: vd.Scene, camera: vd.Camera | None, mode: str | None, speed: float | None) -> None:
        self._scene = scene
        self._speed = None if speed is None else as_positive(speed, "speed")
        self.mode = None if mode is None else as_choice(mode, "controls", MODES)
        self._flown_at = 0.0
        self.place(camera)

    @property
    def camera(self) -> vd.Camera:
        if self._controller is not None:
            return self._controller.camera()
        camera = self._given or vd.Camera.framing(self._scene)
        if self._given is None and self._scene.bounds is not None:
            self._given = camera  # the scene is framed once, when it first holds something
        return camera

    @property
    def flying(self) -> FlyController | None:
        """The controller, while held keys are moving it."""
        return self._controller if isinstance(self._controller, FlyController) and self._controller.keys else None

    def place(self, camera: Any) -> None:
        """Use this camera as it is, or frame the scene for None."""
        if not (camera is None or isinstance(camera, vd.Camera)):
            raise refusal("camera", "a Camera, such as Camera.look_at(eye, target)", camera)
        self._given, self._controller = camera, None

    def switch(self, mode: str) -> None:
        """Change the kind of controller, and keep the view."""
        self.place(self.camera)
        self.mode = mode

    def controller(self, size: Size) -> OrbitController | FlyController:
        """The controller, which on first use takes over from the given camera."""
        if self._controller is None:
            self._controller = self._start_flying(size) if self.mode == "fly" else self._start_orbiting(size)
        return self._controller

    def fly_until(self, time: float) -> None:
        """Move as the held keys say. Call it before they change too, so that frames have no say in the distance."""
        if self.flying and time > self._flown_at:
            self.flying.advance(min(time - self._flown_at, LONGEST_STEP))
        self._flown_at = max(time, self._flown_at)

    def frame_all(self, size: Size) -> None:
        """Show the whole scene, from the present direction."""
        line = self._sightline(size)
        front = vd.Camera.framing(self._scene, azimuth=0, elevation=0).resolve(self._scene)
        back = (line.eye - line.target) / np.linalg.norm(line.eye - line.target)
        x, y, z = np.array([np.cross(front.forward, front.up), front.up, -front.forward]) @ back
        azimuth, elevation = np.degrees([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))])
        self.place(vd.Camera.framing(self._scene, azimuth=azimuth, elevation=elevation, fov=line.fov))

    def pivot(self, point: ArrayLike, size: Size) -> None:
        """Bring a point to the middle, and orbit round it from now on."""
        if isinstance(controller := self.controller(size), OrbitController):
            controller.center(point)

    def as_python(self, size: Size) -> str:
        """An expression for the present camera."""
        line = self._sightline(size)
        # Enough decimals to resolve the way to the target, however far from the origin both are.
        decimals = 5 - int(np.floor(np.log10(np.linalg.norm(line.target - line.eye))))
        eye, target = (tuple((point.round(decimals) + 0.0).tolist()) for point in (line.eye, line.target))
        pose = f"{eye}, {target}, up={tuple((line.up.round(5) + 0.0).tolist())}"
        if line.height is None:
            return f"vd.Camera.look_at({pose}, fov={line.fov:.6g})"
        return f"vd.Camera.orthographic({pose}, height={line.height:.6g})"

    def _start_orbiting(self, size: Size) -> OrbitController:
        line = self._sightline(size)
        if line.height is None:
            return OrbitController(line.eye, line.target, line.up, fov=line.fov)
        fov = 2 * degrees(atan(line.height / 2 / float(np.linalg.norm(line.target - line.eye))))
        return OrbitController(line.eye, line.target, line.up, fov=fov, orthographic=True)

    def _start_flying(self, size: Size) -> FlyController:
        line, given, speed = self._sightline(size), self.camera, self._speed or self._diagonal() / _SECONDS_TO_CROSS
        near, far = (given.near, given.far) if line.height is None else (None, None)
        controller = FlyController(line.eye, up=line.up, fov=line.fov, near=near, far=far, speed=speed)
        controller.face(line.target - line.eye)
        return controller

    def _sightline(self, size: Size) -> Sightline:
        camera = self.camera
        size = camera.size or size
        camera, bounds = camera.resolve(self._scene, size), self._scene.bounds
        eye, forward = camera.eye, camera.forward
        if isinstance(self._controller, OrbitController):
            depth = float((self._controller.target - eye) @ forward)
        else:  # as deep as the scene's centre, unless that is beside or behind the eye
            depth = 0.0 if bounds is None else float((bounds.mean(axis=0) - eye) @ forward)
            depth = max(depth, self._diagonal() / 10)

        # A level camera turns about the scene's up; a rolled one keeps its own.
        up = vd.Camera.framing(self._scene, elevation=0).resolve(self._scene).up
        if abs(np.cross(forward, camera.up) @ up) > 1e-3 or camera.up @ up < 1e-3:
            up = camera.up
        projection = camera.matrices(size)[1]
        half_height = 1 / abs(float(projection[1, 1]))  # at a depth of 1, if there is perspective
        if projection[3, 2]:
            return Sightline(eye, eye + depth * forward, up, 2 * degrees(atan(half_height)), None)
        target, depth = eye + depth * forward, max(depth, half_height / tan(radians(_ORTHOGRAPHIC_FOV) / 2))
        return Sightline(target - depth * forward, target, up, _ORTHOGRAPHIC_FOV, 2 * half_height)

    def _diagonal(self) -> float:
        bounds = self._scene.bounds
        return (0.0 if bounds is None else float(np.linalg.norm(bounds[1] - bounds[0]))) or 1.0
