"""The visibility buffer: for one small square of the picture, what each sample sees.

A tile is cut into blocks of 4x4 pixels, one to a lane. Each sample position within a pixel has a plane of its own.
"""

from collections.abc import Callable
from math import inf
from typing import Annotated, NamedTuple

from veduta.shading.hits import NOTHING
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Float4, Int, Int4, Mask, Vec3, Whole, lane_index, where
from veduta.simd.memory import Array, Int32
from veduta.simd.records import Record

SUBPIXEL_BITS = 8
SUBPIXELS = 1 << SUBPIXEL_BITS
BLOCK = 4
ROW_BITS = 4
ROW = 1 << ROW_BITS  # blocks from one row of a tile to the next
BLOCKS = ROW * ROW
MAX_TILE = ROW * BLOCK
LAYERS = 16  # see-through surfaces that a sample keeps in one pass
FARTHEST = -inf  # the key of an empty sample


class Samples(Record):
    """One plane of one block."""

    key: Float  # see `key_of_depth`
    instance: Int
    face: Int


class Seen(NamedTuple):
    """The same as a value."""

    key: Float
    instance: Int
    face: Int


class Triangles(Record):
    """Sixteen triangles in the picture. A corner is its x and y in pixels, and its key."""

    a: Vec3
    b: Vec3
    c: Vec3
    face: Int


class Tile(Record):
    """One thread's buffer. A slot is one plane of one block: block * len(pattern) + plane."""

    left: int
    top: int
    right: int  # one past the last pixel
    bottom: int
    window: Float4  # those four, as they would be without lens distortion
    blocks: Annotated[Array[Int32], BLOCKS]  # those that hold part of the picture
    block_count: int
    pattern: Array[Int4]  # each plane's x and y within its pixel, in sub-pixels
    pattern_box: Int4  # the least x and y of those, and the greatest
    nearest: Array[Samples]  # by slot: the nearest opaque surface

    horizon: float  # a key below this is hidden everywhere in the tile
    horizon_age: int
    open_block: int  # the `blocks` before this one are covered

    # See-through surfaces in front of that, nearest first: layers[depth * len(nearest) + slot].
    layers: Array[Samples]
    layer_counts: Array[Int32]  # by slot; LAYERS + 1 where some did not fit
    peeled: Array[Samples]  # by slot: the last layer that an earlier pass dealt with
    is_peeling: bool

    # What is being drawn, and how.
    draw: Callable[["Tile", Triangles, int], int]
    instance: int
    front_is_clockwise: bool
    cull_front: bool
    cull_back: bool


@inline
def place_tile(tile: Tile, left: int, top: int, right: int, bottom: int) -> None:
    tile.left, tile.top, tile.right, tile.bottom, tile.block_count = left, top, right, bottom, 0
    tile.window = Float4(left, top, right, bottom)
    for y in range(top, bottom, BLOCK):
        for x in range(left, right, BLOCK):
            tile.blocks[tile.block_count] = block_at(tile, x, y)
            tile.block_count += 1


@inline
def block_at(tile: Tile, x: Whole, y: Whole) -> Whole:
    return (y - tile.top >> 2 << ROW_BITS) + (x - tile.left >> 2)


@inline
def block_x(tile: Tile, block: int) -> int:
    return tile.left + BLOCK * (block & ROW - 1)


@inline
def block_y(tile: Tile, block: int) -> int:
    return tile.top + BLOCK * (block >> ROW_BITS)


@inline
def lane_x() -> Int:
    return lane_index() & 3


@inline
def lane_y() -> Int:
    return lane_index() >> 2


@inline
def pixel_centers(tile: Tile, block: int) -> tuple[Float, Float]:
    return Float(block_x(tile, block) + lane_x()) + 0.5, Float(block_y(tile, block) + lane_y()) + 0.5


@inline
def sample_points(tile: Tile, block: int, plane: int) -> tuple[Float, Float]:
    spot, (x, y) = tile.pattern[plane], pixel_centers(tile, block)
    return x + (spot.x / SUBPIXELS - 0.5), y + (spot.y / SUBPIXELS - 0.5)


@inline
def read(samples: Samples) -> Seen:
    return Seen(samples.key, samples.instance, samples.face)


@inline
def write(samples: Samples, seen: Seen) -> None:
    samples.key, samples.instance, samples.face = seen


@inline
def nothing_seen() -> Seen:
    return Seen(Float(FARTHEST), Int(NOTHING), Int(NOTHING))


@inline
def choose(mask: Mask, a: Seen, b: Seen) -> Seen:
    return Seen(where(mask, a.key, b.key), where(mask, a.instance, b.instance), where(mask, a.face, b.face))


@inline
def in_front(a: Seen, b: Seen) -> Mask:
    """A tie goes to the lower instance and then the lower face, so the order of drawing never shows."""
    earlier = (a.instance < b.instance) | (a.instance == b.instance) & (a.face < b.face)
    return (a.key > b.key) | (a.key == b.key) & earlier
