"""Checks that turn what a user passed into plain values, or raise a `SceneError` that names the argument."""

import reprlib
from collections.abc import Collection, Mapping
from math import hypot, inf, isfinite, nan
from operator import index
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from veduta.errors import SceneError
from veduta.tuples import Vector

MAX_SIDE = 16_384
"""The most pixels along one side of a frame or a texture."""

Array = TypeVar("Array", bound=NDArray[Any])


def refusal(name: str, wanted: str, value: Any) -> SceneError:
    """The error for a wrong value, which is shown briefly however large it is."""
    if getattr(value, "ndim", 0):
        small = isinstance(value, np.ndarray) and value.size <= 4
        shown = repr(value.tolist()) if small else f"an array of shape {tuple(value.shape)}"
    else:
        shown = reprlib.repr(value)
    return SceneError(f"{name} must be {wanted}, not {shown}")


def read_only(array: Array) -> Array:
    array.setflags(write=False)
    return array


def is_scalar(value: Any) -> bool:
    """Whether it is one number, from Python, NumPy or a tensor library."""
    return isinstance(value, (int, float)) or getattr(value, "ndim", None) == 0


def as_array(value: Any, name: str) -> NDArray[Any]:
    """Any array-like of real numbers, CPU tensors included. The result may share its memory."""
    try:
        array = np.asarray(value.detach() if hasattr(value, "detach") else value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise SceneError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise refusal(name, "an array of real numbers", value)
    return array


def as_matrix(value: Any, name: str, side: int = 4) -> NDArray[np.float64]:
    """A new, finite, square matrix."""
    matrix = as_array(value, name).astype(np.float64)
    if matrix.shape != (side, side):
        raise refusal(name, f"a {side}x{side} matrix", matrix)
    if not np.isfinite(matrix).all():
        raise SceneError(f"{name} must be finite, but it holds NaN or infinity")
    return matrix


def as_affine(value: Any, name: str) -> list[list[float]]:
    """The top three rows of a 3x4 matrix, or of a 4x4 one that has no perspective."""
    matrix = as_array(value, name)
    if matrix.shape == (3, 4):
        matrix = np.vstack([matrix, (0, 0, 0, 1)])
    rows: list[list[float]] = as_matrix(matrix, name).tolist()
    x, y, z, w = rows.pop()
    # Inverting a float32 pose leaves rounding errors in the last row.
    if hypot(x, y, z, w - 1) > 1e-5:
        raise SceneError(
            f"{name} must end in the row (0, 0, 0, 1), not ({x:g}, {y:g}, {z:g}, {w:g}); "
            "transpose it if it was made for row vectors"
        )
    return rows


def as_points(value: Any, name: str) -> NDArray[np.float64]:
    points = as_array(value, name)
    if points.shape[-1:] != (3,):
        raise refusal(name, "an array of shape (..., 3)", points)
    return points.astype(np.float64, copy=False)


def as_number(value: Any, name: str, low: float = -inf, high: float = inf, *, exclusive: bool = False) -> float:
    """A finite number from `low` to `high`, or strictly between them if `exclusive`."""
    try:
        number = nan if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = nan
    if low < number < high or (not exclusive and isfinite(number) and low <= number <= high):
        return number
    if high < inf:
        wanted = f"a number above {low:g} and below {high:g}" if exclusive else f"a number from {low:g} to {high:g}"
    elif low > -inf:
        wanted = f"a finite number {'above' if exclusive else 'of at least'} {low:g}"
    else:
        wanted = "a finite number"
    raise refusal(name, wanted, value)


def as_positive(value: Any, name: str) -> float:
    return as_number(value, name, 0.0, exclusive=True)


def as_non_negative(value: Any, name: str) -> float:
    return as_number(value, name, 0.0)


def as_fraction(value: Any, name: str) -> float:
    return as_number(value, name, 0.0, 1.0)


def as_fov(value: Any) -> float:
    return as_number(value, "fov", 0.0, 180.0, exclusive=True)


def as_far(value: Any, near: float) -> float:
    """A depth beyond `near`, which may be infinite."""
    return inf if is_scalar(value) and value == inf else as_number(value, "far", near, exclusive=True)


def as_integer(value: Any, name: str, low: int, high: int) -> int:
    try:
        if low <= index(value) <= high and not isinstance(value, bool):
            return index(value)
    except TypeError:
        pass
    raise refusal(name, f"an integer from {low:,} to {high:,}", value)


def as_flag(value: Any, name: str) -> bool:
    if isinstance(value, (int, np.bool_, np.integer)) and value in (0, 1):
        return bool(value)
    raise refusal(name, "True or False", value)


def as_text(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    raise refusal(name, "a string", value)


def as_mapping(value: Any, name: str, wanted: str) -> Mapping[Any, Any]:
    """A mapping, for which None stands for an empty one."""
    if value is None or isinstance(value, Mapping):
        return value or {}
    raise refusal(name, f"a mapping from names to {wanted}", value)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise refusal(name, f"one of {', '.join(map(repr, choices))}", value)


def as_vector(value: Any, name: str) -> Vector:
    """Three finite floats."""
    try:
        x, y, z = value if type(value) is tuple else as_array(value, name).squeeze().tolist()
        if isfinite(x) and isfinite(y) and isfinite(z):
            return float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        pass
    raise refusal(name, "three finite numbers", value)


def as_direction(value: Any, name: str) -> Vector:
    """A vector, brought to length 1."""
    x, y, z = as_vector(value, name)
    length = hypot(x, y, z)
    if length == 0:
        raise refusal(name, "a direction of some length", value)
    return x / length, y / length, z / length


def as_factors(value: Any, name: str) -> Vector:
    """One number for each axis, or one for all three."""
    if is_scalar(value):
        factor = as_number(value, name)
        return factor, factor, factor
    return as_vector(value, name)


def as_size(value: Any, name: str = "size") -> tuple[int, int]:
    """A (width, height) in pixels."""
    try:
        width, height = value
        if 0 < index(width) <= MAX_SIDE and 0 < index(height) <= MAX_SIDE:
            return index(width), index(height)
    except (TypeError, ValueError):
        pass
    raise refusal(name, f"(width, height), two integers from 1 to {MAX_SIDE:,}", value)
