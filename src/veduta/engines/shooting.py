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
from veduta.packing.world import Contents, PackedScene, World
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


class Shooting:
    """One frame, assembled. It can be developed more than once, as the path tracer refines it."""

    def __init__(self, flat: FlatScene, scene: PackedScene, camera: Camera, settings: Settings) -> None:
        contents, outputs, samples = scene.contents, set(settings.outputs), settings.samples
        self.lens = lens = PackedLens(camera, settings.size, scene.scale)
        world = scene.world(
            lens.pivot,
            lamps=scene.lighting.lamps_for(lens.view),
            exact_spheres=_has_exact_spheres(contents, settings),
            is_precise=settings.needs_rays or scene.lighting.has_local_lamps or "position" in outputs,
        )
        table = cluster_table(contents, marks_only=settings.sees_by_rays)

        # With one sample, colour and data share a plane, unless blended surfaces make them see different things.
        wants_data = not outputs <= LIGHT_OUTPUTS
        self._pattern = sample_pattern(samples, wants_data and (samples != 1 or bool(contents.has_blending)))
        self.shot = shot = Shot(
            world=world,
            lens=lens.record,
            batch=prepare_batch(scene, table, world, lens),
            tile_side=settings.tile_side,
            samples=samples,
            data_plane=len(self._pattern) - 1 if wants_data else -1,
        )
        if samples:
            shot.set(shade=shade_directly, shade_opaque=shade_opaque)
        if settings.wants_light and (contents.has_pbr or scene.lighting.environment is not None):
            _add_sky_stages(shot, world, scene, lens, settings)
        if contents.has_see_through and len(self._pattern):
            shot.set(blend_layers=blend_layers)
        if outputs & SURFACE_OUTPUTS:
            normal_axes = np.linalg.inv(lens.view[:3, :3])  # its rows are the columns of its transpose
            view_axes = np.pad(normal_axes / abs(normal_axes).max(), ((0, 0), (0, 1)))
            shot.set(write_surfaces=write_surfaces, view_axes=view_axes)
        if settings.needs_rays:
            from veduta.engines.ray_stages import add_ray_stages

            contents.textures.decode_all(settings.threads)  # such a frame is too dear to draw twice
            add_ray_stages(shot, flat, scene, lens, settings)

        effort = prod(settings.size) * max(len(self._pattern), 1) + table.face_count
        effort *= _RAY_EFFORT if settings.needs_rays else 1
        self._threads = min(settings.threads, 1 + effort // _EFFORT_FOR_A_THREAD)
        self._settings, self._with_layers, self._textures = settings, contents.has_see_through, contents.textures

    def develop(self) -> tuple[dict[str, NDArray[Any]], bool]:
        """The outputs' arrays, and whether they show anything."""
        return self._textures.supply(self._draw, self._settings.threads)

    def _draw(self) -> tuple[dict[str, NDArray[Any]], bool]:
        settings = self._settings
        film, arrays = load_film(settings.outputs, settings.size, settings.look)
        return arrays, _run(self.shot.set(film=film), settings, self._threads, self._pattern, self._with_layers)


def shoot(
    flat: FlatScene, scene: PackedScene, camera: Camera, settings: Settings
) -> tuple[dict[str, NDArray[Any]], bool]:
    """Assemble a frame and develop it."""
    return Shooting(flat, scene, camera, settings).develop()


def _has_exact_spheres(contents: Contents, settings: Settings) -> bool:
    """The path tracer samples lights by their triangles, so a glowing sphere must be a mesh."""
    if settings.engine == "path":
        return not contents.radii[contents.traits["glow"] > 0].any()
    return settings.engine == "ray"


def _add_sky_stages(shot: Shot, world: World, scene: PackedScene, lens: PackedLens, settings: Settings) -> None:
    from veduta.engines.backdrop import light_by_sky, show_sky
    from veduta.engines.physical import light_physically
    from veduta.shading.albedos import albedo_table

    environment, has_pbr = scene.lighting.environment, scene.contents.has_pbr
    world.set(sky=scene.lighting.sky_for(lens.view, has_pbr, settings.needs_rays and environment is not None))
    shot.set(sky_is_shown=environment is not None and environment.background)
    if has_pbr:
        world.set(albedos=albedo_table())
    if not settings.samples:
        return
    if has_pbr:
        shot.set(light_physically=light_physically)
    if environment is not None:
        shot.set(light_by_sky=light_by_sky, show_sky=show_sky if environment.background and not settings.path else None)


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
