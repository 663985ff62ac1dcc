"""What is asked of a trace, and the order of hits along a ray."""

from typing import NamedTuple

from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Int, Mask, Vec3, mask_of, minimum, where
from veduta.simd.records import Record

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
    luck: Int  # decides `by_chance`

    kinds: int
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


@inline
def pass_through(search: Search, hits: Hits, lanes: int, end: Float) -> None:
    """Have `lanes` look for the hit after the one just found. The rays stay as they are, so no gap is needed."""
    search.after_distance, search.after_instance, search.after_face = search.distance, hits.instance, hits.face
    search.distance = where(mask_of(lanes), minimum(end, FAR), search.distance)
