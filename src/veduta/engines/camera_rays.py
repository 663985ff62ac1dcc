"""Fills a tile's visibility buffer by rays, a block to a packet. From there on, the engines are one."""

from veduta.engines.shots import Shot
from veduta.packing.lenses import Lens, key_of_depth, pixel_rays
from veduta.raster.depth_test import keep_in_layers
from veduta.raster.tiles import FARTHEST, LAYERS, Seen, Tile, in_front, read, sample_points, write
from veduta.shading.hits import NOTHING, Hits
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import ALL_LANES, Float, Float4, Int, Vec3, bits, mask_of, maximum, minimum, where
from veduta.simd.memory import local
from veduta.simd.vectors import length
from veduta.tracing.scene_trees import GLASS, OPAQUE, SEE_THROUGH
from veduta.tracing.searches import FAR, Search, begin_search, pass_through
from veduta.tracing.walking import trace

_JUST_PAST = 1.0 + 2.0**-18  # lets a layer that ties with the opaque surface reach the depth test
_JUST_BEFORE = 2.0**-18


@kernel
def trace_tile(shot: Shot, tile: Tile, see_through: int) -> None:
    """Trace the opaque instances into `tile.nearest`, or the see-through ones into `tile.layers`."""
    lens, rays, search = shot.lens, local(Hits), local(Search)
    for index in range(tile.block_count):
        for plane in range(len(tile.pattern)):
            slot = tile.blocks[index] * len(tile.pattern) + plane
            x, y = sample_points(tile, tile.blocks[index], plane)
            first_depth = begin_camera_rays(shot, rays, search, x, y, SEE_THROUGH if see_through else OPAQUE | GLASS)
            if see_through:
                _trace_layers(shot, tile, slot, rays, search, first_depth)
            elif trace(shot.world, shot.tracer, rays, search, ALL_LANES):
                write(tile.nearest[slot], _seen(lens, rays, search, first_depth))


@inline
def begin_camera_rays(shot: Shot, rays: Hits, search: Search, x: Float, y: Float, kinds: int) -> Float:
    """Set the rays through points of the picture and their search, and return the depth that they start at."""
    near, far = _depth_range(shot.lens, x, y)
    first_depth = _aim_from_front(shot, rays, x, y, near)
    begin_search(search, kinds, near - first_depth, far - first_depth)
    search.culls = True
    return first_depth


@inline
def _depth_range(lens: Lens, x: Float, y: Float) -> tuple[Float, Float]:
    """Where each ray crosses the near and far planes."""
    if lens.safe_near < lens.safe_far:
        return Float(lens.safe_near), Float(lens.safe_far)
    near, far = Float(0.0 if lens.perspective else -FAR), Float(FAR)
    for index in range(2):
        plane = Float4(lens.depth_planes[index])
        slant = x * plane.x + y * plane.y
        slope, offset = (slant + plane.z, Float(plane.w)) if lens.perspective else (Float(plane.z), slant + plane.w)
        near = where(slope > 0.0, maximum(-offset / slope, near), near)
        far = where(slope < 0.0, minimum(-offset / slope, far), where((slope == 0.0) & (offset < 0.0), -FAR, far))
    return near, far


@inline
def _aim_from_front(shot: Shot, rays: Hits, x: Float, y: Float, near: Float) -> Float:
    """An orthographic view may begin behind its eye."""
    rays.origin, rays.direction = pixel_rays(shot.lens, x, y)
    if shot.lens.perspective:
        return Float(0.0)
    behind_all = length(Vec3(shot.world.pivot - shot.tracer.center) + rays.origin) + 2.0 * shot.tracer.size
    first_depth = maximum(minimum(near, 0.0), -behind_all / length(rays.direction))
    rays.origin += rays.direction * first_depth
    return first_depth


@inline
def _seen(lens: Lens, rays: Hits, search: Search, first_depth: Float) -> Seen:
    key = where(rays.instance != NOTHING, key_of_depth(lens, search.distance + first_depth), FARTHEST)
    return Seen(key, rays.instance, rays.face)


@inline
def _trace_layers(shot: Shot, tile: Tile, slot: int, rays: Hits, search: Search, first_depth: Float) -> None:
    """Go through one surface after another, until each ray ends or has found more than a pass can hold."""
    opaque, lanes, count = tile.nearest[slot], ALL_LANES, Int(0)
    to_opaque = (key_of_depth(shot.lens, opaque.key) - first_depth) * _JUST_PAST
    search.distance = end = where(opaque.instance != NOTHING, minimum(to_opaque, search.distance), search.distance)
    if tile.is_peeling:  # start a little before the last layer dealt with, and skip samples that are finished
        peeled = tile.peeled[slot]
        lanes = bits(peeled.instance != NOTHING)
        resume = key_of_depth(shot.lens, peeled.key) - first_depth
        search.after_distance = maximum(resume - (abs(resume) + abs(first_depth)) * _JUST_BEFORE, search.after_distance)
    while lanes:
        lanes = trace(shot.world, shot.tracer, rays, search, lanes)
        if not lanes:
            return
        seen = _seen(shot.lens, rays, search, first_depth)
        keep_in_layers(tile, slot, mask_of(lanes), seen)
        count += Int(in_front(read(tile.peeled[slot]), seen)) if tile.is_peeling else Int(1)
        lanes &= bits(count <= LAYERS)
        pass_through(search, rays, lanes, end)
