"""`Movie`: a sequence of frames that are rendered when they are asked for."""

import operator
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from veduta.arguments import as_number
from veduta.engines.encoding import Encoding, format_of
from veduta.engines.frame import Frame
from veduta.errors import SceneError
from veduta.formats.pictures.files import check_writable, write_whole
from veduta.formats.pictures.png import encode_png
from veduta.movies.folders import write_folder
from veduta.movies.sheets import ContactSheet
from veduta.movies.video import ENCODERS, MIN_FPS, VideoWriter, as_path

MAX_FRAMES = 1_000_000
_SHEET_SUFFIXES = (".png", ".jpg", ".jpeg")


class Movie:
    """Frames to index, iterate over or save. None is kept: each is rendered when it is needed."""

    def __init__(self, draw: Callable[[int], Frame], count: int, fps: float, *, smooth: bool = True) -> None:
        self._draw, self._count, self._smooth = draw, count, smooth
        self._lock = Lock()  # drawing a frame moves the scene
        self.fps = as_fps(fps)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Frame:
        with self._lock:
            return self._draw(range(self._count)[operator.index(index)])

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(self._count))

    def sheet(self, columns: int | None = None, shrink: int | None = None) -> NDArray[np.uint8]:
        """Every frame in one (H, W, 4) picture, row by row, each `shrink` times smaller."""
        return self._fill(ContactSheet(self._count, self._smooth, columns, shrink), iter(self))

    def save(self, path: str | os.PathLike[str], *, quality: int | None = None, progress: bool = True) -> None:
        """Write a .gif, .webp or .mp4; the contact sheet as .png or .jpg; or a folder, with a page that plays it.

        `quality` (1 to 100) is for MP4 and JPEG, and makes WebP lossy. `progress` shows a bar, in a terminal.
        """
        kind, path = kind_of(path), Path(path)
        sheet = ContactSheet(self._count, self._smooth)
        with closing(self._counted(progress)) as frames:
            if kind == "video":
                with VideoWriter(path, self.fps, quality=quality) as video:
                    for frame in frames:
                        video.write(frame)
            elif kind == "sheet":
                encoding = Encoding(format_of(path), "color", quality=quality)
                write_whole(path, encoding.encode({"color": self._fill(sheet, frames)}))
            elif quality is None:
                write_folder(path, frames, self._count, as_fps(self.fps), sheet)
            else:
                raise SceneError("quality is only for WebP, MP4 and JPEG; leave it out for a folder")

    def _counted(self, progress: bool) -> Generator[Frame]:
        """The frames, with a bar that appears only when the first is asked for, so not ahead of a refusal."""
        from veduta.movies.progress import ProgressBar

        with ProgressBar(self._count, "frames", shown=None if progress else False) as bar:
            for frame in self:
                yield frame
                bar.update()

    def _fill(self, sheet: ContactSheet, frames: Iterator[Frame]) -> NDArray[np.uint8]:
        for index, frame in enumerate(frames):
            sheet.add(frame.color, index)
        return sheet.pixels

    def _repr_png_(self) -> bytes:
        return encode_png(self.sheet())

    def __repr__(self) -> str:
        return f"<Movie: {self._count:,} frames at {self.fps:.3g} a second>"


def as_fps(value: Any) -> float:
    return as_number(value, "fps", MIN_FPS, 1000)


def kind_of(name: str | os.PathLike[str]) -> Literal["folder", "video", "sheet"]:
    """What `Movie.save` writes under this name. If that is a file, it must be writable."""
    path = as_path(name)
    suffix = path.suffix.lower()
    if not suffix or path.is_dir() or os.fspath(name).endswith(("/", os.sep)):
        return "folder"
    if suffix not in (*ENCODERS, *_SHEET_SUFFIXES):
        raise SceneError(
            f"cannot write a movie as {path.suffix!r}; use {', '.join(ENCODERS)}, .png or .jpg for a contact sheet, "
            "or end the name in / for a folder"
        )
    check_writable(path)
    return "video" if suffix in ENCODERS else "sheet"
