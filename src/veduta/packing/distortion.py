"""Lens distortion for kernels. These stages are compiled only for a camera that has some.

A straight pixel is where a point would be without distortion, and a bent pixel is where it is.
"""

from math import hypot, pi
from typing import Annotated

import numpy as np

from veduta.scene.distortion import NEWTON_STEPS, Distortion, Terms, bend, newton_step
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Mask, Vec3, bits, maximum, minimum, sqrt, where
from veduta.simd.memory import Array, gather
from veduta.simd.records import Record
from veduta.simd.series import atan2, sincos
from veduta.simd.vectors import TINY, clamp
from veduta.transform import Floats

_GUESSES = 256
_CLOSE_ENOUGH = 0.01  # pixels; the step that finds a miss this small also removes nearly all of it


class Warp(Record):
    """A `Distortion`, its `Terms`, and the K that it works through."""

    k1: float
    k2: float
    k3: float
    k4: float
    d1: float
    d2: float
    d3: float
    p1: float
    p2: float
    s1: float
    s2: float
    s3: float
    s4: float
    fisheye: bool
    reach: float
    widest_slope: float
    fx: float
    fy: float
    cx: float
    cy: float
    skew: float
    tolerance: float  # the square of a miss that is small enough
    guesses: Annotated[Array[float], _GUESSES + 1]  # ideal radii, for evenly spaced landed ones
    guesses_per_unit: float


class Pixels(Record):
    """Sixteen pixels, each as (x, y, 1), with the steps that lead to the next bent pixel across and down."""

    at: Vec3
    across: Vec3
    down: Vec3


def pack_warp(distortion: Distortion, intrinsics: Floats, size: tuple[int, int]) -> Warp:
    """`intrinsics` is K, measured from the picture's corner."""
    (fx, skew, cx), (_, fy, cy), _ = intrinsics.tolist()
    farthest = 1.1 * hypot(max(cx, size[0] - cx) / fx, max(cy, size[1] - cy) / fy)
    radii = distortion.rough_radius(np.linspace(0, farthest, _GUESSES + 1))
    return Warp(
        **dict(zip(Terms._fields, distortion.terms, strict=True)),
        fisheye=distortion.fisheye,
        reach=distortion.reach,
        widest_slope=distortion.widest_slope,
        fx=fx,
        fy=fy,
        cx=cx,
        cy=cy,
        skew=skew,
        tolerance=max(_CLOSE_ENOUGH / max(fx, fy), 1e-6 * farthest) ** 2,
        guesses=np.minimum(radii, 0.98 * distortion.reach),  # Newton's method cannot start on a fold
        guesses_per_unit=_GUESSES / farthest,
    )


@kernel
def straighten(warp: Warp, pixels: Pixels) -> None:
    """Turn bent pixels into straight ones. One that sees nothing gets z = 0, and is put on the rim of the view."""
    u, v = _from_pixel(warp, pixels.at)
    landed = _radius(u, v)
    shrink = _guess(warp, landed) / landed
    x, y, miss = u * shrink, v * shrink, Float(0.0)
    for step in range(NEWTON_STEPS):
        # A lane that has arrived stays put, so that its result does not depend on its neighbours.
        moved_x, moved_y, new_miss = newton_step(warp, x, y, u, v)
        is_moving = (miss > warp.tolerance) | (step == 0)
        x, y, miss = where(is_moving, moved_x, x), where(is_moving, moved_y, y), where(is_moving, new_miss, miss)
        if not bits(miss > warp.tolerance):
            break

    # Beside a fold even the last step can go astray, so look where it led.
    at_u, at_v, ux, uy, vx, vy = bend(warp, x, y)
    is_seen = (_radius(at_u - u, at_v - v) <= sqrt(warp.tolerance)) & (_radius(x, y) <= warp.reach)
    x, y = where(is_seen, x, u * (warp.reach / landed)), where(is_seen, y, v * (warp.reach / landed))

    # One pixel's steps in (u, v) go back through the inverse of the derivatives (Igehy 1999).
    inverse = 1.0 / (ux * vy - uy * vx)
    across = where(is_seen, Vec3(vy, -vx, 0.0) * (inverse / warp.fx), 0.0)
    down = where(is_seen, (Vec3(-uy, ux, 0.0) * inverse - across * warp.skew) / warp.fy, 0.0)
    ideal = Vec3(x, y, 0.0)
    if warp.fisheye:
        ideal, across, down = _angles_to_slopes(ideal, across, down)
    pixels.at = _to_pixel(warp, ideal) + Vec3(warp.cx, warp.cy, Float(is_seen))
    pixels.across, pixels.down = _to_pixel(warp, across), _to_pixel(warp, down)


@inline
def bent(warp: Warp, pixel: Vec3) -> tuple[Vec3, Mask]:
    """Straight pixels as bent ones, with z kept, and whether they are seen. The others are put on the rim."""
    x, y = _from_pixel(warp, pixel)
    slope = _radius(x, y)
    shrink = minimum(atan2(slope, Float(1.0)) if warp.fisheye else slope, warp.reach) / slope
    u, v, _, _, _, _ = bend(warp, x * shrink, y * shrink)
    return _to_pixel(warp, Vec3(u, v, 0.0)) + Vec3(warp.cx, warp.cy, pixel.z), slope <= warp.widest_slope


@inline
def _from_pixel(warp: Warp, pixel: Vec3) -> tuple[Float, Float]:
    y = (pixel.y - warp.cy) / warp.fy
    return (pixel.x - warp.cx - warp.skew * y) / warp.fx, y


@inline
def _to_pixel(warp: Warp, step: Vec3) -> Vec3:
    return Vec3(step.x * warp.fx + step.y * warp.skew, step.y * warp.fy, 0.0)


@inline
def _radius(x: Float, y: Float) -> Float:
    return sqrt(x * x + y * y + TINY)


@inline
def _guess(warp: Warp, landed: Float) -> Float:
    place = landed * warp.guesses_per_unit
    index = Int(clamp(place, 0.0, _GUESSES - 1.0))
    low = gather(warp.guesses, index)
    return minimum(low + (gather(warp.guesses, index + 1) - low) * (place - Float(index)), warp.reach)


@inline
def _angles_to_slopes(ideal: Vec3, across: Vec3, down: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    """Stretch a fisheye's ideal point to the tangent of its length, and two small steps from it likewise."""
    angle = maximum(_radius(ideal.x, ideal.y), 1e-6)
    sine, cosine = sincos(angle * (0.5 / pi))
    stretch = sine / (cosine * angle)
    outward = ideal * ((1.0 / (cosine * cosine) - stretch) / (angle * angle))
    across = across * stretch + outward * (across.x * ideal.x + across.y * ideal.y)
    down = down * stretch + outward * (down.x * ideal.x + down.y * ideal.y)
    return ideal * stretch, across, down
