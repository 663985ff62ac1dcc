"""A frame's outer loop. Threads take tiles in turn, and each is finished while it is still in the cache."""

from veduta.engines.data import write_plain_data
from veduta.engines.film import develop, write_empty
from veduta.engines.fragments import clear_sums
from veduta.engines.shots import Shot, Workspace, find_visible, may_be_visible
from veduta.raster.horizon import reset_horizon
from veduta.raster.tiles import nothing_seen, place_tile, read, write
from veduta.shading.hits import NOTHING
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import bits, minimum
from veduta.simd.memory import take_next


@kernel
def render_tiles(shot: Shot, work: Workspace, most: int) -> int:
    """Render up to `most` of the tiles that are left, and return whether any of them showed something."""
    tile, lens, side = work.tile, shot.lens, shot.tile_side
    columns, shows_something = (lens.width + side - 1) // side, False
    for _ in range(most):
        number = take_next(shot.next_tile)
        left, top = number % columns * side, number // columns * side
        if top >= lens.height:
            break
        place_tile(tile, left, top, minimum(left + side, lens.width), minimum(top + side, lens.height))
        reset_horizon(tile)
        has_backdrop = bool(shot.shade_ground) or bool(shot.show_sky) or bool(shot.show_paths)
        if has_backdrop or may_be_visible(shot, tile, False) or may_be_visible(shot, tile, True):
            _render_tile(shot, work)
            shows_something |= _write_tile(shot, work)
        else:
            write_empty(shot.film, tile)
    return shows_something


@inline
def _render_tile(shot: Shot, work: Workspace) -> None:
    tile, planes = work.tile, len(work.tile.pattern)
    work.has_layers = False
    for index in range(tile.block_count):
        block = tile.blocks[index]
        clear_sums(shot, work.sums[block])
        for plane in range(planes):
            write(tile.nearest[block * planes + plane], nothing_seen())

    find_visible(shot, tile, False)
    if shot.blend_layers:
        shot.blend_layers(shot, work)
    if shot.shade_opaque:
        shot.shade_opaque(shot, work)
    if shot.shade_ground:
        shot.shade_ground(shot, work)
    if shot.show_sky:
        shot.show_sky(shot, work)
    if shot.show_paths:
        shot.show_paths(shot, work)
    if shot.write_surfaces:
        shot.write_surfaces(shot, tile)


@inline
def _write_tile(shot: Shot, work: Workspace) -> bool:
    tile, shown = work.tile, 0
    for index in range(tile.block_count):
        block = tile.blocks[index]
        if shot.samples or shot.show_paths:
            develop(shot.film, tile, block, work.sums[block])
            shown |= bits(work.sums[block].alpha > 0.0)
        if shot.data_plane >= 0:
            seen = read(tile.nearest[block * len(tile.pattern) + shot.data_plane])
            write_plain_data(shot, tile, block, seen)
            shown |= bits(seen.instance != NOTHING)
    return shown != 0
