"""How a panorama lies in memory, and how it is read.

A texel is 32 bits: nine each for red, green and blue, and five for an exponent that they share. Levels are stacked in
one array. Each has a border one texel wide, so any 2x2 square is read without a test.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.packing.texels import CLAMP, REPEAT, Atlas, Level, corner_weights, fetch_square
from veduta.packing.textures import fill_border
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float, Int, Vec3, float_bits, from_bits, maximum, minimum
from veduta.simd.memory import Array, load_triples, store
from veduta.simd.vectors import clamp, largest_part

BRIGHTEST = 2.0**31  # what is stored runs from about 1 to this
_TOP = 511
_ONE = 127  # the exponent of 1 in a float32


def pack_radiance(images: list[NDArray[np.float32]], scale: float) -> tuple[Atlas, NDArray[Any]]:
    """The atlas of some images, each times `scale`; and each one's start, width and height."""
    stride = max(image.shape[1] for image in images) + 2 + WIDTH  # rows are written a whole set of lanes at a time
    tops = np.cumsum([0] + [len(image) + 2 for image in images]).tolist()
    atlas = Atlas(texels=np.empty(tops[-1] * stride, np.int32), stride=stride)
    levels = [(top * stride, image.shape[1], len(image), 0) for top, image in zip(tops, images, strict=False)]
    for image, level in zip(images, levels, strict=True):
        _encode_image.run(np.concatenate([image.ravel(), np.zeros(3 * WIDTH, np.float32)]), scale, atlas, *level[:3])
    return atlas, np.array(levels, np.int32)


@kernel
def _encode_image(pixels: Array[float], scale: float, atlas: Atlas, start: int, width: int, height: int) -> None:
    for y in range(height):
        for x in range(0, width, WIDTH):
            light = clamp(load_triples(pixels, y * width + x, 4) * scale, 0.0, BRIGHTEST)
            store(atlas.texels, start + (y + 1) * atlas.stride + x + 1, _encode(light))
    fill_border(atlas.texels, start + atlas.stride, 1, width, atlas.stride, height, REPEAT)
    fill_border(atlas.texels, start, atlas.stride, height, 1, width + 2, CLAMP)


@inline
def _encode(light: Vec3) -> Int:
    exponent = maximum((float_bits(largest_part(light)) >> 23) - _ONE, 0)
    parts = minimum(light * from_bits((_ONE + 8 - exponent) << 23) + 0.5, _TOP)
    return Int(parts.x) | Int(parts.y) << 14 | Int(parts.z) << 23 | exponent << 9


@inline
def _weighted(texel: Int, weight: Float) -> Vec3:
    parts = Vec3(Float(texel & _TOP), Float(texel >> 14 & _TOP), Float(texel >> 23 & _TOP))
    return parts * (weight * from_bits((texel >> 9 & 31) + (_ONE - 8) << 23))


@inline
def read_radiance(atlas: Atlas, level: Level, u: Float, v: Float) -> Vec3:
    square = fetch_square(atlas, level, u, v)
    (a, b, c, d), (of_a, of_b, of_c, of_d) = square.texels, corner_weights(square)
    return _weighted(a, of_a) + _weighted(b, of_b) + _weighted(c, of_c) + _weighted(d, of_d)
