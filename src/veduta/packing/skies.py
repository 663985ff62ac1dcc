"""An environment for kernels."""

from functools import cache, cached_property, lru_cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from veduta.color import to_linear
from veduta.formats.pictures.decoding import decode_panorama
from veduta.packing.blurring import Image, blurred_levels, polar_angles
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

_MOST_CELLS = 512  # across the table for choosing directions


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
        brightness = self._image.sum(axis=2, dtype=np.float64) * np.sin(polar_angles(len(self._image)))[:, None]
        # Filtering spreads a texel's light over its neighbours.
        brightness += (np.roll(brightness, 1, axis=1) + np.roll(brightness, -1, axis=1)) / 6
        padded = np.pad(brightness, ((1, 1), (0, 0)), "edge")
        brightness += (padded[:-2] + padded[2:]) / 6
        width = min(_MOST_CELLS, 1 << (brightness.shape[1] - 1).bit_length() + 1)
        cells = _shared_out(_shared_out(brightness, width).T, width // 2).T
        cells += cells.mean() * 1e-3 + 1e-30  # no direction may be impossible
        return Odds(rows=_running(cells.sum(axis=1)), cells=_running(cells), width=width, height=width // 2)


def _shared_out(rows: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """Each row's total, divided among `count` equal parts of it."""
    edges = np.linspace(0, rows.shape[1], count + 1)
    whole = np.minimum(edges.astype(int), rows.shape[1] - 1)
    return np.asarray(np.diff(rows.cumsum(axis=1)[:, whole] - rows[:, whole] * (whole + 1 - edges))).clip(0)


def _running(weights: NDArray[np.float64]) -> NDArray[np.float32]:
    sums = np.insert(weights.cumsum(axis=-1), 0, 0, axis=-1)
    return np.ascontiguousarray(sums / sums[..., -1:], np.float32)


_panoramas = Derived[PackedPanorama]()


def pack_sky(environment: Environment, up: str, with_odds: bool) -> Sky:
    panorama = environment.panorama
    packed = _panoramas.get(panorama, None, lambda: PackedPanorama(_linear_image(panorama)))
    tint = amounts(environment.color, True, environment.intensity)
    return packed.sky(_sky_from_world(up, environment.rotation), tint, with_odds)


def studio_sky(view_from_world: NDArray[np.float64], with_odds: bool, gain: float = 1.0) -> Sky:
    turn = view_from_world[:3, :3]
    turn = turn / np.sqrt((turn * turn).sum(axis=1, keepdims=True))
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
