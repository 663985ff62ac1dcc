"""Decodes images and builds their atlases."""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_linear
from veduta.errors import SceneError
from veduta.formats.pictures.decoding import decode_picture
from veduta.packing.caching import Derived
from veduta.packing.texels import (
    BLUE_SHIFT,
    BLUE_TOP,
    GREEN_SHIFT,
    GREEN_TOP,
    LEVEL_GAP,
    RED_TOP,
    REPEAT,
    Atlas,
    Level,
    bilinear,
    encode_texel,
    fetch_square,
    find_level,
)
from veduta.scene.textures import WRAPS, Texture
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float, Int, Int4, Vec3, lane_index, maximum, minimum
from veduta.simd.memory import Array, Byte, lane, store
from veduta.simd.records import Record
from veduta.simd.vectors import TINY, clamp

SRGB, STORED, ALPHA = range(3)
"""The ways to read an image. Its alpha becomes a grey image, or None if that would be white all over."""


class _Source(Record):
    pixels: Array[Byte]
    pixel_size: int
    channel_starts: Int4  # of red, green and blue, in bytes
    wide: bool  # two bytes to a channel, low one first
    codes: Array[Int4]  # for each value, its bits as red, as green and as blue


class PackedTexture:
    """One image's atlases, by reading. Those of colours stay empty until `decode_texture`."""

    def __init__(self) -> None:
        self.atlases: dict[int, Atlas | None] = {}
        self.was_missed = np.zeros(1, np.uint8)  # see `Atlas`
        self._texels: dict[int, NDArray[np.int32]] = {}
        self._filled = {ALPHA}

    def empty_readings(self) -> list[int]:
        return [reading for reading in list(self.atlases) if reading not in self._filled]

    def fill(self, reading: int, texels: NDArray[np.int32]) -> None:
        """Of two threads that decode one image, the first one's texels stay, since a kernel may be reading them."""
        atlas = self.atlases[reading]
        assert atlas is not None
        atlas.set(texels=self._texels.setdefault(reading, texels))
        self._filled.add(reading)


_textures = Derived[PackedTexture]()


def pack_texture(texture: Texture, readings: Collection[int] = ()) -> PackedTexture:
    """The packed form of a texture, with at least these readings."""
    packed = _textures.get(texture.original, None, PackedTexture)
    for reading in readings:
        if reading != ALPHA and reading not in packed.atlases:
            packed.atlases.setdefault(reading, _empty_atlas(texture).set(was_missed=packed.was_missed))
    if ALPHA in readings and ALPHA not in packed.atlases:  # whether it has any decides how a surface is drawn
        decode_texture(texture, with_alpha=True)
    return packed


def decode_texture(texture: Texture, with_alpha: bool = False) -> None:
    """Fill its empty atlases. The pixels are decoded once for them all."""
    packed, image = pack_texture(texture), texture.image
    empty = packed.empty_readings()
    if not empty and not with_alpha:
        return
    pixels = decode_picture(image, f"the image of {texture!r}") if isinstance(image, bytes) else image
    if pixels.shape[1::-1] != texture.size:
        raise SceneError(f"the image of {texture!r} is damaged: it is not the size that its header gives")
    if pixels.dtype.kind == "f":
        pixels = np.rint(pixels * 65535).astype(np.uint16)
    channels = pixels.shape[2]
    for reading in empty:
        packed.fill(reading, _texels(texture, pixels, (0, 1, 2) if channels > 2 else (0, 0, 0), reading == SRGB))
    if with_alpha:
        alpha = None
        if channels % 2 == 0 and pixels[..., -1].min() < np.iinfo(pixels.dtype).max:
            alpha = _empty_atlas(texture).set(texels=_texels(texture, pixels, (channels - 1,) * 3, False))
        packed.atlases.setdefault(ALPHA, alpha)


def _last_level(texture: Texture) -> int:
    return max(texture.size).bit_length() - 1 if texture.filter in ("trilinear", "anisotropic") else 0


def _stride(texture: Texture) -> int:
    """Rows are written a whole set of lanes at a time, so they end in that much spare room."""
    return texture.size[0] + LEVEL_GAP * (_last_level(texture) + 1) + WIDTH


def _empty_atlas(texture: Texture) -> Atlas:
    return Atlas(
        stride=_stride(texture),
        width=texture.size[0],
        height=texture.size[1],
        last_level=_last_level(texture),
        wrap_u=WRAPS.index(texture.wrap[0]),
        wrap_v=WRAPS.index(texture.wrap[1]),
        nearest=texture.filter == "nearest",
        anisotropic=texture.filter == "anisotropic",
    )


def _texels(texture: Texture, pixels: NDArray[Any], channels: tuple[int, ...], decode_srgb: bool) -> NDArray[np.int32]:
    height = len(pixels)
    rows = height + 2 + (max(height // 2, 1) + 2) * (_last_level(texture) > 0)
    texels = np.empty(rows * _stride(texture), np.int32)
    source = _Source(
        pixels=pixels.view(np.uint8),
        pixel_size=pixels.shape[2] * pixels.itemsize,
        channel_starts=[channel * pixels.itemsize for channel in (*channels, 0)],
        wide=pixels.itemsize == 2,
        codes=_codes(1 << 8 * pixels.itemsize, decode_srgb),
    )
    _build_mipmaps.run(source, _empty_atlas(texture).set(texels=texels))
    return texels


@cache
def _codes(count: int, decode_srgb: bool) -> NDArray[np.int32]:
    values = np.linspace(0, 1, count)[:, None]
    roots = np.sqrt(to_linear(values) if decode_srgb else values)
    stored = np.rint(roots * (RED_TOP, GREEN_TOP, BLUE_TOP, 0)).astype(np.int64)
    return (stored << (0, GREEN_SHIFT, BLUE_SHIFT, 0)).astype(np.int32)


@kernel
def _build_mipmaps(source: _Source, atlas: Atlas) -> None:
    for number in range(atlas.last_level + 1):
        level = find_level(atlas, Int(number))
        start, width, height = lane(level.start, 0), lane(level.width, 0), lane(level.height, 0)
        for y in range(height):
            row = start + (y + 1) * atlas.stride + 1
            if number == 0:
                _copy_row(source, y * width, width, atlas.texels, row)
                continue
            larger = find_level(atlas, Int(number - 1))
            for x in range(0, width, WIDTH):
                color = _shrink(atlas, larger, level, Float(minimum(x + lane_index(), width - 1)), Float(y))
                store(atlas.texels, row + x, encode_texel(clamp(color, 0.0, 1.0)))
        fill_border(atlas.texels, start + atlas.stride, 1, width, atlas.stride, height, atlas.wrap_u)
        fill_border(atlas.texels, start, atlas.stride, height, 1, width + 2, atlas.wrap_v)


@inline
def _shrink(atlas: Atlas, larger: Level, level: Level, x: Float, y: Float) -> Vec3:
    """The mean of the part of `larger` that lies under texel (x, y) of `level`."""
    width, height = Float(level.width), Float(level.height)
    if (lane(larger.width, 0) | lane(larger.height, 0)) & 1 == 0:  # its centre is where four texels meet
        return bilinear(fetch_square(atlas, larger, (x + 0.5) / width, (y + 0.5) / height))
    left, right, right_share = _taps(x, width, Float(larger.width))
    top, bottom, bottom_share = _taps(y, height, Float(larger.height))
    total = Vec3(0.0)
    for tap in range(4):
        u, across = (right, right_share) if tap & 1 else (left, 1.0 - right_share)
        v, down = (bottom, bottom_share) if tap & 2 else (top, 1.0 - bottom_share)
        total += bilinear(fetch_square(atlas, larger, u, v)) * (across * down)
    return total


@inline
def _taps(index: Float, size: Float, larger_size: Float) -> tuple[Float, Float, Float]:
    """Along an odd side a texel lies over three. Two bilinear reads weigh those rightly, with half the middle in each.

    Returns where both are, and the second one's share.
    """
    first = (2.0 * index + 1.0) * size / larger_size - index
    last = maximum(index + 1.0 - (2.0 * index + 2.0) * size / larger_size, 0.0)
    half_middle = maximum(1.0 - first - last, TINY) * 0.5
    before = 2.0 * index + 0.5 + half_middle / (first + half_middle)
    after = 2.0 * index + 1.5 + last / (last + half_middle)
    return clamp(before / larger_size, 0.0, 1.0), clamp(after / larger_size, 0.0, 1.0), last + half_middle


@inline
def _copy_row(source: _Source, first_pixel: int, count: int, texels: Array[int], first_texel: int) -> None:
    pixels, codes, starts, wide = source.pixels, source.codes, source.channel_starts, source.wide
    for x in range(count):
        at = (first_pixel + x) * source.pixel_size
        red, green = codes[_value(pixels, at + starts.x, wide)], codes[_value(pixels, at + starts.y, wide)]
        texels[first_texel + x] = red.x | green.y | codes[_value(pixels, at + starts.z, wide)].z


@inline
def _value(pixels: Array[int], at: int, wide: bool) -> int:
    return pixels[at] | pixels[at + 1] << 8 if wide else pixels[at]


@inline
def fill_border(texels: Array[int], start: int, step: int, size: int, line_step: int, lines: int, wrap: int) -> None:
    """Fill both ends of some rows or columns, each of which has `size` texels `step` apart between its ends."""
    for before in range(start, start + lines * line_step, line_step):
        first, last = texels[before + step], texels[before + size * step]
        texels[before] = last if wrap == REPEAT else first
        texels[before + (size + 1) * step] = first if wrap == REPEAT else last
