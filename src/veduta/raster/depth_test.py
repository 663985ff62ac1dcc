"""What becomes of a triangle's samples in one slot: the nearest is kept, or they are sorted into layers."""

from veduta.raster.tiles import (
    FARTHEST,
    LAYERS,
    Seen,
    Tile,
    choose,
    in_front,
    nothing_seen,
    read,
    write,
)
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Mask, bits, lane_index, maximum, minimum
from veduta.simd.memory import lane


@inline
def keep_nearest(tile: Tile, slot: int, covered: Mask, new: Seen) -> None:
    samples = tile.nearest[slot]
    old = read(samples)
    if bits(covered & (new.key == old.key)):  # rare, so the ids are seldom compared
        write(samples, choose(covered & in_front(new, old), new, old))
    else:
        write(samples, choose(covered & (new.key > old.key), new, old))


@inline
def keep_nearest_sample(tile: Tile, slot: int, place: int, key: float, face: int) -> None:
    """The same for one lane of a slot."""
    old = lane(tile.nearest[slot], place)
    if key == old.key:
        keep_nearest(tile, slot, lane_index() == place, Seen(Float(key), Int(tile.instance), Int(face)))
    else:
        loses = -int(key < old.key)  # as a mask of bits, since a branch here would be guessed wrong half the time
        old.key = maximum(key, old.key)
        old.instance, old.face = old.instance & loses | tile.instance & ~loses, old.face & loses | face & ~loses


@inline
def keep_in_layers(tile: Tile, slot: int, covered: Mask, new: Seen) -> None:
    """An insertion sort in each lane. What falls off the far end waits for another pass (Everitt 2001)."""
    covered &= in_front(new, read(tile.nearest[slot]))
    if tile.is_peeling:
        covered &= in_front(read(tile.peeled[slot]), new)
    if not bits(covered):
        return

    carried, count = choose(covered, new, nothing_seen()), minimum(tile.layer_counts[slot], LAYERS)
    # Near groups are drawn first, so most surfaces belong behind all the layers so far, and need no sorting.
    is_last = count > 0 and not bits(in_front(carried, read(tile.layers[(count - 1) * len(tile.nearest) + slot])))
    for depth in range(0 if is_last else count):
        layer = tile.layers[depth * len(tile.nearest) + slot]
        old = read(layer)
        nearer = in_front(carried, old)
        write(layer, choose(nearer, carried, old))
        carried = choose(nearer, old, carried)
    if bits(carried.key > FARTHEST):
        tile.layer_counts[slot] = count + 1
        if count < LAYERS:
            write(tile.layers[count * len(tile.nearest) + slot], carried)
