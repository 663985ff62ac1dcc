"""OpenCV's two models of lens distortion, as one.

A direction (x, y, 1) is first an ideal point: (x, y) itself, or for a fisheye, that shortened to its angle from the
axis. A ratio of polynomials then moves the ideal point along its radius, and a few more terms move it sideways.
"""

from functools import lru_cache
from math import radians, tan
from typing import Any, NamedTuple

import numpy as np

from veduta.arguments import as_array, read_only, refusal
from veduta.errors import SceneError
from veduta.transform import Floats

NEWTON_STEPS = 12

_WIDEST_ANGLE = radians(89.9)  # from the axis; OpenCV's models end at a right angle
_TERM_ORDER = ("k1", "k2", "p1", "p2", "k3", "d1", "d2", "d3", "s1", "s2", "s3", "s4")


class Terms(NamedTuple):
    """The radial factor is (1 + k1 r² + ... + k4 r⁸) / (1 + d1 r² + d2 r⁴ + d3 r⁶). OpenCV calls d1 to d3 k4 to k6."""

    k1: float = 0.0
    k2: float = 0.0
    k3: float = 0.0
    k4: float = 0.0
    d1: float = 0.0
    d2: float = 0.0
    d3: float = 0.0
    p1: float = 0.0  # tangential
    p2: float = 0.0
    s1: float = 0.0  # thin prism
    s2: float = 0.0
    s3: float = 0.0
    s4: float = 0.0


# The next two use only operators, so NumPy runs them on arrays and kernels compile them for lanes.


def bend(terms: Any, x: Any, y: Any) -> tuple[Any, Any, Any, Any, Any, Any]:
    """Where an ideal point lands, as (u, v), and then the derivatives du/dx, du/dy, dv/dx and dv/dy."""
    t, r2 = terms, x * x + y * y
    below = 1.0 / (1.0 + r2 * (t.d1 + r2 * (t.d2 + r2 * t.d3)))
    radial = (1.0 + r2 * (t.k1 + r2 * (t.k2 + r2 * (t.k3 + r2 * t.k4)))) * below
    shared = radial + 2.0 * (t.p2 * x + t.p1 * y)
    u = x * shared + r2 * (t.p2 + t.s1 + r2 * t.s2)
    v = y * shared + r2 * (t.p1 + t.s3 + r2 * t.s4)

    # Each of these is twice a derivative by r².
    above = t.k1 + r2 * (2.0 * t.k2 + r2 * (3.0 * t.k3 + r2 * 4.0 * t.k4))
    slope = 2.0 * (above - radial * (t.d1 + r2 * (2.0 * t.d2 + r2 * 3.0 * t.d3))) * below
    u_slope = x * slope + 2.0 * (t.p2 + t.s1 + 2.0 * r2 * t.s2)
    v_slope = y * slope + 2.0 * (t.p1 + t.s3 + 2.0 * r2 * t.s4)
    ux, uy = shared + x * (u_slope + 2.0 * t.p2), y * u_slope + 2.0 * t.p1 * x
    vx, vy = x * v_slope + 2.0 * t.p2 * y, shared + y * (v_slope + 2.0 * t.p1)
    return u, v, ux, uy, vx, vy


def newton_step(terms: Any, x: Any, y: Any, goal_u: Any, goal_v: Any) -> tuple[Any, Any, Any]:
    """An ideal point that lands nearer the goal than (x, y), and the square of how far that one missed."""
    u, v, ux, uy, vx, vy = bend(terms, x, y)
    du, dv, inverse = goal_u - u, goal_v - v, 1.0 / (ux * vy - uy * vx)
    return x + (vy * du - uy * dv) * inverse, y + (ux * dv - vx * du) * inverse, du * du + dv * dv


class Distortion(NamedTuple):
    coefficients: tuple[float, ...]  # in OpenCV's order
    fisheye: bool

    @property
    def terms(self) -> Terms:
        if self.fisheye:
            return Terms(*self.coefficients)
        return Terms(**dict(zip(_TERM_ORDER, self.coefficients, strict=False)))

    @property
    def reach(self) -> float:
        """The radius of the ideal points that are seen. Beyond it the model folds back over its own picture."""
        return float(_profile(self)[0, -1])

    @property
    def widest_slope(self) -> float:
        """The tangent of the widest angle from the axis that is seen."""
        return tan(self.reach) if self.fisheye else self.reach

    def rough_radius(self, landed: Floats) -> Floats:
        """The radius of the ideal points that land at these radii, ignoring the sideways terms."""
        ideal, bent = _profile(self)
        return np.asarray(np.interp(landed, bent, ideal))

    @np.errstate(all="ignore")
    def apply(self, slopes: Floats) -> Floats:
        """Where the directions (x, y, 1) land, for (..., 2) values of (x, y). NaN if they are not seen."""
        radius = np.linalg.norm(slopes, axis=-1, keepdims=True)
        ideal = slopes / _tangent_ratio(np.arctan(radius)) if self.fisheye else slopes
        landed = np.stack(bend(self.terms, ideal[..., 0], ideal[..., 1])[:2], axis=-1)
        return np.where(radius <= self.widest_slope, landed, np.nan)

    @np.errstate(all="ignore")
    def undo(self, landed: Floats) -> Floats:
        """The reverse of `apply`. NaN where no direction lands."""
        u, v = landed[..., 0], landed[..., 1]
        radius = np.maximum(np.hypot(u, v), 1e-300)
        shrink = np.minimum(self.rough_radius(radius), 0.98 * self.reach) / radius
        x, y = u * shrink, v * shrink
        for _ in range(NEWTON_STEPS):
            x, y, miss = newton_step(self.terms, x, y, u, v)
            if not (miss > 1e-16).any():
                break
        ideal, radius = np.stack([x, y], axis=-1), np.hypot(x, y)[..., None]
        slopes = ideal * _tangent_ratio(radius) if self.fisheye else ideal
        return np.where((miss[..., None] < 1e-12) & (radius <= self.reach), slopes, np.nan)


def as_distortion(value: Any, fisheye: bool) -> Distortion | None:
    """None if straight lines stay straight."""
    given = as_array([0.0] * 4 if value is None else value, "distortion").astype(np.float64).squeeze()
    if given.shape == (14,) and not fisheye:
        if given[12:].any():
            raise SceneError("distortion must end in two zeros if it has 14 numbers: a tilted sensor is not modelled")
        given = given[:12]
    if given.shape not in ([(4,)] if fisheye else [(4,), (5,), (8,), (12,)]) or not np.isfinite(given).all():
        names = "(k1, k2, k3, k4) for a fisheye" if fisheye else "(k1, k2, p1, p2[, k3[, k4, k5, k6[, s1 to s4]]])"
        raise refusal("distortion", f"the finite numbers {names}", value)
    if not (fisheye or given.any()):
        return None
    distortion = Distortion(tuple(given.tolist()), fisheye)
    if distortion.reach == 0:
        raise SceneError("distortion folds the picture at its very centre; it must be for x / z and y / z, not pixels")
    return distortion


def _tangent_ratio(angle: Floats) -> Floats:
    """tan(angle) / angle, which is 1 at 0."""
    return np.asarray(np.sinc(angle / np.pi) / np.cos(angle))


@lru_cache(maxsize=64)
@np.errstate(all="ignore")
def _profile(distortion: Distortion) -> Floats:
    """Two rising rows: ideal radii up to the first fold in any direction, and the radii that they land at."""
    angles, round_axis = np.linspace(0, _WIDEST_ANGLE, 1024), np.linspace(0, 2 * np.pi, 16, endpoint=False)[:, None]
    ideal = angles if distortion.fisheye else np.tan(angles)
    u, v, ux, uy, vx, vy = bend(distortion.terms, ideal * np.cos(round_axis), ideal * np.sin(round_axis))
    landed = (u * np.cos(round_axis) + v * np.sin(round_axis)).mean(axis=0)
    is_sound = (ux * vy > uy * vx).all(axis=0) & (np.diff(landed, prepend=-1) > 0)
    return read_only(np.array([ideal, landed])[:, np.logical_and.accumulate(is_sound)])
