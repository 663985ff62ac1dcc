"""A movie as a folder: numbered frames, a contact sheet, and a page that plays them."""

import errno
import html
from collections.abc import Iterable
from pathlib import Path
from string import Template

from veduta.engines.frame import Frame
from veduta.errors import SceneError, warn
from veduta.formats.pictures.files import write_whole
from veduta.formats.pictures.png import encode_png
from veduta.movies.sheets import ContactSheet

PAGE, SHEET = "index.html", "spin.png"
_SIGNATURE = b'<meta name="generator" content="Veduta">'


def frame_names(count: int) -> list[str]:
    """frame00.png and so on, with as many digits as it takes to sort them."""
    digits = max(2, len(str(count - 1)))
    return [f"frame{index:0{digits}}.png" for index in range(count)]


def write_folder(folder: Path, frames: Iterable[Frame], count: int, fps: float, sheet: ContactSheet) -> None:
    """Write each frame as it comes. The folder is made only once there is something to put in it."""
    _check(folder)
    names = frame_names(count)
    for index, frame in enumerate(frames):
        sheet.add(frame.color, index)
        folder.mkdir(parents=True, exist_ok=True)
        frame.save(folder / names[index])
    write_whole(folder / SHEET, encode_png(sheet.pixels))
    write_whole(folder / PAGE, _page(folder.resolve().name, names, fps).encode(errors="replace"))
    if others := sorted({path.name for path in folder.glob("frame[0-9]*.png")}.difference(names)):
        warn(f"{folder} also holds frames of an earlier movie, such as {others[0]}; they were left as they are")


def _check(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, "This is a file; give the name of a folder", str(folder))
    if (folder / PAGE).exists() and _SIGNATURE not in (folder / PAGE).read_bytes():
        raise SceneError(f"{folder / PAGE} was not written by Veduta and would be lost; choose another folder")


def _page(title: str, names: list[str], fps: float) -> str:
    template = Template(Path(__file__).with_name("player.html").read_text(encoding="utf-8"))
    images = "\n".join(
        f'  <img src="{name}" alt="Frame {index}" draggable="false">' for index, name in enumerate(names)
    )
    return template.substitute(title=html.escape(title), images=images, last=len(names) - 1, fps=fps, sheet=SHEET)
