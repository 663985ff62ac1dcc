"""The arrays of a frame, and how a tile's results get into them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.color import Color
from veduta.engines.outputs import OUTPUTS
from veduta.heap import keep_freed_blocks
from veduta.packing.colors import amounts
from veduta.raster.tiles import BLOCK, Tile, block_x, block_y, lane_x, lane_y
from veduta.shading.display import aces_tone, neutral_tone, to_bytes, to_srgb
from veduta.shading.hits import NOTHING
from veduta.simd.kernels import inline
from veduta.simd.lanes import WIDTH, Float, Int, Mask, Vec3, bits, each_bit, maximum, where
from veduta.simd.memory import Array, Int32, Uniform3, lane, prefetch, store, store_square
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp

TONE_MAPS = ("none", "neutral", "aces")
_NEUTRAL, _ACES = 1, 2
_TRANSPARENT = Color(0.0, 0.0, 0.0, 0.0)
_BRIGHTEST = 1e30


class Film(Record):
    """An output that was not asked for is empty."""

    width: int
    color: Array[Int32]  # a pixel's four bytes as one word
    radiance: Array[float]
    depth: Array[float]
    distance: Array[float]
    normal: Array[float]
    camera_normal: Array[float]
    position: Array[float]
    albedo: Array[float]
    uv: Array[float]
    barycentric: Array[float]
    object_id: Array[Int32]
    face_id: Array[Int32]

    background: Uniform3  # times its alpha
    background_alpha: float
    background_bytes: Int32
    exposure: float
    tone_map: int
    linear_light: bool


class Sums(Record):
    """What one block has gathered so far. Colours are weighted by their share of the pixel, which is `alpha`."""

    color: Vec3
    alpha: Float
    radiance: Vec3


class Look(NamedTuple):
    """How light becomes a picture."""

    background: Color | None
    linear_light: bool
    exposure: float
    tone_map: str


def load_film(outputs: tuple[str, ...], size: tuple[int, int], look: Look) -> tuple[Film, dict[str, NDArray[Any]]]:
    """A film, and the arrays that it writes to."""
    width, height = size
    keep_freed_blocks()
    arrays = {}
    for name in outputs:
        dtype, channels = OUTPUTS[name]
        # Kernels write every pixel of the plain outputs, but of the others only those that show something.
        allocate = np.empty if channels == 1 or name in ("color", "radiance") else np.zeros
        arrays[name] = allocate((height, width) if channels == 1 else (height, width, channels), dtype)
    background = look.background or _TRANSPARENT
    levels = bytes(round(255 * min(part, 1.0)) for part in background)
    film = Film(
        width=width,
        background=amounts(background, look.linear_light, background.a),
        background_alpha=background.a,
        background_bytes=int.from_bytes(levels, "little", signed=True),
        exposure=min(look.exposure, _BRIGHTEST),
        tone_map=TONE_MAPS.index(look.tone_map),
        linear_light=look.linear_light,
        **{name: array.view(np.int32) if name == "color" else array for name, array in arrays.items()},
    )
    return film, arrays


@inline
def displayed(film: Film, light: Vec3, unlit: Mask) -> Vec3:
    """Light as the screen can show it. This comes before averaging, so that a bright edge is as smooth as a dim one."""
    exposed = light * film.exposure
    if film.tone_map == _NEUTRAL:
        exposed = neutral_tone(clamp(exposed, 0.0, _BRIGHTEST))
    elif film.tone_map == _ACES:
        exposed = aces_tone(clamp(exposed, 0.0, 1e6))
    return clamp(where(unlit, light, exposed), 0.0, 1.0)


@inline
def develop(film: Film, tile: Tile, block: int, sums: Sums) -> None:
    """Put a block over the background, and write it."""
    rest = maximum(1.0 - sums.alpha, 0.0)
    if len(film.radiance):
        write_vectors(
            film, tile, block, film.radiance, 3, sums.radiance + film.background * rest, in_picture(tile, block)
        )
    if len(film.color):
        word = Int(film.background_bytes)
        if bits(sums.alpha > 0.0):
            alpha = sums.alpha + film.background_alpha * rest
            color = clamp((sums.color + film.background * rest) * (1.0 / maximum(alpha, TINY)), 0.0, 1.0)
            word = where(sums.alpha > 0.0, to_bytes(to_srgb(color) if film.linear_light else color, alpha), word)
        write_numbers(film, tile, block, film.color, word)


@inline
def prefetch_pixels(film: Film, tile: Tile, step: int) -> None:
    """Ask for one of the 256 cache lines that a tile's pixels will go to. Done while shading, the wait is hidden."""
    pixel = (tile.top + (step >> 2)) * film.width + tile.left + (step & 3) * WIDTH + WIDTH - 1
    if len(film.color):
        prefetch(film.color, pixel)
    if len(film.depth):
        prefetch(film.depth, pixel)


@inline
def write_empty(film: Film, tile: Tile) -> None:
    """Write a tile that shows nothing."""
    _fill(film, tile, film.color, Int(film.background_bytes))
    _fill(film, tile, film.depth, Float(0.0))
    _fill(film, tile, film.distance, Float(0.0))
    _fill(film, tile, film.object_id, Int(0))
    _fill(film, tile, film.face_id, Int(NOTHING))
    for index in range(tile.block_count if len(film.radiance) else 0):
        block = tile.blocks[index]
        write_vectors(film, tile, block, film.radiance, 3, film.background, in_picture(tile, block))


@inline
def _fill(film: Film, tile: Tile, output: Array[Any], value: Int | Float) -> None:
    whole = tile.left + (tile.right - tile.left & -WIDTH)
    for y in range(tile.top, tile.bottom if len(output) else 0):
        for x in range(tile.left, whole, WIDTH):
            store(output, y * film.width + x, value)
        for x in range(whole, tile.right):
            output[y * film.width + x] = lane(value, 0)


@inline
def in_picture(tile: Tile, block: int) -> int:
    """The lanes of a block that do not hang over the picture's edge."""
    return bits((block_x(tile, block) + lane_x() < tile.right) & (block_y(tile, block) + lane_y() < tile.bottom))


@inline
def _pixel(film: Film, tile: Tile, block: int, index: int) -> int:
    return (block_y(tile, block) + (index >> 2)) * film.width + block_x(tile, block) + (index & 3)


@inline
def write_numbers(film: Film, tile: Tile, block: int, output: Array[Any], values: Int | Float) -> None:
    if block_x(tile, block) + BLOCK <= tile.right and block_y(tile, block) + BLOCK <= tile.bottom:
        store_square(output, _pixel(film, tile, block, 0), film.width, values)
    else:
        for index in each_bit(in_picture(tile, block)):
            output[_pixel(film, tile, block, index)] = lane(values, index)


@inline
def write_vectors(
    film: Film, tile: Tile, block: int, output: Array[float], parts: int, values: Vec3, lanes: int
) -> None:
    for index in each_bit(lanes):
        at, value = parts * _pixel(film, tile, block, index), lane(values, index)
        output[at], output[at + 1] = value.x, value.y
        if parts == 3:
            output[at + 2] = value.z
