"""What the kernels of one frame share, and what each thread has to itself."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from veduta.engines.film import Film, Sums
from veduta.engines.path.plates import Plate
from veduta.packing.lenses import Lens, bent_rays, pixel_rays
from veduta.packing.world import World
from veduta.raster.culling import Batch
from veduta.raster.drawing import draw_tile, may_draw
from veduta.raster.tiles import BLOCKS, LAYERS, SUBPIXELS, Samples, Seen, Tile, pixel_centers
from veduta.shading.hits import Hits
from veduta.simd.kernels import inline
from veduta.simd.lanes import WIDTH, Float, Float4, Int, Vec3
from veduta.simd.memory import Array, Int32, Uniform3
from veduta.simd.records import Record, aligned_empty
from veduta.tracing.scene_trees import Tracer


class Shaded(Record):
    """The light that comes back along sixteen rays."""

    light: Vec3
    alpha: Float
    unlit: Int  # 1 where it must reach the picture unchanged


class Shot(Record):
    world: World
    lens: Lens
    film: Film
    batch: Batch
    view_axes: Annotated[Array[Float4], 3]  # the columns of the matrix that takes a normal to the camera's space

    tile_side: int
    next_tile: Array[int]
    samples: int  # the planes that make colour; they come first
    data_plane: int  # the plane that the other outputs read, or -1

    # What needs rays.
    tracer: Tracer
    shades_every_sample: bool
    is_shaded_by_sample: Array[Int32]  # by instance, where not all are; empty if none is
    shadows: bool
    has_soft_lamps: bool
    mirrors: bool  # if not, only glass sends rays on
    bounces: int
    soft_rays: int  # the most that a pixel sends toward one soft light
    seed: int
    occlusion_reach: float
    ground_up: Uniform3
    ground_height: float  # from the pivot

    sky_is_shown: bool
    plate: Plate

    # Stages. Each is left unset, and so never compiled, unless the frame needs it.
    shade: Callable[["Shot", Hits, int, Shaded], int]
    light_physically: Callable[..., int]
    light_by_sky: Callable[..., int]
    shade_directly: Callable[["Shot", Hits, int, Shaded], int]
    show_paths: Callable[..., int]
    show_sky: Callable[..., int]
    shade_opaque: Callable[..., int]
    blend_layers: Callable[..., int]
    write_surfaces: Callable[..., int]
    trace_tile: Callable[..., int]
    see_lamp: Callable[..., int]
    see_sky: Callable[..., int]
    see_surroundings: Callable[..., int]
    shade_ground: Callable[..., int]


class Workspace(Record):
    """One thread's memory, which is kept from frame to frame."""

    tile: Tile
    sums: Array[Sums]  # by block
    through: Array[Float]  # by slot: how much of the light behind the layers so far gets through them
    stroke_alphas: Array[Float]  # by slot: the most alpha that the last layer's line has had there
    has_layers: bool  # if not, `through` is not set, and all light gets through


def new_workspace(pattern: NDArray[np.int32], with_layers: bool) -> Workspace:
    """Room for a tile whose planes are at these places in a pixel."""
    slots, spots = BLOCKS * len(pattern), pattern[:, :2]
    box = [*spots.min(axis=0, initial=SUBPIXELS), *spots.max(axis=0, initial=0)]
    tile = Tile(pattern=pattern, pattern_box=box, nearest=Samples.scratch(slots))
    workspace = Workspace(tile=tile, sums=Sums.scratch(BLOCKS))
    if with_layers:
        tile.set(layers=Samples.scratch(LAYERS * slots), peeled=Samples.scratch(slots))
        tile.set(layer_counts=aligned_empty(slots, np.int32))
        through, stroke_alphas = aligned_empty((2, slots, WIDTH), np.float32)
        workspace.set(through=through, stroke_alphas=stroke_alphas)
    return workspace


@inline
def find_visible(shot: Shot, tile: Tile, see_through: bool) -> None:
    """Fill `tile.nearest` or `tile.layers`. Lines and points have no size in space, so they are always rasterized."""
    if shot.trace_tile:
        shot.trace_tile(shot, tile, int(see_through))
    draw_tile(shot.batch, tile, see_through)


@inline
def may_be_visible(shot: Shot, tile: Tile, see_through: bool) -> bool:
    return bool(shot.trace_tile) or may_draw(shot.batch, tile, see_through) != 0


@inline
def start_footprints(lens: Lens, hits: Hits) -> None:
    """Set the part of `hits` that all camera rays share."""
    hits.across, hits.down = lens.across, lens.down
    hits.width, hits.growth = Float(not lens.perspective), Float(lens.perspective)


@inline
def aim(lens: Lens, hits: Hits, x: Float, y: Float, instance: Int, face: Int) -> None:
    """Set the rest, for faces that are seen at these points of the picture."""
    if lens.straighten:
        hits.origin = Vec3(0.0)
        hits.direction, hits.across, hits.down = bent_rays(lens, x, y)
    else:
        hits.origin, hits.direction = pixel_rays(lens, x, y)
    hits.instance, hits.face = instance, face


@inline
def aim_at_centers(lens: Lens, hits: Hits, tile: Tile, block: int, seen: Seen) -> None:
    x, y = pixel_centers(tile, block)
    aim(lens, hits, x, y, seen.instance, seen.face)
