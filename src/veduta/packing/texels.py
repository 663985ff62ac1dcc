"""How a texture lies in memory, and how one level of it is read.

A texel is 32 bits: the square roots of red, green and blue in 11, 11 and 10 bits. That is finer than 8-bit sRGB at
every brightness, and becomes linear with one multiplication, so filtering happens in linear light.

All levels share one atlas, and so one stride: the full image on top, and the halved ones in a row beneath it.
Each has a border one texel wide that holds what the wrap mode puts there, so any 2x2 square is read without a test.
"""

from typing import NamedTuple

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Vec3, floor, lane_index, maximum, minimum, sqrt
from veduta.simd.memory import Array, Byte, Int32, gather_square, prefetch
from veduta.simd.records import Record

REPEAT, CLAMP, MIRROR = range(3)
RED_TOP, GREEN_TOP, BLUE_TOP = 2047, 2047, 1023  # the stored value of 1
GREEN_SHIFT, BLUE_SHIFT = 21, 11
LEVEL_GAP = 3  # two borders, and room for a side that stays at 1 when halved


class Atlas(Record):
    texels: Array[Int32]
    stride: int
    width: int
    height: int
    last_level: int  # 0 without mipmaps
    wrap_u: int
    wrap_v: int
    nearest: bool
    anisotropic: bool
    was_missed: Array[Byte]  # a kernel that finds no texels sets this, and the frame is drawn again with them


class Level(NamedTuple):
    start: Int  # the border's top-left texel
    width: Int
    height: Int


class Square(NamedTuple):
    texels: tuple[Int, Int, Int, Int]  # in reading order
    right: Float  # how far the point is from the first toward the others
    down: Float


@inline
def find_level(atlas: Atlas, level: Int) -> Level:
    width, height, before = Int(atlas.width), Int(atlas.height), maximum(level - 1, 0)
    start = minimum(level, 1) * ((atlas.height + 2) * atlas.stride) + width - (width >> before) + LEVEL_GAP * before
    return Level(start, maximum(width >> level, 1), maximum(height >> level, 1))


@inline
def encode_texel(color: Vec3) -> Int:
    stored = sqrt(color) * Vec3(RED_TOP, GREEN_TOP, BLUE_TOP) + 0.5
    return Int(stored.x) | Int(stored.y) << GREEN_SHIFT | Int(stored.z) << BLUE_SHIFT


@inline
def _squared(texel: Int) -> Vec3:
    """Blue stays where it is in the word; the scale that `bilinear` ends with allows for that."""
    roots = Vec3(Float(texel & RED_TOP), Float(texel >> GREEN_SHIFT & GREEN_TOP), Float(texel & BLUE_TOP << BLUE_SHIFT))
    return roots * roots


@inline
def fetch_square(atlas: Atlas, level: Level, u: Float, v: Float) -> Square:
    """The four texels round (u, v), which must be from 0 to 1."""
    x, y = u * Float(level.width) + 0.5, v * Float(level.height) + 0.5
    left, top = floor(x), floor(y)
    texels = gather_square(atlas.texels, level.start + Int(top) * atlas.stride + Int(left), atlas.stride)
    return Square(texels, x - left, y - top)


@inline
def prefetch_square(atlas: Atlas, level: Level, u: Float, v: Float) -> None:
    """Lanes read side by side, so it is enough that each asks for one of its two rows."""
    index = level.start + Int(v * Float(level.height) + 0.5) * atlas.stride + Int(u * Float(level.width) + 0.5)
    prefetch(atlas.texels, index + (lane_index() & 1) * atlas.stride)


@inline
def corner_weights(square: Square) -> tuple[Float, Float, Float, Float]:
    both = square.right * square.down
    return 1.0 - square.right - square.down + both, square.right - both, square.down - both, both


@inline
def bilinear(square: Square) -> Vec3:
    (a, b, c, d), (of_a, of_b, of_c, of_d) = square.texels, corner_weights(square)
    total = _squared(a) * of_a + _squared(b) * of_b + _squared(c) * of_c + _squared(d) * of_d
    tops = Vec3(RED_TOP, GREEN_TOP, BLUE_TOP << BLUE_SHIFT)
    return total * (1.0 / (tops * tops))
