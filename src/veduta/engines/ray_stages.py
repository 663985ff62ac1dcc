"""Adds to a frame whatever it needs rays for."""

import numpy as np

from veduta.engines.camera_rays import trace_tile
from veduta.engines.ground import shade_ground
from veduta.engines.settings import Settings
from veduta.engines.shadows import see_lamp, see_sky, see_surroundings
from veduta.engines.shots import Shot
from veduta.engines.whitted import shade_recursively
from veduta.packing.lenses import PackedLens
from veduta.packing.lights import Lighting
from veduta.packing.world import PackedScene, World
from veduta.tracing.passing import veil_table

_SOFT_RAYS = {1: 32, 4: 32, 16: 128}  # by samples
_BROAD_LAMP = 0.1  # a radius at a distance of 1; its shadows are a pixel soft, five pixels from what casts them
_OCCLUSION_REACH = 0.2  # of the scene's longest side


def add_ray_stages(shot: Shot, world: World, scene: PackedScene, lens: PackedLens, settings: Settings) -> None:
    """Fill in the parts of `shot` that use its tracer."""
    contents, is_traced = scene.contents, settings.engine == "ray"
    if settings.sees_by_rays:
        shot.set(trace_tile=trace_tile)
    if settings.ground is not None:
        height = settings.ground.height * scene.scale - float(lens.pivot @ settings.ground.up)
        shot.set(ground_up=settings.ground.up, ground_height=min(max(height, -1e38), 1e38))
    if settings.wants_light:
        world.set(veils=veil_table(scene))
    if not settings.samples:
        return

    bounces_light = contents.traits["bounces_light" if is_traced else "transmission"] & (settings.bounces > 0)
    if bounces_light.any():
        shot.set(shade=shade_recursively, bounces=settings.bounces, mirrors=is_traced)
    if settings.shadows or settings.ground is not None:
        shot.set(see_lamp=see_lamp, shadows=settings.shadows, has_soft_lamps=scene.lighting.lamps["size"].any())
        if scene.lighting.environment is not None:
            shot.set(see_sky=see_sky)
    if settings.occlusion:
        longest = float((scene.bounds[1] - scene.bounds[0]).max())
        reach = longest * _OCCLUSION_REACH if settings.occlusion is True else settings.occlusion * scene.scale
        shot.set(see_surroundings=see_surroundings, occlusion_reach=min(reach, 1e30))
    if settings.ground is not None and settings.draws_backdrop:
        shot.set(shade_ground=shade_ground)

    shot.set(soft_rays=_SOFT_RAYS[settings.samples], seed=settings.seed)

    # Where what rays find has sharp edges within a face, each sample is shaded by itself.
    is_sharp = bounces_light | (contents.radii > 0) & is_traced
    shot.set(
        shades_every_sample=_has_sharp_shadows(scene.lighting, settings),
        is_shaded_by_sample=is_sharp.astype(np.int32) if is_sharp.any() else None,
    )


def _has_sharp_shadows(lighting: Lighting, settings: Settings) -> bool:
    if not settings.shadows and settings.ground is None:
        return False
    is_broad = ~lighting.lamps["is_local"] & (lighting.lamps["size"] >= _BROAD_LAMP)
    return settings.samples == max(_SOFT_RAYS) or lighting.environment is not None or not is_broad.all()
