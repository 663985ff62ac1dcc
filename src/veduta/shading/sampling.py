"""Random numbers, and the points and directions that they stand for."""

from typing import NamedTuple

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Vec3, float_bits, maximum, minimum, sqrt, where
from veduta.simd.memory import Array, gather
from veduta.simd.series import sincos
from veduta.simd.vectors import clamp

BELOW_ONE = 1.0 - 2.0**-24
GOLDEN_TURN = 0.38196601  # the angle between a sunflower's seeds


class Jitter(NamedTuple):
    """Two numbers from 0 to 1 that make each point's pattern its own."""

    turn: Float
    ring: Float


@inline
def scramble(x: Int) -> Int:
    """A hash."""
    x = (x ^ x >> 16 & 0xFFFF) * 0x7FEB352D
    return (x ^ x >> 15 & 0x1FFFF) * 0x2C1B3C6D


@inline
def jitter_at(position: Vec3, seed: Int | int) -> Jitter:
    """It depends on nothing but the point and the seed, so no thread count changes a picture."""
    mixed = scramble(
        scramble(scramble(float_bits(position.x) + seed) ^ float_bits(position.y)) ^ float_bits(position.z)
    )
    return Jitter(Float(mixed >> 16 & 0xFFFF) * (1 / 65536), Float(scramble(mixed) >> 16 & 0xFFFF) * (1 / 65536))


@inline
def in_disc(jitter: Jitter, index: Float | int, count: Float) -> tuple[Float, Float]:
    """One of `count` points on a sunflower's spiral, which shares the unit disc evenly."""
    radius = sqrt(1.0 - (index + jitter.ring) / count)
    sine, cosine = sincos(jitter.turn + index * GOLDEN_TURN)
    return radius * cosine, radius * sine


@inline
def sideways(axis: Vec3, x: Float, y: Float) -> Vec3:
    """The point (x, y) on the plane across a unit `axis` (Duff and others 2017)."""
    sign = where(axis.z < 0.0, Float(-1.0), 1.0)
    a = -1.0 / (sign + axis.z)
    b = axis.x * axis.y * a
    first = Vec3(1.0 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x)
    return first * x + Vec3(b, sign + axis.y * axis.y * a, -axis.y) * y


@inline
def by_cosine(normal: Vec3, x: Float, y: Float) -> Vec3:
    """A point of the disc, raised to the hemisphere: directions come as often as their cosine (Malley's method)."""
    return sideways(normal, x, y) + normal * sqrt(maximum(1.0 - x * x - y * y, 0.0))


@inline
def in_cone(axis: Vec3, drop: Float, first: Float, second: Float) -> Vec3:
    """Evenly among the directions whose cosine with `axis` is within `drop` of 1."""
    below = drop * second
    (sine, cosine), radius = sincos(first), sqrt(below * (2.0 - below))
    return sideways(axis, radius * cosine, radius * sine) + axis * (1.0 - below)


@inline
def in_triangle(first: Float, second: Float) -> tuple[Float, Float]:
    """The weights of a triangle's second and third corners, for a point spread evenly over it (Heitz 2019)."""
    shift = 0.5 * (second - first)
    return 0.5 * first - minimum(shift, 0.0), 0.5 * second + maximum(shift, 0.0)


@inline
def choose(running: Array[float], start: Int, count: int, number: Float) -> tuple[Int, Float, Float]:
    """Bisect running sums for `number`: the interval, how far into it that is, and its length."""
    index, step = start, count >> 1
    while step:
        index = where(gather(running, index + step) <= number, index + step, index)
        step >>= 1
    low, high = gather(running, index), gather(running, index + 1)
    return index - start, clamp((number - low) / (high - low), 0.0, 1.0), high - low
