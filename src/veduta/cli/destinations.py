"""Which file each output goes to, decided before anything slow is done."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import click

import veduta as vd
from veduta.engines.encoding import Encoding, as_format, choose_encodings, format_of
from veduta.engines.outputs import as_outputs
from veduta.formats.pictures.files import check_writable, write_whole

STREAM = Path("-")  # standard input or output


class Storage(NamedTuple):
    """The options that say what is written, and how."""

    outputs: tuple[str, ...]
    format: str | None
    depth_scale: float | None
    quality: int | None
    preview: bool


def plan_files(model: Path, out: Path, storage: Storage) -> dict[Path, Encoding]:
    """The files to write and how, or an error if they could not or should not be written."""
    if out != STREAM:
        check_writable(out)
    names = as_outputs(storage.outputs)
    format = as_format(storage.format or "png") if storage.format or out == STREAM else format_of(out)
    details = storage.depth_scale, storage.quality, storage.preview
    if len(names) == 1 or format == "npz":
        files = {out: Encoding(format, names[0], *details)}
    elif out == STREAM:
        raise vd.SceneError("standard output takes one file; choose one of --outputs, or give --format npz")
    else:
        files = {}
        for name, encoding in choose_encodings(names, format, *details).items():
            path = out if name == "color" else out.with_stem(f"{out.stem}_{name}")
            files[path if encoding.format == format else path.with_suffix(f".{encoding.format}")] = encoding
    if out == STREAM:
        if sys.stdout.isatty():
            raise vd.SceneError("standard output is a terminal; send it to a file or a program, or name a file with -o")
        return files
    for path in files:
        check_writable(path)
        if path.exists() and model.exists() and path.samefile(model):
            raise vd.SceneError(f"{path} is the model itself; choose another name with -o")
    return files


def protect_textures(scene: vd.Scene, paths: Iterable[Path]) -> None:
    """Refuse to replace a picture that the model uses, as `duck.obj -o duck.png` easily would."""
    materials, environment = scene.flatten().layout.materials, scene.environment
    sources = [texture.image for material in materials for texture in material.textures.values()]
    sources += [environment.panorama.content] if environment else []
    images = [image for image in sources if isinstance(image, bytes)]
    for path in filter(Path.is_file, paths):
        if path.stat().st_size in map(len, images) and path.read_bytes() in images:
            raise vd.SceneError(f"{path} is one of the model's textures; choose another name with -o")


def write_files(frame: vd.Frame, files: dict[Path, Encoding]) -> None:
    """Write the planned files. All are encoded first, so a value that does not fit leaves no mixed set behind."""
    arrays = {name: getattr(frame, name) for name in frame.outputs}
    contents = {path: encoding.encode(arrays) for path, encoding in files.items()}
    for path, data in contents.items():
        if path == STREAM:
            with click.open_file("-", "wb") as stream:
                stream.write(data)
                stream.flush()
        else:
            write_whole(path, data)
