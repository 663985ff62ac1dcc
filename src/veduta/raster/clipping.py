"""Cuts triangles at the near and far planes and at the guard band (Sutherland and Hodgman 1974).

Few triangles need it, so it works on one at a time, in double precision, in the shape's own coordinates.
"""

from veduta.packing.corners import Cluster
from veduta.packing.lenses import Lens
from veduta.raster.coverage import GUARD_BAND
from veduta.raster.projection import PLANES, Projection, exactly_in_picture, set_planes
from veduta.raster.tiles import Tile, Triangles
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Double4, Float4, Int, bits, each_bit, maximum
from veduta.simd.memory import Array, lane, local
from veduta.simd.vectors import affine, clamp, dot4

_MOST_CORNERS = 16  # each plane adds one at most; the rest is room for rounding to bend the outline
_ROOM = 2 * _MOST_CORNERS  # for a polygon before a cut and after
_NEW = -1


@kernel
def draw_clipped(
    tile: Tile, lens: Lens, projection: Projection, cluster: Cluster, projected: Triangles, lanes: int
) -> None:
    """Draw the visible parts of some of a cluster's triangles. `projected` has their corners in the picture."""
    planes, fan, corners = local(Double4, PLANES), local(Triangles), local(Float4, _MOST_CORNERS)
    points, sources = local(Double4, _ROOM), local(int, _ROOM)

    # Most that come here miss the tile altogether.
    set_planes(planes, lens, projection, Float4(tile.left - 1, tile.top - 1, tile.right + 1, tile.bottom + 1))
    for index in range(PLANES):
        plane = Float4(planes[index])
        reach = maximum(affine(plane, cluster.a), maximum(affine(plane, cluster.b), affine(plane, cluster.c)))
        lanes &= bits(reach >= 0.0)

    set_planes(planes, lens, projection, Float4(-GUARD_BAND, -GUARD_BAND, GUARD_BAND, GUARD_BAND))
    for index in each_bit(lanes):
        whole, seen, to_point = lane(cluster, index), lane(projected, index), Double4(0.0, 0.0, 0.0, 1.0)
        points[0], points[1], points[2] = whole.a + to_point, whole.b + to_point, whole.c + to_point
        sources[0], sources[1], sources[2] = 0, 1, 2
        count = 3
        for side in range(PLANES):
            count = _cut(planes[side], points, sources, count, side & 1)

        # A corner that survives keeps the very pixel that unclipped neighbours gave it, so no crack opens.
        for k in range(count):
            kept = seen.a if sources[k] == 0 else seen.b if sources[k] == 1 else seen.c
            corner = exactly_in_picture(lens, projection, points[k]) if sources[k] == _NEW else kept
            x, y = clamp(corner.x, -GUARD_BAND, GUARD_BAND), clamp(corner.y, -GUARD_BAND, GUARD_BAND)
            corners[k] = Float4(x, y, corner.z, 0.0)
        if count >= 3:
            fan.a, fan.b, fan.c, fan.face = projected.a, projected.b, projected.c, Int(whole.face)
            for k in range(count - 2):
                piece = lane(fan, k)
                piece.a, piece.b, piece.c = corners[0], corners[k + 1], corners[k + 2]
            tile.draw(tile, fan, (1 << count - 2) - 1)


@inline
def _cut(plane: Double4, points: Array[Double4], sources: Array[int], count: int, half: int) -> int:
    """Cut the polygon in one half of `points`, write what is inside to the other half, and return its size."""
    start, end = half * _MOST_CORNERS, (1 - half) * _MOST_CORNERS
    kept = 0
    for k in range(count):
        here, after = points[start + k], points[start + (k + 1 if k + 1 < count else 0)]
        here_height, after_height = dot4(plane, here), dot4(plane, after)
        if here_height >= 0.0 and kept < _MOST_CORNERS:
            points[end + kept], sources[end + kept] = here, sources[start + k]
            kept += 1
        if (here_height >= 0.0) != (after_height >= 0.0) and kept < _MOST_CORNERS:
            # Always going from inside to outside gives both triangles on an edge the same point.
            inner, outer = (here, after) if here_height >= 0.0 else (after, here)
            share = dot4(plane, inner) / (dot4(plane, inner) - dot4(plane, outer))
            points[end + kept], sources[end + kept] = inner + (outer - inner) * share, _NEW
            kept += 1
    return kept
