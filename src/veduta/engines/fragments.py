"""Groups a pixel's samples by the face that they see, so that each face is shaded once however many it covers."""

from typing import NamedTuple

from veduta.engines.film import Sums, displayed
from veduta.engines.shots import Shaded, Shot, Workspace
from veduta.raster.tiles import SUBPIXELS, Samples, pixel_centers
from veduta.shading.hits import NOTHING
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Mask, Vec3, maximum, where
from veduta.simd.memory import Array, gather

DARK = 1 / 4096  # what gets through this little cannot change a byte


class Fragment(NamedTuple):
    """For each pixel of a block, one face and its part of the pixel."""

    instance: Int
    face: Int
    samples: Int  # a bit for each plane
    weight: Float
    x: Float  # the middle of those samples, which lies on the face even when the pixel's centre does not
    y: Float


@inline
def has_plane(samples: Int, plane: int) -> Mask:
    return (samples & 1 << plane) != 0


@inline
def samples_to_shade(shot: Shot, work: Workspace, block: int, buffer: Array[Samples], first: int, planes: int) -> Int:
    """For each pixel, a bit for each of `planes` whose sample sees something and is not yet dark.

    The block's samples start at `buffer[first]`.
    """
    samples = Int(0)
    for plane in range(shot.samples):
        if planes >> plane & 1:
            wanted = buffer[first + plane].instance != NOTHING
            if work.has_layers:
                wanted &= work.through[block * len(work.tile.pattern) + plane] > DARK
            samples |= where(wanted, Int(1 << plane), 0)
    return samples


@inline
def next_fragment(shot: Shot, work: Workspace, block: int, buffer: Array[Samples], first: int, left: Int) -> Fragment:
    """The face of each pixel's first sample in `left`, with all of `left` that sees the same face."""
    tile = work.tile
    x, y = pixel_centers(tile, block)
    if shot.samples == 1:
        through = work.through[block * len(tile.pattern)] if work.has_layers else Float(1.0)
        return Fragment(buffer[first].instance, buffer[first].face, left, through, x, y)

    instance, face, lowest = Int(NOTHING), Int(NOTHING), left & -left
    for plane in range(shot.samples):
        seen, is_lowest = buffer[first + plane], lowest == 1 << plane
        instance, face = where(is_lowest, seen.instance, instance), where(is_lowest, seen.face, face)

    if shot.shades_every_sample:
        left = lowest
    elif len(shot.is_shaded_by_sample):
        left = where(gather(shot.is_shaded_by_sample, maximum(instance, 0)) != 0, lowest, left)

    # One sum holds three: the samples' x in its low bits, their y above that, and their number on top.
    samples, sums, weight = Int(0), Int(0), Float(0.0)
    for plane in range(shot.samples):
        seen, spot = buffer[first + plane], tile.pattern[plane]
        same = has_plane(left, plane) & (seen.instance == instance) & (seen.face == face)
        samples |= where(same, Int(1 << plane), 0)
        sums += where(same, Int(spot.x | spot.y << 12 | 1 << 24), 0)
        if work.has_layers:
            weight += where(same, work.through[block * len(tile.pattern) + plane], 0.0)
    count = Float(sums >> 24)
    to_pixels, is_whole = (1 / SUBPIXELS) / maximum(count, 1.0), count == shot.samples
    x += where(is_whole, 0.0, Float(sums & 0xFFF) * to_pixels - 0.5)
    y += where(is_whole, 0.0, Float(sums >> 12 & 0xFFF) * to_pixels - 0.5)
    return Fragment(instance, face, samples, (weight if work.has_layers else count) * (1.0 / shot.samples), x, y)


@inline
def add_light(shot: Shot, shaded: Shaded, weight: Float, to: Sums) -> None:
    share = weight * shaded.alpha
    to.color += displayed(shot.film, shaded.light, shaded.unlit != 0) * share
    to.alpha += share
    if len(shot.film.radiance):
        to.radiance += shaded.light * share


@inline
def clear_sums(shot: Shot, sums: Sums) -> None:
    sums.color, sums.alpha = Vec3(0.0), Float(0.0)
    if len(shot.film.radiance):
        sums.radiance = Vec3(0.0)
