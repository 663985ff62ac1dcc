"""Where the cameras stand: on a ring, over a sphere, or at random round the model."""

import re
from math import asin, degrees, radians, sin, sqrt, tan
from random import Random
from typing import Any, NamedTuple

import numpy as np

from veduta.arguments import as_fov, as_integer, as_number, as_positive, refusal
from veduta.scene.cameras import Camera
from veduta.scene.graph import Scene

MAX_VIEWS = 100_000
PATTERN = re.compile(r"(?:(ring|sphere|random):)?(-?\d{1,18})")
DEFAULT_FOV = 35.0
_GOLDEN_ANGLE = 180 * (3 - sqrt(5))  # turning by it never comes back to the same side (Vogel 1979)
_FILL = 0.9  # the share of the picture that the model takes in its widest view

Span = tuple[float, float]


class Orbit(NamedTuple):
    """Views that look at the centre of a model's box. Angles are as in `Camera.framing`."""

    kind: str
    views: int
    azimuth: float
    elevation: Span
    radius: Span | None  # None is as near as shows the whole model in every view
    fov: float

    def cameras(self, scene: Scene, size: tuple[int, int], seed: str) -> list[Camera]:
        assert scene.bounds is not None
        centre, stations = scene.bounds.mean(axis=0), self._stations(seed)
        upright = Scene(up=scene.up)
        turns = [Camera.framing(upright, azimuth=a, elevation=e).matrices()[0][:3, :3] for a, e, _ in stations]
        axes = np.array(turns)  # for each view, the camera's right, up and back
        near, far = self.radius or (self._fitting_radius(scene, centre, axes, size),) * 2
        return [
            Camera.look_at(centre + back * (near + share * (far - near)), centre, up, fov=self.fov)
            for (_, up, back), (_, _, share) in zip(axes, stations, strict=True)
        ]

    def _stations(self, seed: str) -> list[tuple[float, float, float]]:
        """Each view's azimuth, its elevation, and how far along the span of radii it is."""
        if self.kind == "ring":
            return [(self.azimuth + 360 * step / self.views, self.elevation[0], 0.0) for step in range(self.views)]
        if self.kind == "sphere":
            steps = range(self.views)
            return [(self.azimuth + _GOLDEN_ANGLE * step, self._height((step + 0.5) / self.views), 0) for step in steps]
        draw = Random(seed.encode(errors="surrogateescape")).random  # Python keeps this sequence across versions
        return [(self.azimuth + 360 * draw(), self._height(draw()), draw()) for _ in range(self.views)]

    def _height(self, share: float) -> float:
        """The elevation that has this share of the band's area above it."""
        low, high = (sin(radians(angle)) for angle in self.elevation)
        return degrees(asin(high + share * (low - high)))

    def _fitting_radius(self, scene: Scene, centre: np.ndarray, axes: np.ndarray, size: tuple[int, int]) -> float:
        """A point p from the centre is inside a side of the frustum once the eye is p·back + p·side / slope away."""
        extent = scene.flatten().extent
        y = 1 / (_FILL * tan(radians(self.fov) / 2))
        x = y * size[1] / size[0]
        sides = np.array([(x, 0, 1), (-x, 0, 1), (0, y, 1), (0, -y, 1), (0, 0, 1.1)])  # the last keeps the eye outside
        normals = (sides @ axes).reshape(-1, 3)
        batches = np.array_split(normals, -(-len(normals) // 64))  # memory grows with directions times instances
        return max(float(((extent.farthest(each) - centre) * each).sum(axis=1).max()) for each in batches) or 1.0


def as_orbit(pattern: re.Match[str], azimuth: Any, elevation: Any, radius: Any, fov: Any) -> Orbit:
    """From a match of `PATTERN`, and arguments that are None where they were not given."""
    kind = pattern[1] or "ring"
    if elevation is None:
        elevation = 20.0 if kind == "ring" else (-90.0, 90.0)
    low, high = (as_number(end, "elevation", -90, 90) for end in _ends(elevation, "elevation"))
    if kind == "ring" and low != high:
        raise refusal("elevation", "one angle for a ring (sphere and random views take a range)", elevation)
    radii = None
    if radius is not None:
        near, far = (as_positive(end, "radius") for end in _ends(radius, "radius"))
        if kind != "random" and near != far:
            raise refusal("radius", f"one length for a {kind} (random views take a range)", radius)
        radii = min(near, far), max(near, far)
    return Orbit(
        kind,
        as_integer(int(pattern[2]), "the number of views", 1, MAX_VIEWS),
        30.0 if azimuth is None else as_number(azimuth, "azimuth"),
        (min(low, high), max(low, high)),
        radii,
        DEFAULT_FOV if fov is None else as_fov(fov),
    )


def _ends(value: Any, name: str) -> tuple[Any, Any]:
    if not isinstance(value, tuple | list):
        return value, value
    if len(value) != 2:
        raise refusal(name, "a number, or a (low, high) pair", value)
    return value[0], value[1]
