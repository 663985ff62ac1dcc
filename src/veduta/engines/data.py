"""Writes the outputs that are not colour. Each reads the one sample at the pixel's centre."""

from veduta.engines.film import in_picture, write_numbers, write_vectors
from veduta.engines.shots import Shot, aim_at_centers, start_footprints
from veduta.packing.lenses import key_of_depth, pixel_rays
from veduta.raster.marks import lowered
from veduta.raster.tiles import Seen, Tile, pixel_centers, read
from veduta.shading.hits import NOTHING, Hits, Surface, next_run
from veduta.shading.surfaces import find_surface
from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import Float, Int, Vec3, bits, maximum, where
from veduta.simd.memory import Array, gather, local
from veduta.simd.vectors import length, normalize, transform_direction

SURFACE_OUTPUTS = frozenset({"normal", "camera_normal", "position", "albedo", "uv", "barycentric"})


@inline
def write_plain_data(shot: Shot, tile: Tile, block: int, seen: Seen) -> None:
    """The outputs that the visibility buffer holds already."""
    film, world, lens, hit = shot.film, shot.world, shot.lens, seen.instance != NOTHING
    depth, object_id = Float(0.0), Int(0)
    if bits(hit):
        instance, key = maximum(seen.instance, 0), seen.key
        if shot.batch.draw_marks:
            key = lowered(lens, key, gather(world.mark_widths, instance))
        depth = where(hit, key_of_depth(lens, key) * world.unit, 0.0)
        if len(film.object_id):
            object_id = where(hit, gather(world.object_ids, instance), 0)
    if len(film.depth):
        write_numbers(film, tile, block, film.depth, depth)
    if len(film.distance):
        x, y = pixel_centers(tile, block)
        _, direction = pixel_rays(lens, x, y)
        write_numbers(film, tile, block, film.distance, where(hit, depth * length(direction), 0.0))
    if len(film.object_id):
        write_numbers(film, tile, block, film.object_id, object_id)
    if len(film.face_id):
        write_numbers(film, tile, block, film.face_id, seen.face)


@kernel
def write_surfaces(shot: Shot, tile: Tile) -> None:
    """The outputs that need a look at the surface."""
    film, world, hits, surface = shot.film, shot.world, local(Hits), local(Surface)
    start_footprints(shot.lens, hits)
    for index in range(tile.block_count):
        block = tile.blocks[index]
        seen = read(tile.nearest[block * len(tile.pattern) + shot.data_plane])
        aim_at_centers(shot.lens, hits, tile, block, seen)
        lanes = bits(seen.instance != NOTHING) & in_picture(tile, block)
        while lanes:
            number, run = next_run(hits, lanes)
            lanes &= ~run
            find_surface(world, world.instances[number], hits, run, surface)
            b, c = surface.weight_b, surface.weight_c
            in_view = normalize(transform_direction(shot.view_axes, surface.normal))
            position = surface.position * world.unit + Vec3(world.pivot * world.unit)
            _write(shot, tile, block, film.normal, 3, surface.normal, run)
            _write(shot, tile, block, film.camera_normal, 3, in_view, run)
            _write(shot, tile, block, film.position, 3, position, run)
            _write(shot, tile, block, film.albedo, 3, surface.albedo, run)
            _write(shot, tile, block, film.uv, 2, Vec3(surface.u, surface.v, 0.0), run)
            _write(shot, tile, block, film.barycentric, 3, Vec3(1.0 - b - c, b, c), run)


@inline
def _write(shot: Shot, tile: Tile, block: int, output: Array[float], parts: int, values: Vec3, lanes: int) -> None:
    if len(output):
        write_vectors(shot.film, tile, block, output, parts, values, lanes)
