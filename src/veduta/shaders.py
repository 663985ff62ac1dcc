"""What a shader can call. Every value stands for sixteen vertices or fragments at once; see `veduta.Shader`."""

from math import pi
from typing import Any

from veduta.programs.inquiries import own_normal, tangent, unshadowed, world_normal
from veduta.programs.interfaces import Sampler
from veduta.shading.sampling import jitter_at
from veduta.shading.textures import Lookup, texture_color
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Float4, Mask, Reals, Vec3, floor, maximum, minimum, sqrt, where
from veduta.simd.memory import Array, local
from veduta.simd.series import atan2, exp2, log2, power, sincos
from veduta.simd.vectors import clamp, cross, dot, length, mix, normalize, reflect, transform_direction

__all__ = [
    "Float", "Vec3", "atan2", "clamp", "cos", "cross", "discard", "dot", "exp", "floor", "fract", "length", "log",
    "maximum", "minimum", "mix", "noise", "normalize", "own_normal", "power", "reflect", "sample", "sample_alpha",
    "sin", "smoothstep", "sqrt", "tangent", "transform", "transform_direction", "unshadowed", "where", "world_normal",
]  # fmt: skip

_LOG_2 = 0.69314718


@inline
def sin(radians: Float | float) -> Float:
    sine, _ = sincos(Float(radians) * (0.5 / pi))
    return sine


@inline
def cos(radians: Float | float) -> Float:
    _, cosine = sincos(Float(radians) * (0.5 / pi))
    return cosine


@inline
def exp(x: Float | float) -> Float:
    return exp2(Float(x) * (1 / _LOG_2))


@inline
def log(x: Float | float) -> Float:
    return log2(Float(x)) * _LOG_2


@inline
def fract(x: Reals) -> Reals:
    """The fractional part, which is from 0 to 1 for negative numbers too."""
    return x - floor(x)


@inline
def smoothstep(low: Float | float, high: Float | float, x: Float) -> Float:
    """0 up to `low`, 1 from `high`, and an S between."""
    t = clamp((x - low) / (high - low), 0.0, 1.0)
    return t * t * (3.0 - 2.0 * t)


@inline
def transform(matrix: Array[Float4], point: Vec3) -> Vec3:
    """A point through a matrix uniform. `transform_direction` leaves out its translation."""
    return transform_direction(matrix, point) + Vec3(matrix[3])


@inline
def noise(point: Vec3) -> Float:
    """Smooth random values from 0 to 1, with features about 1 apart."""
    cell, total = floor(point), Float(0.0)
    inside = point - cell
    share = inside * inside * (3.0 - 2.0 * inside)
    for corner in range(8):
        step = Vec3(corner & 1, corner >> 1 & 1, corner >> 2)
        weights = 1.0 - abs(step - share)
        value, _ = jitter_at(cell + step, 0)
        total += value * weights.x * weights.y * weights.z
    return total


@inline
def _lookup(at: Lookup, u: Float | float, v: Float | float, width: Float | float) -> Lookup:
    at.u, at.v, at.lanes, at.thinnest = Float(u), Float(v), 0, 1.0  # a square footprint takes one read
    at.u_across, at.v_across, at.u_down, at.v_down = Float(width), Float(0.0), Float(0.0), Float(width)
    return at


@inline
def sample(texture: Sampler, u: Float | float, v: Float | float, width: Float | float = 0.0) -> Vec3:
    """A texture's colour, averaged over `width` of its UV square: pass `fragment.uv_width`, scaled as u and v are."""
    return texture_color(texture.color, _lookup(local(Lookup), u, v, width))


@inline
def sample_alpha(texture: Sampler, u: Float | float, v: Float | float, width: Float | float = 0.0) -> Float:
    """A texture's alpha, read as `sample` reads its colour; 1 if it has none."""
    return texture_color(texture.alpha, _lookup(local(Lookup), u, v, width)).x if texture.alpha else Float(1.0)


@inline
def discard(fragment: Any, condition: Mask) -> None:
    """Cut a hole wherever `condition` holds, in every output and in shadows."""
    fragment.alpha = where(Float(condition) != 0.0, 0.0, fragment.alpha)
