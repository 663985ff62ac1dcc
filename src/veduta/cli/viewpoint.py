"""From the camera options of a command to a camera."""

from __future__ import annotations

from typing import NamedTuple

import click

import veduta as vd


class Viewpoint(NamedTuple):
    """The camera options, each None where it was not given."""

    azimuth: float | None
    elevation: float | None
    fov: float | None
    eye: tuple[float, float, float] | None
    target: tuple[float, float, float] | None
    camera: int | None

    def check(self) -> None:
        """Refuse options that are out of range, or contradict each other."""
        if self.camera is not None and len(self._given(*self._fields)) > 1:
            raise click.UsageError("--camera uses the file's camera as it is; leave out the other camera options")
        if self.eye is not None and self._given("azimuth", "elevation"):
            raise click.UsageError("give either --eye, or --azimuth and --elevation")
        if self.target is not None and self.eye is None:
            raise click.UsageError("--target needs --eye")
        vd.Camera.framing(vd.Scene(), **self._given("azimuth", "elevation", "fov"))

    def camera_for(self, scene: vd.Scene) -> vd.Camera | None:
        """The camera to render with, or None to leave the choice to `render`."""
        if self.camera is not None:
            if self.camera >= len(scene.cameras):
                count = len(scene.cameras)
                cure = f"choose from 0 to {count - 1}" if count else "it has none, so use --eye or --azimuth"
                raise vd.SceneError(f"the model has no camera {self.camera}; {cure}")
            return scene.cameras[self.camera]
        if self.eye is not None:
            centre = (0, 0, 0) if scene.bounds is None else scene.bounds.mean(axis=0)
            return vd.Camera.look_at(self.eye, self.target or centre, **self._given("fov"))
        angles = self._given("azimuth", "elevation", "fov")
        return vd.Camera.framing(scene, **angles) if angles else None

    def _given(self, *names: str) -> dict[str, float]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}
