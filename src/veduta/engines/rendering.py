"""`render`: checks its arguments, fills in the defaults, and hands over to an engine."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from veduta.arguments import as_choice, as_flag, as_integer, as_non_negative
from veduta.engines.diagnosis import why_empty
from veduta.engines.film import TONE_MAPS, Look
from veduta.engines.frame import Frame
from veduta.engines.outputs import as_outputs
from veduta.engines.settings import (
    DEFAULT_SAMPLES,
    Settings,
    as_bounces,
    as_ground,
    as_occlusion,
    as_path_settings,
    as_samples,
)
from veduta.engines.shooting import LIGHT_OUTPUTS, Shooting
from veduta.engines.viewpoints import as_viewpoint
from veduta.errors import collect_warnings, warn
from veduta.packing.world import Detail, pack_scene
from veduta.scene.cameras import Camera
from veduta.scene.graph import Scene, as_scene
from veduta.simd.pool import thread_count

if TYPE_CHECKING:
    from veduta.engines.path.exposing import Progress

ENGINES = ("raster", "ray", "path")


def render(
    scene: Any,
    camera: Camera | None = None,
    *,
    size: tuple[int, int] | None = None,
    engine: str = "raster",
    samples: int | None = None,
    outputs: str | Iterable[str] = ("color",),
    threads: int | None = None,
    shadows: bool | None = None,
    ground: str | float | None = None,
    ambient_occlusion: bool | float = False,
    bounces: int | None = None,
    seed: int = 0,
    exposure: float = 1.0,
    tone_map: str = "auto",
    seconds: float | None = None,
    denoise: bool = False,
    aperture: float = 0.0,
    focus: float | None = None,
    on_progress: "Callable[[Progress], object] | None" = None,
) -> Frame:
    """Draw a scene, or anything that `Scene.add` takes.

    Without a `camera`, the whole scene is framed. `size` is (width, height): by default the camera's own, or 800x600.
    `samples` is 1, 4 (the default) or 16 for each pixel, and smooths only `color` and `radiance`.
    `engine` is "raster", or "ray", which adds mirrors. Rays go through glass and off mirrors up to `bounces` times.
    `shadows` are on by default with the ray engine or a ground. `ground="shadow"` stands the scene on a floor that
    shows only its shadows; a number puts that floor at a height. `ambient_occlusion` is True, or how far away a surface
    can still block ambient light. `seed` changes the grain of that and of soft shadows.
    Light is multiplied by `exposure` and then tone-mapped: "neutral" eases highlights toward white, "aces" looks like
    film, "none" clips, and "auto" is "neutral" if any material is `PBR`.

    `engine="path"` follows all the ways that light goes. It takes any number of `samples` (64), or as many as fit in
    `seconds`. `denoise` removes the grain. `aperture` is the radius of a lens that is sharp at the depth `focus`.
    `on_progress` is called with a `Progress` ten times a second, and can return True to stop early.
    """
    # Check the arguments, before any slow work.
    scene, outputs, threads = as_scene(scene), as_outputs(outputs), thread_count(threads)
    as_choice(engine, "engine", ENGINES)
    as_choice(tone_map, "tone_map", ("auto", *TONE_MAPS))
    path = as_path_settings(engine, samples, bounces, seconds, denoise, aperture, focus, on_progress)
    samples, bounces = (0, 0) if path else (as_samples(samples), as_bounces(bounces))
    shadows = (engine != "raster" or ground is not None) if shadows is None else as_flag(shadows, "shadows")
    exposure, occlusion = as_non_negative(exposure, "exposure"), as_occlusion(ambient_occlusion)
    seed, floor = as_integer(seed, "seed", 0, 2**63 - 2), as_ground(ground, scene)
    camera, size = as_viewpoint(scene, camera, size)

    # Fill in the defaults that depend on what the scene holds.
    flat, wants_light = scene.flatten(), not LIGHT_OUTPUTS.isdisjoint(outputs)
    packed = pack_scene(scene, flat, _detail_for(outputs), threads)
    contents = packed.contents
    if tone_map == "auto":
        tone_map = "neutral" if contents.has_pbr else "none"
    if path and (contents.has_marks or contents.traits["has_program"].any()):
        samples = DEFAULT_SAMPLES  # these are shaded as in the ray engine
    if path and path.aperture and not path.focus:
        path = path._replace(focus=_middle_depth(scene, camera, size))

    settings = Settings(
        size,
        outputs,
        samples if wants_light else 0,
        threads,
        Look(scene.background, scene.linear_light, exposure, tone_map),
        engine,
        shadows=shadows,
        bounces=bounces,
        occlusion=occlusion,
        ground=floor,
        seed=seed,
        is_distorted=camera.distortion is not None,
        has_glass=contents.has_glass,
        path=path if wants_light else None,
    )
    shooting = Shooting(flat, packed, camera, settings)

    def develop(is_last: bool = True) -> Frame:
        arrays, shows_something = shooting.develop()
        if is_last and not shows_something:
            warn(f"the frame shows nothing: {why_empty(flat, camera, size)}")
        return Frame(arrays, camera, flat.layout.nodes_by_id)

    if settings.path is None:
        return develop()
    from veduta.engines.path.exposing import expose

    return expose(shooting, settings.path, develop)


def _detail_for(outputs: tuple[str, ...]) -> Detail:
    if not {*LIGHT_OUTPUTS, "albedo"}.isdisjoint(outputs):
        return Detail.COLORS
    return Detail.NORMALS if "normal" in outputs or "camera_normal" in outputs else Detail.OUTLINES


def _middle_depth(scene: Scene, camera: Camera, size: tuple[int, int]) -> float:
    """The depth of what is seen nearest the middle of the picture."""
    with collect_warnings():
        depth = render(scene, camera, size=size, outputs="depth").depth
    rows, columns = depth.nonzero()
    if not len(rows):
        return 1.0
    nearest = np.argmin((rows - size[1] // 2) ** 2 + (columns - size[0] // 2) ** 2)
    return float(depth[rows[nearest], columns[nearest]])
