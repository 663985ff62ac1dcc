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
from veduta.packing.world import Contents, PackedScene
from veduta.raster.clusters import cluster_table
from veduta.raster.drawing import prepare_batch
from veduta.scene.cameras import Camera
from veduta.scene.flattening import FlatScene
from veduta.simd.pool import new_counter, side_by_side, take_spare
from veduta.tracing.scene_trees import scene_tracer

LIGHT_OUTPUTS = frozenset({"color", "radiance"})
_TILES_AT_A_TIME = 256
_RAY_EFFORT = 8  # what a sample costs with rays, against one without
_EFFORT_FOR_A_THREAD = 20_000  # samples and faces; waking a thread for less costs more than it saves

_spare_workspaces: dict[tuple[int, int, bool], list[Workspace]] = {}


class Shooting:
    """One frame, assembled. It can be developed more than once, as the path tracer refines it."""

    def __init__(self, flat: FlatScene, scene: PackedScene, camera: Camera, settings: Settings) -> None:
        self.scene, self.settings = scene, settings
        contents, outputs, samples = scene.contents, set(settings.outputs), settings.samples

        # The scene, as this camera sees it.
        self.lens = lens = PackedLens(camera, settings.size, scene.scale)
        exact_spheres = _has_exact_spheres(contents, settings)
        self.world = scene.world(
            lens.pivot,
            lamps=scene.lighting.lamps_for(lens.view),
            exact_spheres=exact_spheres,
            is_precise=settings.needs_rays or scene.lighting.has_local_lamps or "position" in outputs,
        )
        table = cluster_table(contents, marks_only=settings.sees_by_rays, threads=settings.threads)

        # With one sample, colour and data share a plane, unless blended surfaces make them see different things.
        wants_data = not outputs <= LIGHT_OUTPUTS
        self._pattern = sample_pattern(samples, wants_data and (samples != 1 or contents.has_blending))
        self.shot = shot = Shot(
            world=self.world,
            lens=lens.record,
            batch=prepare_batch(scene, table, self.world, lens),
            tile_side=settings.tile_side,
            samples=samples,
            data_plane=len(self._pattern) - 1 if wants_data else -1,
        )

        # Only the stages that it needs.
        if samples:
            shot.set(shade=shade_directly, shade_opaque=shade_opaque)
        if settings.wants_light and (contents.has_pbr or scene.lighting.environment is not None):
            self._add_sky_stages()
        if contents.has_see_through and len(self._pattern):
            shot.set(blend_layers=blend_layers)
        if outputs & SURFACE_OUTPUTS:
            shot.set(write_surfaces=write_surfaces, view_axes=_normal_axes(lens.view))
        if settings.needs_rays:
            from veduta.engines.ray_stages import add_ray_stages

            contents.textures.decode_all(settings.threads)  # such a frame is too dear to draw twice
            shot.set(tracer=scene_tracer(flat.layout, scene, exact_spheres, settings.threads))
            add_ray_stages(shot, self.world, scene, lens, settings)

        effort = prod(settings.size) * max(len(self._pattern), 1) + table.face_count
        effort *= _RAY_EFFORT if settings.needs_rays else 1
        self._threads = min(settings.threads, 1 + effort // _EFFORT_FOR_A_THREAD)

    def _add_sky_stages(self) -> None:
        from veduta.engines.backdrop import light_by_sky, show_sky
        from veduta.engines.physical import light_physically
        from veduta.shading.albedos import albedo_table

        lighting, has_pbr, settings = self.scene.lighting, self.scene.contents.has_pbr, self.settings
        has_environment = lighting.environment is not None
        self.world.set(sky=lighting.sky_for(self.lens.view, has_pbr, settings.needs_rays and has_environment))
        self.shot.set(sky_is_shown=lighting.shows_environment)
        if has_pbr:
            self.world.set(albedos=albedo_table())
        if has_pbr and settings.samples:
            self.shot.set(light_physically=light_physically)
        if has_environment and settings.samples:
            self.shot.set(light_by_sky=light_by_sky)
        if lighting.shows_environment and settings.draws_backdrop:
            self.shot.set(show_sky=show_sky)

    def develop(self) -> tuple[dict[str, NDArray[Any]], bool]:
        """The outputs' arrays, and whether they show anything."""
        return self.scene.contents.textures.supply(self._draw, self.settings.threads)

    def _draw(self) -> tuple[dict[str, NDArray[Any]], bool]:
        settings, with_layers = self.settings, self.scene.contents.has_see_through
        film, arrays = load_film(settings.outputs, settings.size, settings.look)
        tiles, next_tile, shown = prod(-(-side // settings.tile_side) for side in settings.size), new_counter(), []
        shot = self.shot.set(film=film, next_tile=next_tile)
        spare = _spare_workspaces.setdefault((settings.samples, len(self._pattern), with_layers), [])

        def work(_: int) -> None:
            workspace = take_spare(spare) or new_workspace(self._pattern, with_layers)
            try:
                # Python sees Ctrl-C only between kernels, so they come back now and then.
                while next_tile[0] < tiles:
                    shown.append(render_tiles.run(shot, workspace, 1 if settings.needs_rays else _TILES_AT_A_TIME))
            except BaseException:
                next_tile[0] = tiles
                raise
            spare.append(workspace)

        side_by_side(work, self._threads)
        return arrays, any(shown)


def _has_exact_spheres(contents: Contents, settings: Settings) -> bool:
    """The path tracer samples lights by their triangles, so a glowing sphere must be a mesh."""
    if settings.engine == "path":
        return not contents.radii[contents.traits["glow"] > 0].any()
    return settings.engine == "ray"


def _normal_axes(view_from_world: NDArray[np.float64]) -> NDArray[np.float64]:
    """`Shot.view_axes`. Normals go by the inverse's transpose, whose columns are the inverse's rows."""
    rows = np.linalg.inv(view_from_world[:3, :3])
    return np.pad(rows / abs(rows).max(), ((0, 0), (0, 1)))
