"""Assembles the records and stages of one frame, and runs them on the threads."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.engines.blending import blend_layers
from veduta.engines.data import SURFACE_OUTPUTS, write_surfaces
from veduta.engines.direct import shade_directly
from veduta.engines.film import load_film
from veduta.engines.opaque import shade_opaque
from veduta.engines.patterns import sample_pattern
from veduta.engines.settings import Settings
from veduta.engines.shots import Shot, Workspace, new_workspace
from veduta.engines.tiling import render_tiles
from veduta.packing.lenses import PackedLens
from veduta.packing.world import PackedScene, World
from veduta.raster.clusters import cluster_table
from veduta.raster.drawing import prepare_batch
from veduta.scene.cameras import Camera
from veduta.scene.flattening import FlatScene
from veduta.simd.pool import new_counter, side_by_side

LIGHT_OUTPUTS = frozenset({"color", "radiance"})
_TILES_AT_A_TIME = 256
_RAY_EFFORT = 8  # what a sample costs with rays, against one without
_EFFORT_FOR_A_THREAD = 20_000  # samples and faces; waking a thread for less costs more than it saves

_spare_workspaces: dict[tuple[int, int, bool], list[Workspace]] = {}


def shoot(
    flat: FlatScene, scene: PackedScene, camera: Camera, settings: Settings
) -> tuple[dict[str, NDArray[Any]], bool]:
    """The outputs' arrays, and whether they show anything."""
    contents, outputs = scene.contents, set(settings.outputs)
    lens = PackedLens(camera, settings.size, scene.scale)
    world = scene.world(
        lens.pivot,
        lamps=scene.lighting.lamps_for(lens.view),
        exact_spheres=settings.engine == "ray",
        is_precise=settings.needs_rays or scene.lighting.has_local_lamps or "position" in outputs,
    )
    table = cluster_table(contents, marks_only=settings.sees_by_rays)
    film, arrays = load_film(settings.outputs, settings.size, settings.look)

    # With one sample, colour and data share a plane, unless blended surfaces make them see different things.
    samples, wants_data = settings.samples, not outputs <= LIGHT_OUTPUTS
    pattern = sample_pattern(samples, wants_data and (samples != 1 or bool(contents.has_blending)))
    shot = Shot(
        world=world,
        lens=lens.record,
        film=film,
        batch=prepare_batch(scene, table, world, lens),
        tile_side=settings.tile_side,
        samples=samples,
        data_plane=len(pattern) - 1 if wants_data else -1,
    )
    if samples:
        shot.set(shade=shade_directly, shade_opaque=shade_opaque)
        if contents.has_pbr or scene.lighting.environment is not None:
            _add_sky_stages(shot, world, scene, lens, settings)
    if contents.has_see_through:
        shot.set(blend_layers=blend_layers)
    if outputs & SURFACE_OUTPUTS:
        normal_axes = np.linalg.inv(lens.view[:3, :3])  # its rows are the columns of its transpose
        shot.set(
            write_surfaces=write_surfaces, view_axes=np.pad(normal_axes / abs(normal_axes).max(), ((0, 0), (0, 1)))
        )
    if settings.needs_rays:
        from veduta.engines.ray_stages import add_ray_stages

        add_ray_stages(shot, flat, scene, lens, settings)

    width, height = settings.size
    effort = (width * height * len(pattern) + table.face_count) * (_RAY_EFFORT if settings.needs_rays else 1)
    threads = min(settings.threads, 1 + effort // _EFFORT_FOR_A_THREAD)
    return arrays, _run(shot, settings, threads, pattern, contents.has_see_through)


def _add_sky_stages(shot: Shot, world: World, scene: PackedScene, lens: PackedLens, settings: Settings) -> None:
    from veduta.engines.backdrop import light_by_sky, show_sky
    from veduta.engines.physical import light_physically
    from veduta.shading.albedos import albedo_table

    environment, has_pbr = scene.lighting.environment, scene.contents.has_pbr
    world.set(sky=scene.lighting.sky_for(lens.view, has_pbr, settings.needs_rays and environment is not None))
    if has_pbr:
        world.set(albedos=albedo_table())
        shot.set(light_physically=light_physically)
    if environment is not None:
        shot.set(light_by_sky=light_by_sky, show_sky=show_sky if environment.background else None)


def _run(shot: Shot, settings: Settings, threads: int, pattern: NDArray[np.int32], with_layers: bool) -> bool:
    spare = _spare_workspaces.setdefault((settings.samples, len(pattern), with_layers), [])
    tiles, next_tile, shown = prod(-(-side // settings.tile_side) for side in settings.size), new_counter(), []
    shot.set(next_tile=next_tile)

    def work(_: int) -> None:
        try:
            workspace = spare.pop()
        except IndexError:
            workspace = new_workspace(pattern, with_layers)
        try:
            # Python sees Ctrl-C only between kernels, so they come back now and then.
            while next_tile[0] < tiles:
                shown.append(render_tiles.run(shot, workspace, 1 if settings.needs_rays else _TILES_AT_A_TIME))
        except BaseException:
            next_tile[0] = tiles
            raise
        spare.append(workspace)

    side_by_side(work, threads)
    return any(shown)
