"""Composites a tile's see-through surfaces, front to back in every sample, whatever order they were drawn in."""

from veduta.engines.fragments import DARK, add_light, has_plane, next_fragment, samples_to_shade
from veduta.engines.shots import (
    Shaded,
    Shot,
    Workspace,
    aim,
    aim_at_centers,
    find_visible,
    may_be_visible,
    start_footprints,
)
from veduta.raster.marks import lifted
from veduta.raster.tiles import LAYERS, Tile, choose, in_front, nothing_seen, read, write
from veduta.shading.hits import Hits, Surface, next_run
from veduta.shading.surfaces import SOLID_ALPHA, find_unlit_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, bits, each_bit, mask_of, maximum, minimum, where
from veduta.simd.memory import gather, local


@kernel
def blend_layers(shot: Shot, work: Workspace) -> None:
    """Add the layers' light to `sums`, set `through`, and let solid layers into the data plane of `tile.nearest`."""
    tile, hits = work.tile, local(Hits)
    work.has_layers = may_be_visible(shot, tile, True)
    if not work.has_layers:
        return
    start_footprints(shot.lens, hits)
    for slot in range(len(tile.nearest)):
        work.through[slot] = Float(1.0)

    tile.is_peeling = False
    while True:
        for slot in range(len(tile.nearest)):
            tile.layer_counts[slot] = 0
        find_visible(shot, tile, True)
        has_more = False
        for index in range(tile.block_count):
            block = tile.blocks[index]
            _blend_block(shot, work, hits, block)
            if shot.data_plane >= shot.samples:
                _find_solid(shot, tile, hits, block)
            has_more |= _mark_peeled(shot, work, block)
        if not has_more:
            return
        tile.is_peeling = True


@inline
def _blend_block(shot: Shot, work: Workspace, hits: Hits, block: int) -> None:
    tile, shaded = work.tile, local(Shaded)
    first_slot = block * len(tile.pattern)
    for depth in range(LAYERS):
        planes = 0
        for plane in range(shot.samples):
            planes |= (tile.layer_counts[first_slot + plane] > depth) << plane
        first = depth * len(tile.nearest) + first_slot
        left = samples_to_shade(shot, work, block, tile.layers, first, planes)
        if not bits(left != 0):
            return
        may_repeat = len(shot.world.overlap_widths) > 0 and (depth > 0 or tile.is_peeling)
        repeated = _repeated_strokes(shot, tile, first_slot, depth, planes) if may_repeat else Int(0)
        while bits(left != 0):
            lanes = bits(left != 0)
            fragment = next_fragment(shot, work, block, tile.layers, first, left)
            left ^= fragment.samples
            aim(shot.lens, hits, fragment.x, fragment.y, fragment.instance, fragment.face)
            hits.weight = fragment.weight
            shot.shade(shot, hits, lanes, shaded)
            weight = _cover(shot, work, first_slot, fragment.samples, repeated, shaded.alpha)
            add_light(shot, shaded, weight, work.sums[block])
            if shot.data_plane == 0:  # shared with colour, so there are only cut-outs, and this was their test
                nearest = tile.nearest[first_slot]
                write(nearest, choose(shaded.alpha >= SOLID_ALPHA, read(tile.layers[first]), read(nearest)))


@inline
def _cover(shot: Shot, work: Workspace, first_slot: int, samples: Int, repeated: Int, alpha: Float) -> Float:
    """Take a fragment's alpha out of `through`, and return the share of its pixel that the fragment counts for.

    A line that is met again counts only as far as it raises the line's alpha, so overlaps show its strongest piece.
    """
    weight = Float(0.0)
    for plane in range(shot.samples):
        slot, is_met = first_slot + plane, has_plane(samples, plane)
        share = Float(is_met)
        if len(shot.world.overlap_widths):
            laid = where(has_plane(repeated, plane), work.stroke_alphas[slot], 0.0)
            share = where(is_met & (alpha > laid), (1.0 - laid / alpha) / (1.0 - laid), 0.0)
            work.stroke_alphas[slot] = where(is_met, maximum(alpha, laid), work.stroke_alphas[slot])
        weight += work.through[slot] * share
        work.through[slot] *= where(is_met, 1.0 - alpha * share, 1.0)
    return weight * (1.0 / shot.samples)


@inline
def _repeated_strokes(shot: Shot, tile: Tile, first_slot: int, depth: int, planes: int) -> Int:
    """The samples that meet one line again where its pieces overlap: at a joint, or on an edge that two faces share."""
    samples = Int(0)
    for plane in each_bit(planes):
        at = depth * len(tile.nearest) + first_slot + plane
        layer, before = tile.layers[at], tile.layers[at - len(tile.nearest)] if depth else tile.peeled[at]
        width = gather(shot.world.overlap_widths, maximum(layer.instance, 0))
        is_same = (width > 0.0) & (layer.instance == before.instance)
        samples |= where(is_same & (lifted(shot.lens, layer.key, width) >= before.key), Int(1 << plane), 0)
    return samples


@inline
def _find_solid(shot: Shot, tile: Tile, hits: Hits, block: int) -> None:
    slot, surface = block * len(tile.pattern) + shot.data_plane, local(Surface)
    nearest = tile.nearest[slot]
    for depth in range(minimum(tile.layer_counts[slot], LAYERS)):
        layer = read(tile.layers[depth * len(tile.nearest) + slot])
        aim_at_centers(shot.lens, hits, tile, block, layer)
        lanes = bits(in_front(layer, read(nearest)))
        while lanes:
            number, run = next_run(hits, lanes)
            find_unlit_surface(shot.world, shot.world.instances[number], hits, run, surface)
            write(nearest, choose(mask_of(run) & (surface.alpha >= SOLID_ALPHA), layer, read(nearest)))
            lanes &= ~run


@inline
def _mark_peeled(shot: Shot, work: Workspace, block: int) -> bool:
    """Note where the next pass should begin in each sample, and return whether any needs one."""
    tile, has_more = work.tile, False
    for plane in range(len(tile.pattern)):
        slot, last = block * len(tile.pattern) + plane, nothing_seen()
        if tile.layer_counts[slot] > LAYERS:
            deepest = read(tile.layers[(LAYERS - 1) * len(tile.nearest) + slot])
            is_open = in_front(deepest, read(tile.nearest[slot])) & (work.through[slot] > DARK)
            last = choose(is_open, deepest, last)
            has_more |= bits(is_open) != 0
        write(tile.peeled[slot], last)
    return has_more
