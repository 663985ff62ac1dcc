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
from veduta.engines.path.emitters import scene_emitters
from veduta.engines.path.jobs import Job
from veduta.engines.path.plates import PlateArrays
from veduta.engines.path.waves import Pool, expose_tile, new_pool
from veduta.engines.settings import PathSettings
from veduta.engines.shooting import Shooting
from veduta.packing.skies import studio_sky
from veduta.simd.pool import side_by_side, take_spare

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


def expose(shooting: Shooting, path: PathSettings, develop: Callable[[bool], "Frame"]) -> "Frame":
    """Trace the paths of a frame. `develop` makes its picture, and is told whether that is the last."""
    plate = PlateArrays.blank(shooting.settings.size, with_guides=path.denoise)
    job, counts = _new_job(shooting, path).set(plate=plate.record()), plate.counts.ravel()
    threads = min(shooting.settings.threads, len(counts))

    def picture(is_last: bool = False) -> "Frame":
        shooting.shot.set(plate=(denoised(plate) if path.denoise else plate).record())
        return develop(is_last)

    expose_tile.load()
    start = perf_counter()
    for samples in _passes(path.samples):
        tiles = iter(range(len(counts)))
        while (done := int(counts[-1])) < samples:
            # Every pixel gets one sample, however soon it is told to stop.
            left = path.seconds - (perf_counter() - start) if done else inf
            _run(job, tiles, samples - done, min(left, _REPORT_SECONDS), threads)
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
        pool = take_spare(_spare_pools) or new_pool()
        for tile in tiles:
            expose_tile.run(job, pool, tile, samples)
            if perf_counter() > deadline:
                break
        _spare_pools.append(pool)

    side_by_side(work, threads)


def _new_job(shooting: Shooting, path: PathSettings) -> Job:
    scene, settings, shot, world = shooting.scene, shooting.settings, shooting.shot, shooting.world
    emitters, lighting = scene_emitters(scene), scene.lighting

    # For paths, the studio's panorama is all of its light; and a scene that lights itself needs no studio.
    lamps, ambient, has_sky = lighting.lamps, lighting.ambient, lighting.environment is not None
    if lighting.follows_camera:
        lamps, ambient, has_sky = lamps[:0], (0, 0, 0), not emitters.is_lighting
        if has_sky:
            world.set(sky=studio_sky(shooting.lens.view, True, _STUDIO_DIMMING))
        else:
            world.set(sky=None, lamps=lamps, ambient=ambient)

    shot.set(show_paths=show_paths, film=load_film((), settings.size, settings.look)[0])
    if settings.samples:  # for lines, points and users' shaders, which are lit as the ray engine lights them
        shot.set(shade_directly=shade_directly, shade=shade_marks)
    return Job(
        shot=shot,
        emitters=emitters.record,
        lamps=lamps,
        ambient=ambient,
        bounces=path.bounces,
        seed=hash((settings.seed, 0)) % 2**31,
        aperture=min(path.aperture * scene.scale, 1e30),
        focus=min(max(path.focus * scene.scale, 1e-30), 1e30),
        has_ground=settings.ground is not None,
        has_coats=scene.contents.traits["is_coated"].any(),
        finds_light=has_sky or any(ambient) or emitters.any_glows,
    )
