"""Runs the path tracer on the threads, pass after pass, until the picture has its samples or its time is up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING

from veduta.engines.direct import shade_directly
from veduta.engines.film import load_film
from veduta.engines.path.denoising import denoised
from veduta.engines.path.developing import shade_marks, show_paths
from veduta.engines.path.emitters import DARK, scene_emitters
from veduta.engines.path.jobs import Job
from veduta.engines.path.plates import new_plate
from veduta.engines.path.waves import Pool, expose_tile, new_pool
from veduta.engines.settings import Settings
from veduta.engines.shots import Shot
from veduta.packing.lenses import PackedLens
from veduta.packing.skies import studio_sky
from veduta.packing.world import PackedScene
from veduta.simd.pool import side_by_side

if TYPE_CHECKING:
    from veduta.engines.frame import Frame

_LARGEST_PASS = 64  # samples
_REPORT_SECONDS = 0.1
_STUDIO_DIMMING = 0.72  # so that matte surfaces are as bright as in the other engines
_spare_pools: list[Pool] = []


@dataclass(frozen=True)
class Progress:
    """How far the path tracer has come."""

    samples: int
    """That every pixel has."""
    fraction: float
    """Of the samples or of the time, whichever is further."""
    frame: Callable[[], "Frame"]
    """Makes the picture so far."""


def expose(
    shot: Shot, scene: PackedScene, lens: PackedLens, settings: Settings, develop: Callable[[bool], "Frame"]
) -> "Frame":
    """Trace the paths of a frame. `develop` makes its picture, and is told whether that is the last."""
    assert settings.path is not None
    path, job = settings.path, _new_job(shot, scene, lens, settings)
    plate = job.held("plate")
    counts = plate.held("counts").ravel()

    def picture(is_last: bool = False) -> "Frame":
        shot.set(plate=denoised(plate) if path.denoise else plate)
        return develop(is_last)

    expose_tile.load()
    start = perf_counter()
    for samples in _passes(path.samples):
        tiles = iter(range(len(counts)))
        while (done := int(counts[-1])) < samples:
            # Every pixel gets one sample, however soon it is told to stop.
            left = path.seconds - (perf_counter() - start) if done else inf
            _run(job, tiles, samples - done, min(left, _REPORT_SECONDS), min(settings.threads, len(counts)))
            fraction = max(counts.mean() / path.samples, (perf_counter() - start) / path.seconds)
            is_stopped = path.on_progress and path.on_progress(Progress(int(counts[-1]), min(fraction, 1.0), picture))
            if (is_stopped or fraction >= 1) and counts[-1]:
                return picture(True)
    return picture(True)


def _passes(samples: int) -> Iterator[int]:
    """How many samples each pixel has after each pass. Early passes are short, so that a picture is soon whole."""
    done = 0
    while done < samples:
        done = min(done + min(max(done, 1), _LARGEST_PASS), samples)
        yield done


def _run(job: Job, tiles: Iterator[int], samples: int, seconds: float, threads: int) -> None:
    """Expose tiles until they or the time run out."""
    deadline = perf_counter() + seconds

    def work(_: int) -> None:
        try:
            pool = _spare_pools.pop()
        except IndexError:
            pool = new_pool()
        for tile in tiles:
            expose_tile.run(job, pool, tile, samples)
            if perf_counter() > deadline:
                break
        _spare_pools.append(pool)

    side_by_side(work, threads)


def _new_job(shot: Shot, scene: PackedScene, lens: PackedLens, settings: Settings) -> Job:
    assert settings.path is not None
    path, emitters, world = settings.path, scene_emitters(scene), shot.held("world")
    lamps, ambient = world.held("lamps"), scene.lighting.ambient
    if scene.lighting.follows_camera:  # for paths, the studio's panorama is all of its light
        lamps, ambient = None, (0, 0, 0)
        if emitters.held("is_lighting"):
            world.set(sky=None, lamps=lamps, ambient=ambient)
        else:
            world.set(sky=studio_sky(lens.view, True, _STUDIO_DIMMING))
    shot.set(show_paths=show_paths, film=load_film((), settings.size, settings.look)[0])
    if settings.samples:  # for lines, points and users' shaders, which are lit as the ray engine lights them
        shot.set(shade_directly=shade_directly, shade=shade_marks)
    return Job(
        shot=shot,
        plate=new_plate(settings.size, path.denoise),
        emitters=emitters,
        lamps=lamps,
        ambient=ambient,
        bounces=path.bounces,
        seed=hash((settings.seed, 0)) % 2**31,
        aperture=min(path.aperture * scene.scale, 1e30),
        focus=min(max(path.focus * scene.scale, 1e-30), 1e30),
        has_ground=bool(shot.held("ground_up")),
        has_coats=scene.contents.traits["is_coated"].any(),
        finds_light=bool(world.held("sky") or any(ambient) or (emitters.held("firsts") != DARK).any()),
    )
