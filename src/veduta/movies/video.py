"""`VideoWriter`: frames in, one GIF, WebP or MP4 file out."""

import os
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_array, as_integer, as_number, as_size, refusal
from veduta.engines.frame import Frame
from veduta.errors import SceneError
from veduta.formats.pictures.compositing import over_color
from veduta.formats.pictures.files import open_whole
from veduta.movies.gif import GifEncoder
from veduta.movies.mp4 import Mp4Encoder
from veduta.movies.webp import WebpEncoder

Encoder = GifEncoder | WebpEncoder | Mp4Encoder
ENCODERS: dict[str, type[Encoder]] = {".gif": GifEncoder, ".webp": WebpEncoder, ".mp4": Mp4Encoder}
MIN_FPS = 0.01


class VideoWriter:
    """Streams frames into a .gif, .webp or .mp4 file. Use it in a `with` block, or call `close`.

    The file appears only once it is complete. `quality` (1 to 100) is for MP4, and makes WebP lossy. WebP keeps
    transparency; GIF and MP4 show `background` there.
    """

    def __init__(
        self, path: str | os.PathLike[str], fps: float = 25.0, *, quality: int | None = None, background: Any = "white"
    ) -> None:
        self._path = as_path(path)
        fps = as_number(fps, "fps")
        kind = encoder_for(self._path, fps, quality)
        over_color(np.zeros((1, 1, 4), np.uint8), background)  # a bad one is refused now, not after a slow frame
        self._background = background
        self._size: tuple[int, int] | None = None
        self._count = 0
        with ExitStack() as opened:
            self._encoder = kind(opened.enter_context(open_whole(self._path)), fps, quality)
            opened.callback(self._encoder.close)
            self._opened: ExitStack | None = opened.pop_all()

    def write(self, frame: Frame | Any) -> None:
        """Add a `Frame`, a Pillow image, or uint8 pixels of shape (H, W, 3 or 4). All must have one size."""
        if self._opened is None:
            raise SceneError(f"the writer of {self._path} is closed; make a new one")
        pixels = _as_pixels(frame)
        size = as_size(pixels.shape[1::-1], "the frame's size")
        if self._size not in (None, size):
            raise SceneError(f"frame {self._count} has size {size}, but those before it have {self._size}")
        if pixels.shape[2] == 4 and not self._encoder.KEEPS_ALPHA:
            pixels = over_color(pixels, self._background)
        self._encoder.add(pixels, self._count)
        self._size, self._count = size, self._count + 1

    def close(self) -> None:
        """Finish the file, and put it in its place."""
        opened, self._opened = self._opened, None
        if opened is not None:
            with opened:
                if self._count == 0:
                    raise SceneError(f"{self._path} would have no frames; write one before closing it")
                self._encoder.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if error is None:
            self.close()
        elif self._opened is not None:
            opened, self._opened = self._opened, None
            # The caller's own error goes on as it is, and this one only makes the draft be thrown away.
            opened.__exit__(GeneratorExit, GeneratorExit(), None)


def encoder_for(path: Path, fps: float | None, quality: int | None) -> type[Encoder]:
    """The encoder that a file's suffix asks for, or an error if it cannot take an option that is given."""
    kind = ENCODERS.get(path.suffix.lower())
    if kind is None:
        raise refusal("path", f"a name that ends in {', '.join(ENCODERS)}", path.name)
    if fps is not None:
        as_number(fps, f"fps for {path.suffix}", MIN_FPS, kind.MAX_FPS)
    if quality is not None:
        if kind is GifEncoder:
            raise SceneError("quality is only for WebP and MP4; leave it out")
        as_integer(quality, "quality", 1, 100)
    return kind


def as_path(value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):  # `Path` would read "" as this folder
        raise refusal("path", "the name of a file or a folder", value)
    return Path(value)


def _as_pixels(frame: Any) -> NDArray[np.uint8]:
    if isinstance(frame, Frame):
        return frame.color
    pixels = as_array(frame.convert("RGBA") if hasattr(frame, "getpalette") else frame, "frame")
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] not in (3, 4):
        found = f"{pixels.dtype} of shape {pixels.shape}"
        raise SceneError(f"frame must be a Frame, a Pillow image, or uint8 of shape (H, W, 3 or 4), not {found}")
    return np.ascontiguousarray(pixels)
