"""The sums that paths add to, pixel by pixel, for as long as a picture is exposed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.simd.kernels import inline
from veduta.simd.lanes import Double4, Float, Float4, Int, Vec3, each_bit
from veduta.simd.memory import Array, lane, local
from veduta.simd.records import Record

TILE = 32  # pixels a side. One thread at a time adds to a tile, so sums never depend on the threads


class Plate(Record):
    light: Array[Double4]  # red, green and blue, and the samples that they cover
    plain: Array[Double4]  # the same for `Unlit` surfaces, which skip tone mapping
    ground: Array[Double4]  # the light blocked from it, all its light, its samples; and the samples that glass clears
    albedo: Array[Double4]  # guides for the denoiser, or empty
    normal: Array[Double4]
    counts: Array[int]  # samples so far, by tile
    columns: int  # of tiles


class PlateArrays(NamedTuple):
    """A `Plate` as Python sees it. Each sum is (height, width, 4)."""

    counts: NDArray[np.int64]
    sums: dict[str, NDArray[np.float64]]

    @staticmethod
    def blank(size: tuple[int, int], with_guides: bool) -> "PlateArrays":
        """Pages that no path touches cost no memory."""
        width, height = size
        names = ["light", "plain", "ground"] + ["albedo", "normal"] * with_guides
        counts = np.zeros((-(-height // TILE), -(-width // TILE)), np.int64)
        return PlateArrays(counts, {name: np.zeros((height, width, 4)) for name in names})

    def record(self) -> Plate:
        return Plate(counts=self.counts, columns=self.counts.shape[1], **self.sums)


class _Addition(Record):
    pixel: Int
    xyz: Vec3
    w: Float


@inline
def add_to(sums: Array[Double4], pixel: Int, xyz: Vec3, w: Float, lanes: int) -> None:
    addition = local(_Addition)
    addition.pixel, addition.xyz, addition.w = pixel, xyz, w
    for index in each_bit(lanes):
        one = lane(addition, index)
        sums[one.pixel] += Double4(Float4(one.xyz.x, one.xyz.y, one.xyz.z, one.w))
