"""What is asked of a trace, and the order of hits along a ray."""

from typing import NamedTuple

from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Float4, Int, Mask, Vec3, mask_of, minimum, where
from veduta.simd.memory import Array, part_of
from veduta.simd.records import Record
from veduta.simd.vectors import mix

FAINT = 1 / 1024  # a ray that carries less than this is dropped
FAR = 1e38  # a limit must be finite, because unused boxes are at infinity
BACK_FACE_DELAY = 1.0 + 2.0**-21  # a back face counts as this much farther, so that it loses ties
_LAST = (1 << 31) - 1


class Search(Record):
    """Distances are in lengths of each ray's direction."""

    distance: Float  # how far to look, and then how far the hit is
    # A hit must come after this one.
    after_distance: Float
    after_instance: Int
    after_face: Int
    # Found only `with_details`.
    normal: Vec3  # in its member's tree, of any length, on either side
    weight_b: Float
    weight_c: Float
    luck: Float  # from 0 up to 1; it decides `by_chance`
    # For a shadow ray, if there are `veils`.
    light: Vec3  # the share that is left
    glass_share: Float  # 1 where glass tints it, and 0 where glass stops it

    kinds: int
    veils: Array[Float4]  # the world's, or none. A surface then dims a ray, and is a hit only if that leaves it dark
    any_hit: bool  # will do, rather than the nearest
    culls: bool
    with_details: bool
    by_chance: bool  # a surface stops a ray as often as its alpha says


class Place(NamedTuple):
    """A hit, as far as its order goes."""

    distance: Float
    instance: Int
    face: Int


@inline
def comes_before(a: Place, b: Place) -> Mask:
    """Ties go by instance and then face, as in the rasterizer, so the shape of a tree never shows."""
    earlier = (a.instance < b.instance) | (a.instance == b.instance) & (a.face < b.face)
    return (a.distance < b.distance) | (a.distance == b.distance) & earlier


@inline
def begin_search(search: Search, kinds: int, start: Float, end: Float) -> None:
    """Look for the nearest hit, from either side, strictly between two distances."""
    search.after_distance, search.after_instance, search.after_face = start, Int(_LAST), Int(NOTHING)
    search.distance, search.kinds = minimum(end, FAR), kinds
    search.any_hit = search.culls = search.with_details = search.by_chance = False
    search.veils = part_of(search.veils, 0, 0)


@inline
def dimming(tint: Vec3, alpha: Float, glass_share: Float) -> Vec3:
    """What a surface leaves of a shadow ray's light: all where it is not there, and its glass's tint where it is."""
    return mix(Vec3(1.0), tint * glass_share, alpha)


@inline
def pass_through(search: Search, hits: Hits, lanes: int, end: Float) -> None:
    """Have `lanes` look for the hit after the one just found. The rays stay as they are, so no gap is needed."""
    search.after_distance, search.after_instance, search.after_face = search.distance, hits.instance, hits.face
    search.distance = where(mask_of(lanes), minimum(end, FAR), search.distance)
