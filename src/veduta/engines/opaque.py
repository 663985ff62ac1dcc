"""Shades the nearest opaque surfaces of a tile.

A block's first fragments fill most lanes, and are shaded where they are. The few that remain along the edges of faces
wait in a queue until there are sixteen of them.
"""

from veduta.engines.film import Sums, prefetch_pixels
from veduta.engines.fragments import Fragment, add_light, clear_sums, next_fragment, samples_to_shade
from veduta.engines.shots import Shaded, Shot, Workspace, aim, start_footprints
from veduta.raster.tiles import Tile
from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float, Int, bits, count_bits, each_bit, minimum
from veduta.simd.memory import lane, local, prefetch
from veduta.simd.records import Record

_WORTH_SHADING = 11  # lanes; fewer are cheaper to queue
_BLOCKS_AHEAD = 2


class _Queue(Record):
    instance: Int
    face: Int
    weight: Float
    x: Float
    y: Float
    pixel: Int  # block * WIDTH + lane


@kernel
def shade_opaque(shot: Shot, work: Workspace) -> None:
    """Add the light of `tile.nearest` to `sums`."""
    tile, hits, found, queue = work.tile, local(Hits), local(_Queue), local(_Queue)
    start_footprints(shot.lens, hits)
    queue.instance, queue.face, queue.weight, queue.x, queue.y = Int(0), Int(0), Float(0.0), Float(0.0), Float(0.0)
    queued = 0
    for index in range(tile.block_count):
        block = tile.blocks[index]
        first = block * len(tile.pattern)
        prefetch_pixels(shot.film, tile, index)
        _prefetch_faces(shot, tile, index + _BLOCKS_AHEAD)
        left = samples_to_shade(shot, work, block, tile.nearest, first, -1)
        while bits(left != 0):
            lanes = bits(left != 0)
            fragment = next_fragment(shot, work, block, tile.nearest, first, left)
            left ^= fragment.samples
            _hold(found, fragment)
            if count_bits(lanes) >= _WORTH_SHADING:
                _shade(shot, hits, found, lanes, work.sums[block])
                continue
            for place in each_bit(lanes):
                one, entry = lane(found, place), lane(queue, queued)
                entry.instance, entry.face, entry.weight = one.instance, one.face, one.weight
                entry.x, entry.y, entry.pixel = one.x, one.y, block * WIDTH + place
                queued = (queued + 1) % WIDTH
                if queued == 0:
                    _flush(shot, work, hits, queue, WIDTH)
    if queued:
        _flush(shot, work, hits, queue, queued)


@inline
def _prefetch_faces(shot: Shot, tile: Tile, index: int) -> None:
    """Ask for a later block's faces, if they are small, guessing that they are all of one instance."""
    seen = tile.nearest[tile.blocks[minimum(index, tile.block_count - 1)] * len(tile.pattern)]
    first, last = lane(seen, 0), lane(seen, WIDTH - 1)
    if first.instance != NOTHING and first.face != last.face:
        prefetch(shot.world.instances[first.instance].shape.faces, seen.face)


@inline
def _hold(held: _Queue, fragment: Fragment) -> None:
    held.instance, held.face, held.weight = fragment.instance, fragment.face, fragment.weight
    held.x, held.y = fragment.x, fragment.y


@kernel
def _shade(shot: Shot, hits: Hits, fragments: _Queue, lanes: int, sums: Sums) -> None:
    shaded = local(Shaded)
    aim(shot.lens, hits, fragments.x, fragments.y, fragments.instance, fragments.face)
    hits.weight = fragments.weight
    shot.shade(shot, hits, lanes, shaded)
    add_light(shot, shaded, fragments.weight, sums)


@kernel
def _flush(shot: Shot, work: Workspace, hits: Hits, queue: _Queue, count: int) -> None:
    sums = local(Sums)
    clear_sums(shot, sums)
    _shade(shot, hits, queue, (1 << count) - 1, sums)
    for place in range(count):
        pixel = lane(queue, place).pixel
        part, total = lane(sums, place), lane(work.sums[pixel >> 4], pixel & 15)
        total.color += part.color
        total.alpha += part.alpha
        if len(shot.film.radiance):
            total.radiance += part.radiance
