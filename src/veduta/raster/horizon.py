"""Occlusion culling. Once a tile is covered, nothing beyond its farthest sample can show, so it is not drawn."""

from math import inf

from veduta.raster.tiles import FARTHEST, Tile
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, bits, minimum, smallest

_MARGIN = 2.0**-14  # of the depth: far more than the rounding in a box's or a triangle's key
_REST = 3  # groups to draw before measuring a covered tile again


@inline
def reset_horizon(tile: Tile) -> None:
    tile.horizon, tile.open_block, tile.horizon_age = FARTHEST, 0, _REST


@inline
def update_horizon(tile: Tile) -> None:
    """Call this after each group. While the tile has a gap, it costs one look at that gap."""
    planes = len(tile.pattern)
    while tile.open_block < tile.block_count:
        if bits(_farthest_in(tile, tile.blocks[tile.open_block], planes) == FARTHEST):
            return
        tile.open_block += 1

    tile.horizon_age += 1
    if tile.horizon_age > _REST:
        farthest = Float(inf)
        for index in range(tile.block_count):
            farthest = minimum(farthest, _farthest_in(tile, tile.blocks[index], planes))
        tile.horizon, tile.horizon_age = smallest(farthest - abs(farthest) * _MARGIN), 0


@inline
def _farthest_in(tile: Tile, block: int, planes: int) -> Float:
    farthest = tile.nearest[block * planes].key
    for slot in range(block * planes + 1, (block + 1) * planes):
        farthest = minimum(farthest, tile.nearest[slot].key)
    return farthest
