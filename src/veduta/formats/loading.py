"""`load`: from a path, bytes or a file object to a scene."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import IO

import numpy as np

from veduta.errors import ModelError, SceneError
from veduta.formats.detection import choose_format, stl_byte_order
from veduta.formats.references import References
from veduta.formats.source import Source
from veduta.formats.text import unmarked
from veduta.heap import keep_freed_blocks, making_many_objects
from veduta.scene.graph import Scene

# Each module has `read(source) -> Scene`, and is imported when its format is first met.
_READERS = {
    "gltf": "gltf.reading", "obj": "obj.reading", "ply": "ply.reading", "stl": "stl", "off": "off", "xyz": "xyz",
    "3mf": "threemf.reading", "dae": "dae.reading", "step": "step", "urdf": "urdf",
}  # fmt: skip


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes],
    *,
    format: str | None = None,
    root: str | os.PathLike[str] | None = None,
    lights: bool = True,
) -> Scene:
    """Read a glTF, OBJ, PLY, STL, OFF, XYZ, 3MF, DAE, STEP or URDF model. Its coordinates are kept as they are.

    Args:
        source: A path, the file's bytes, or a file object opened in binary mode.
        format: The usual suffix, such as "obj". By default the name tells, or else the content.
        root: A further folder from which the model may read textures, materials and buffers.
            Without a path or `root`, no other file is read.
        lights: False leaves out the file's own lights, so that the studio lights apply.

    Raises:
        ModelError: The file is missing, damaged, or needs a feature that Veduta lacks. Anything that can
            be drawn without, such as a missing texture, is named in one `VedutaWarning` instead.
    """
    if root is not None and not (isinstance(root, str | os.PathLike) and Path(root).is_dir()):
        raise SceneError(f"root must be an existing folder, not {root!r}")
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    return read_model(source, References(path, None if root is None else Path(root)), format, lights)


def read_model(source: object, references: References, format: str | None, lights: bool) -> Scene:
    """`load`, with any other files found by `references`."""
    keep_freed_blocks()
    model = Source(*_name_and_content(source), references, lights=lights)
    with making_many_objects():
        scene = _read(model, choose_format(model, format))
    model.report()
    return scene


def read_part(owner: Source, path: Path) -> tuple[Scene, float]:
    """A model that a robot uses, and the metres in its unit of length."""
    part = owner.other(path, _name_and_content(path)[1])
    format = choose_format(part, None)
    if format == "urdf":
        raise part.error("byte 0", "a robot cannot be the mesh of a link")
    return _read(part, format), part.metres_per_unit


def _read(model: Source, format: str) -> Scene:
    reader = import_module(f"veduta.formats.{_READERS[format]}")
    try:
        with np.errstate(all="ignore"):  # files may hold NaN and infinity, which rendering skips and reports
            scene: Scene = reader.read(model)
    except SceneError as error:  # the fault is the file's, not the caller's
        raise model.error("content", str(error)) from error
    return scene


def _name_and_content(source: object) -> tuple[str, bytes]:
    read: Callable[[], bytes]
    if isinstance(source, bytes | bytearray | memoryview):
        name, read = "<bytes>", lambda: bytes(source)
    elif isinstance(source, str | os.PathLike):
        name, read = os.fsdecode(source), Path(source).read_bytes
    elif hasattr(source, "read") and not hasattr(source, "encoding"):
        name, read = getattr(source, "name", ""), source.read
        name = name if name and isinstance(name, str) else "<file>"
    else:
        raise SceneError(f"source must be a path, bytes or a file opened with mode 'rb', not {type(source).__name__}")
    try:
        data = read()
    except (OSError, ValueError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        if name.startswith(("http://", "https://")):
            cause = "Veduta does not use the network; download the file first"
        raise ModelError(f"cannot read {name[:300]!r}: {cause}") from error
    return name, data if stl_byte_order(data) else unmarked(data)  # a binary STL may start with anything
