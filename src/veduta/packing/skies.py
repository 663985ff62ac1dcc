"""An environment for kernels."""

from functools import cache, cached_property, lru_cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_linear, to_srgb
from veduta.formats.pictures.decoding import decode_panorama
from veduta.packing.blurring import Image, blurred_levels, polar_angles, resized
from veduta.packing.caching import Derived
from veduta.packing.colors import Amounts, amounts
from veduta.packing.radiance import BRIGHTEST, pack_radiance
from veduta.packing.studio import studio_image
from veduta.packing.texels import Atlas
from veduta.scene.environments import Environment, Panorama
from veduta.scene.poses import UP_AXES
from veduta.simd.lanes import Float4, Int4
from veduta.simd.memory import Array, Uniform3
from veduta.simd.records import Record
from veduta.transform import axis_angle, to_matrix

_MOST_CELLS = 1024  # across the table for choosing directions
_EVEN_SHARE = 0.05
_GREY = np.full((3, 1), 1 / 3, np.float32)


class Odds(Record):
    """For choosing directions in proportion to their light. Both sides of the grid are powers of two."""

    rows: Array[float]  # the chance of choosing one before each row, and a last 1
    cells: Array[float]  # likewise within each row
    width: int
    height: int


class Sky(Record):
    atlas: Atlas
    levels: Array[Int4]  # the start, width and height of the panorama as it is, and then ever more blurred
    axes: Annotated[Array[Float4], 3]  # the columns of sky_from_world
    tint: Uniform3
    is_studio: bool  # then the lamps stand for it on matte surfaces, and it stands for them on glossy ones
    odds: Odds


class PackedPanorama:
    def __init__(self, image: Image) -> None:
        self._image, self._peak = image, max(float(image.max()), 1e-20)
        self._atlas, self._levels = pack_radiance([image, *blurred_levels(image)], BRIGHTEST / self._peak)

    def sky(self, sky_from_world: NDArray[np.float64], tint: Amounts, with_odds: bool) -> Sky:
        return Sky(
            atlas=self._atlas,
            levels=self._levels,
            axes=[part for column in sky_from_world.T.tolist() for part in (*column, 0)],
            tint=[min(part * self._peak, 1e18) / BRIGHTEST for part in tint],
            odds=self._odds if with_odds else None,
        )

    @cached_property
    def _odds(self) -> Odds:
        width = min(_MOST_CELLS, 2 << (self._image.shape[1] - 1).bit_length())
        light, areas = resized(self._image @ _GREY, width)[..., 0], np.sin(polar_angles(width // 2), dtype=np.float32)
        # A surface's own rays find the even part of the light well, so these are for the rest (Karlík and others 2019).
        cells = np.maximum(light - light.mean(axis=1) @ areas / areas.sum(), 0) + light * _EVEN_SHARE + 1e-30
        rows = _running(cells.sum(axis=1) * areas)
        return Odds(rows=rows, cells=_running(cells), width=width, height=width // 2)


def _running(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    sums = np.zeros((*weights.shape[:-1], weights.shape[-1] + 1), np.float32)
    np.cumsum(weights, axis=-1, out=sums[..., 1:])
    sums /= sums[..., -1:].copy()
    return sums


_panoramas = Derived[PackedPanorama]()


def pack_sky(environment: Environment, up: str, with_odds: bool, linear_light: bool = True) -> Sky:
    panorama = environment.panorama

    def pack() -> PackedPanorama:
        image = _linear_image(panorama)
        return PackedPanorama(image if linear_light else to_srgb(image))

    packed = _panoramas.get(panorama, linear_light, pack)
    tint = amounts(environment.color, linear_light, environment.intensity)
    return packed.sky(_sky_from_world(up, environment.rotation), tint, with_odds)


def studio_sky(view_from_world: NDArray[np.float64], with_odds: bool, gain: float = 1.0) -> Sky:
    turn = view_from_world[:3, :3]
    turn = turn / np.hypot.reduce(turn, axis=1, keepdims=True)
    return _studio().sky(turn, (gain, gain, gain), with_odds).set(is_studio=True)


@cache
def _studio() -> PackedPanorama:
    return PackedPanorama(studio_image())


@lru_cache(maxsize=1)
def _sky_from_world(up: str, degrees: float) -> NDArray[np.float64]:
    middle, upward = (0, 1, 0) if "x" in up else (1, 0, 0), UP_AXES[up]
    return np.asarray(to_matrix(axis_angle((0, 1, 0), -degrees)) @ [middle, upward, np.cross(middle, upward)])


def _linear_image(panorama: Panorama) -> Image:
    content = panorama.content
    pixels: NDArray[Any] = decode_panorama(content, panorama.label) if isinstance(content, bytes) else content
    pixels = pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., [0, 0, 0]]
    if pixels.dtype.kind == "u":
        return np.take(to_linear(np.linspace(0, 1, np.iinfo(pixels.dtype).max + 1, dtype=np.float32)), pixels)
    # A sun that overflowed a half float is as bright as one can be, and a NaN is dark.
    return np.nan_to_num(np.asarray(pixels, np.float32), posinf=65504.0).clip(0, 1e18)
