"""The rasterizer's pipeline for one tile: groups, then clusters, then triangles."""

from veduta.packing.corners import Cluster
from veduta.packing.lenses import Lens, PackedLens, key_of_depth
from veduta.packing.world import PackedScene, World
from veduta.raster.bent_marks import draw_bent_marks, straighten_window
from veduta.raster.clipping import draw_clipped
from veduta.raster.clusters import ClusterTable
from veduta.raster.coverage import GUARD_BAND, draw_opaque, draw_see_through
from veduta.raster.culling import Batch, entry_of, first_lanes, list_groups, margin, widened
from veduta.raster.horizon import update_horizon
from veduta.raster.marks import draw_marks
from veduta.raster.projection import PLANES, Projection, boxes_within, set_far_plane, set_planes, to_lens, to_picture
from veduta.raster.tiles import FARTHEST, Tile, Triangles
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Double4, bits, each_bit, maximum, minimum
from veduta.simd.memory import local


def prepare_batch(scene: PackedScene, table: ClusterTable, world: World, lens: PackedLens) -> Batch:
    """Cull a scene, ready for `draw_tile`."""
    contents = scene.contents
    batch = Batch(
        world=world,
        lens=lens.record,
        shapes=table.rows,
        marks_only=table.marks_only,
        projections=Projection.scratch(len(scene.instances)),
        draw_opaque=draw_opaque,
        draw_see_through=draw_see_through if contents.has_see_through else None,
        draw_marks=draw_marks if contents.has_marks else None,
    ).keep(table)
    if lens.is_distorted and contents.has_marks:
        widest = float(contents.mark_widths.max()) + 1
        batch.set(draw_marks=draw_bent_marks, straighten_window=straighten_window, widest_margin=widest)
    list_groups(batch, table.group_count)
    return batch


@inline
def _groups_over(batch: Batch, tile: Tile, first: int, see_through: int) -> int:
    groups = batch.groups[first // WIDTH]
    across = (groups.left <= tile.window.z) & (groups.right >= tile.window.x)
    down = (groups.top <= tile.window.w) & (groups.bottom >= tile.window.y)
    wanted = (groups.see_through == see_through) & (groups.key >= tile.horizon)
    return bits(across & down & wanted) & first_lanes(batch.group_count - first)


@kernel
def may_draw(batch: Batch, tile: Tile, see_through: int) -> int:
    """Whether anything opaque, or anything see-through, comes near the tile."""
    for first in range(0, batch.group_count, WIDTH):  # noqa: SIM110
        if _groups_over(batch, tile, first, see_through):
            return True
    return False


@kernel
def draw_tile(batch: Batch, tile: Tile, see_through: int) -> None:
    """Draw the opaque instances into `tile.nearest`, or the see-through ones into `tile.layers`."""
    world, lens, planes = batch.world, batch.lens, local(Double4, PLANES)
    tile.draw, tile.instance = batch.draw_see_through if see_through else batch.draw_opaque, -1
    if batch.straighten_window:
        batch.straighten_window(tile, lens, batch.widest_margin)
    for first in range(0, batch.group_count, WIDTH):
        for place in each_bit(_groups_over(batch, tile, first, see_through)):
            entry = entry_of(batch.groups, first + place)
            projection = batch.projections[entry.instance]
            if entry.instance != tile.instance:
                _take_up(tile, world, lens, entry.instance)
                set_planes(planes, lens, projection, widened(tile.window, margin(world, entry.instance)))
            if tile.horizon > FARTHEST and world.mark_widths[entry.instance] == 0.0:
                set_far_plane(planes, projection, key_of_depth(lens, tile.horizon))

            shape, start = batch.shapes[world.instances[entry.instance].shape_number], WIDTH * entry.group
            near_tile = boxes_within(planes, shape.cluster_boxes[entry.group])
            for index in each_bit(near_tile & first_lanes(len(shape.clusters) - start)):
                if world.mark_widths[entry.instance] > 0.0:
                    batch.draw_marks(tile, world, lens, projection, shape.clusters[start + index])
                else:
                    _draw_triangles(tile, lens, projection, shape.clusters[start + index])
            if near_tile and not see_through:
                update_horizon(tile)


@inline
def _take_up(tile: Tile, world: World, lens: Lens, number: int) -> None:
    instance, is_surface = world.instances[number], world.mark_widths[number] == 0.0
    finish = instance.finish
    tile.instance = number
    tile.front_is_clockwise = finish.clockwise ^ instance.mirrored ^ lens.mirrored
    tile.cull_front, tile.cull_back = finish.cull_front & is_surface, finish.cull_back & is_surface


@inline
def _draw_triangles(tile: Tile, lens: Lens, projection: Projection, cluster: Cluster) -> None:
    # Project.
    triangles = local(Triangles)
    a, b, c = to_lens(projection, cluster.a), to_lens(projection, cluster.b), to_lens(projection, cluster.c)
    p, q, r = to_picture(lens, a), to_picture(lens, b), to_picture(lens, c)
    triangles.a, triangles.b, triangles.c, triangles.face = p, q, r, cluster.face

    # Draw those that lie between near and far and within the guard band; clip the rest.
    spread = maximum(abs(p), maximum(abs(q), abs(r)))
    deep_enough = minimum(a.z, minimum(b.z, c.z)) >= lens.safe_near
    near_enough = maximum(a.z, maximum(b.z, c.z)) <= lens.safe_far
    used, whole = bits(cluster.face >= 0), bits(deep_enough & near_enough & (maximum(spread.x, spread.y) <= GUARD_BAND))
    tile.draw(tile, triangles, used & whole)
    if used & ~whole:
        draw_clipped(tile, lens, projection, cluster, triangles, used & ~whole)
