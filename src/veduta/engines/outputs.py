"""The per-pixel results that an engine can be asked for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from veduta.errors import SceneError


class Output(NamedTuple):
    """How one output is stored: as (H, W) if it has one channel, else as (H, W, channels)."""

    dtype: type[np.number[Any]]
    channels: int


OUTPUTS = {
    "color": Output(np.uint8, 4),
    "radiance": Output(np.float32, 3),
    "depth": Output(np.float32, 1),
    "distance": Output(np.float32, 1),
    "normal": Output(np.float32, 3),
    "camera_normal": Output(np.float32, 3),
    "position": Output(np.float32, 3),
    "albedo": Output(np.float32, 3),
    "uv": Output(np.float32, 2),
    "barycentric": Output(np.float32, 3),
    "object_id": Output(np.int32, 1),
    "face_id": Output(np.int32, 1),
}


def check_output(name: object) -> None:
    """Refuse anything but the name of an output."""
    if not isinstance(name, str) or name not in OUTPUTS:
        raise SceneError(f"there is no output named {name!r}; the outputs are {', '.join(OUTPUTS)}")


def as_outputs(names: str | Iterable[str]) -> tuple[str, ...]:
    """One name or several, as a checked tuple without repeats."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not listed:
        raise SceneError("outputs is empty; ask for at least one, such as outputs=('color',)")
    for name in listed:
        check_output(name)
    return tuple(dict.fromkeys(listed))
