"""One model, from its file to a draft of its folder."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import numpy as np

from veduta import __version__
from veduta.batches.jobs import SUFFIXES, Job
from veduta.batches.manifest import Result
from veduta.batches.stamps import load_watched, stamp_of
from veduta.batches.transforms import TRANSFORMS, encode_transforms, frame_record, intrinsics
from veduta.batches.views import Orbit
from veduta.engines.encoding import LENGTHS
from veduta.engines.rendering import render
from veduta.errors import ModelError, collect_warnings
from veduta.scene.cameras import DEFAULT_SIZE
from veduta.scene.graph import Scene
from veduta.transform import Floats

PREVIEW = "preview.png"


def draw_model(job: Job, name: str, model: Path, draft: Path, threads: int) -> Result:
    """Write a model's files in `draft`. An `OSError` is the fault of that folder, and anything else the model's."""
    start, stamp, files = perf_counter(), stamp_of(model), {}
    if stamp is None and model.exists() and not model.is_file():
        raise ModelError(f"{model} is not a plain file")  # a pipe would be waited on for ever
    with collect_warnings() as warnings:
        scene, lookups = load_watched(model, job.root, lights=job.lights)
        for file, content in _files(job, name, *_staged(job, scene), threads):
            (draft / file).write_bytes(content)
            files[file] = hashlib.sha256(content).hexdigest()
    remarks, seconds = list(dict.fromkeys(warnings)), round(perf_counter() - start, 3)
    return Result(name, str(model), "done", None, remarks, seconds, __version__, job.key, stamp, lookups, files)


def _staged(job: Job, scene: Scene) -> tuple[Scene, Floats]:
    """The scene to draw, and world_from_model."""
    scene.variant = job.variant
    if job.time is not None and scene.animations:
        scene.animate(job.time, job.animation)
    for name, value in job.scene_fields.items():
        setattr(scene, name, value)
    if scene.bounds is None:
        raise ModelError("the model holds nothing to draw")
    if not job.normalize:
        return scene, np.eye(4)
    scene = scene.normalized()
    return scene, scene.children[0].world_from_local


def _files(job: Job, name: str, scene: Scene, world_from_model: Floats, threads: int) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, one view at a time. transforms.json comes last, so it marks a whole set."""
    cameras, outputs = job.views, tuple(name for each in job.encodings.values() for name in each.needs)
    if isinstance(cameras, Orbit):
        cameras = cameras.cameras(scene, job.size or DEFAULT_SIZE, f"{job.render_options.get('seed', 0)}:{name}")
    digits, frames, lenses = max(3, len(str(len(cameras) - 1))), [], []
    color = job.encodings.get("color")
    needs_preview = color is None or color.format not in ("png", "jpeg", "webp")  # the gallery must show something
    for index, camera in enumerate(cameras):
        frame = render(scene, camera, size=job.size, outputs=outputs, threads=threads, **job.render_options)
        arrays, files = {output: getattr(frame, output) for output in outputs}, {}
        for output, encoding in job.encodings.items():
            files[output] = f"{index:0{digits}}{'' if output == 'color' else f'_{output}'}{SUFFIXES[encoding.format]}"
            yield files[output], encoding.encode(arrays)
        if index == 0 and needs_preview:
            yield PREVIEW, frame.encode("png", "color" if color else outputs[0], preview=True)
        frames.append(frame_record(frame.camera, files))
        lenses.append(intrinsics(frame.camera, frame.size))

    assert scene.bounds is not None
    facts = {
        "name": name,
        "up": scene.up,
        "scale": float(world_from_model[0, 0]),
        "world_from_model": (world_from_model + 0.0).tolist(),
        "bounds": scene.bounds.tolist(),
    }
    if lengths := [job.encodings[output] for output in LENGTHS if output in outputs]:
        facts["depth_scale"] = float(lengths[0].depth_scale or 1)
    yield TRANSFORMS, encode_transforms(frames, lenses, outputs, facts)
