"""Lines and points through a distorting lens. They are culled and clipped as if it were straight, and then bent."""

from math import inf

from veduta.packing.corners import Cluster
from veduta.packing.distortion import Pixels, Warp, bent
from veduta.packing.lenses import Lens
from veduta.packing.shapes import DOTS, JOINED_FROM, TRIANGLES
from veduta.packing.world import Instance, World
from veduta.raster.marks import draw_cap, draw_dots, draw_quads, joints_of, placed, stroke, unculled, visible_part
from veduta.raster.projection import PLANES, Projection, set_planes
from veduta.raster.tiles import Tile
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Double4, Float, Float4, Vec3, bits, lane_index, mask_of, maximum, minimum, where
from veduta.simd.memory import local
from veduta.simd.vectors import largest_lanes, mix, smallest_lanes

_MOST_SAG = 0.02  # pixels between the middle of a straight piece and the curve that it stands for
_LONGEST_PIECE = 16.0  # pixels; a longer one could be S-shaped, and right only in the middle
_SHORTEST_PIECE = 0.25
_LEAST_STEP = 2.0**-22  # of a segment


@kernel
def straighten_window(tile: Tile, lens: Lens, margin: float) -> None:
    """Set `tile.window` round the straight pixels of all that lands within `margin` of the tile."""
    first = Vec3(tile.left - margin, tile.top - margin, 0.0)
    last = Vec3(tile.right + margin, tile.bottom + margin, 0.0)
    along, pixels = mix(first, last, Float(lane_index()) / (WIDTH - 1.0)), local(Pixels)
    low, high = Vec3(inf), Vec3(-inf)
    for side in range(4):
        edge = first if side & 1 else last
        pixels.at = Vec3(along.x, edge.y, 1.0) if side & 2 else Vec3(edge.x, along.y, 1.0)
        lens.straighten(lens.warp, pixels)
        low, high = minimum(pixels.at, low), maximum(pixels.at, high)
    least, most = smallest_lanes(low), largest_lanes(high)
    slack = (most - least) / WIDTH  # the sides curve between the points that were tried
    tile.window = Float4(least.x - slack.x, least.y - slack.y, most.x + slack.x, most.y + slack.y)


@kernel
def draw_bent_marks(tile: Tile, world: World, lens: Lens, projection: Projection, cluster: Cluster) -> None:
    """As `draw_marks`."""
    instance, width = world.instances[tile.instance], world.mark_widths[tile.instance]
    planes, ends, kind = local(Double4, PLANES), local(Vec3, 4), instance.shape.kind
    set_planes(planes, lens, projection, tile.window)
    ends[0], ends[1], ends[2], ends[3] = cluster.a, cluster.b, cluster.c, cluster.a
    lanes = unculled(tile, lens, instance, projection, cluster)
    for edge in range(3 if kind == TRIANGLES else 1):
        p, q, inside = visible_part(lens, projection, planes, tile.window, ends[edge], ends[edge + 1], lanes)
        if kind == DOTS:
            center, is_seen = bent(lens.warp, p)
            draw_dots(tile, placed(lens, center, width), width, cluster, inside & bits(is_seen))
        else:
            _draw_curves(tile, lens, instance, p, q, width, cluster, inside)


@inline
def _draw_curves(
    tile: Tile, lens: Lens, instance: Instance, p: Vec3, q: Vec3, width: float, cluster: Cluster, lanes: int
) -> None:
    """Walk along each segment, halving a step that strays from the curve and doubling one that does not."""
    done, step, joined = Float(0.0), Float(1.0), 0
    joint, joint_side = Vec3(0.0), Vec3(0.0)
    at_start, at_end = joints_of(instance, cluster) if width >= JOINED_FROM else (0, 0)
    while lanes:
        until = minimum(done + step, 1.0)
        start, end, is_good, is_seen = _piece(lens.warp, mix(p, q, done), mix(p, q, until))
        taken = lanes & (is_good | bits(step <= _LEAST_STEP))

        # A piece begins with the corners that the last one ended with, so that there is no crack between them.
        start, end, side = stroke(placed(lens, start, width), placed(lens, end, width), width)
        start, start_side = where(mask_of(joined), joint, start), where(mask_of(joined), joint_side, side)
        draw_quads(tile, start, end, start_side, side, cluster, taken & is_seen)
        draw_cap(tile, start, -side, width, cluster, taken & is_seen & at_start & bits(done == 0.0))
        draw_cap(tile, end, side, width, cluster, taken & is_seen & at_end & bits(until == 1.0))
        joint, joint_side = where(mask_of(taken), end, joint), where(mask_of(taken), side, joint_side)
        joined = joined & ~taken | taken & is_seen

        done, step = where(mask_of(taken), until, done), where(mask_of(taken), step * 2.0, step * 0.5)
        lanes &= bits(done < 1.0)


@inline
def _piece(warp: Warp, p: Vec3, q: Vec3) -> tuple[Vec3, Vec3, int, int]:
    """The bent ends, the lanes where a straight piece between them will do, and those where it is seen."""
    (start, sees_start), (end, sees_end) = bent(warp, p), bent(warp, q)
    middle, _ = bent(warp, (p + q) * 0.5)
    sag, span = abs(middle - (start + end) * 0.5), abs(end - start)
    longest = where(sees_start ^ sees_end, _SHORTEST_PIECE, Float(_LONGEST_PIECE))
    strays = (maximum(sag.x, sag.y) > _MOST_SAG) | (maximum(span.x, span.y) > longest)
    return start, end, bits(~strays), bits(sees_start & sees_end)
