"""XYZ and PTS point clouds: a table of numbers, about which no two programs agree."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.source import CUT_SHORT, Source
from veduta.formats.text import LineReader, Rows, as_name, plain_lines
from veduta.formats.vertices import narrowed, unit_colors
from veduta.scene.geometry import Points
from veduta.scene.graph import Scene

_FIRST_POINT = rb'(?im)^[ \t"]*+(?:(?:[-+]?\.?\d[-+.\de]*+|nan)[ \t,;"]*+){3,}+(?:#.*)?$'
_COLOR_NAMES = ("r g b", "red green blue", "rf gf bf")


def read(source: Source) -> Scene:
    """Points, with colours if a heading names them or three columns look like them."""
    text = plain_lines(source.data)
    first = re.search(_FIRST_POINT, text)
    if first is None:
        raise source.error("line 1", "no line holds just a point's x, y and z; molecules in XYZ cannot be read")
    heading = text[: first.start()]
    rows = _rows(source, text[first.start() :], first[0], heading.count(b"\n") + 1)
    _check_heading(source, heading, rows)

    table = rows.values.reshape(len(rows.lines), -1)
    names = re.split(r"\s*[,;\t]\s*|\s+", re.sub(r'[#/"]', "", as_name(heading.strip().rpartition(b"\n")[2])).strip())
    names = [name.lower() for name in names] if len(names) == table.shape[1] else []
    positions, channels = _named(table, names, "x y z"), _named(table, names, *_COLOR_NAMES)
    if positions is None:
        positions, channels = table[:, :3], _likely_colors(table)
    scene = Scene()
    scene.add(Points(narrowed(positions), colors=None if channels is None else unit_colors(channels)))
    return scene


def _rows(source: Source, text: bytes, example: bytes, first_line: int) -> Rows:
    """Commas part the numbers unless something else does, in which case they are decimal points."""
    words = example.partition(b"#")[0].replace(b";", b" ").split()
    has_decimal_commas = len(words) >= 3 and all(re.fullmatch(rb"[^,]+(,[^,]+)?", word) for word in words)
    separators = b';"' if has_decimal_commas else b';",'
    text = text.translate(bytes.maketrans(separators, b" " * len(separators)))
    rows = Rows.join(LineReader(source, text, first_line).take(len(text)))
    if rows.counts[0] < 3:
        raise source.error(f"line {first_line}", "a point needs x, y and z")
    # A number on its own counts the points of the next scan.
    is_count = (rows.counts == 1) & (rows.lines < rows.lines[-1]) & source.name.lower().endswith(".pts")
    if is_count.any():
        rows = Rows(rows.values[np.repeat(~is_count, rows.counts)], rows.counts[~is_count], rows.lines[~is_count])
    cause = f"there are {{count}} numbers, but line {first_line} has {rows.counts[0]}: {CUT_SHORT}"
    rows.refuse(source, rows.counts != rows.counts[0], cause)
    return rows


def _check_heading(source: Source, heading: bytes, rows: Rows) -> None:
    declared = re.search(rb"(?m)^[ \t]*(\d{1,12})[ \t]*$", heading)
    if declared and int(declared[1]) > len(rows.lines):
        cause = f"{int(declared[1]):,} points are declared but {len(rows.lines):,} are there: {CUT_SHORT}"
        raise source.error(f"line {rows.lines[-1]}", cause)
    # A damaged first point must not pass for a title.
    if damaged := re.search(rb"(?m)^[ \t]*[-+]?\d+\.\d+[ \t,;].*", heading):
        line = heading.count(b"\n", 0, damaged.start()) + 1
        raise source.error(f"line {line}", f"{as_name(damaged[0][:60])!r} is not a point: {CUT_SHORT}")


def _named(table: NDArray[Any], names: list[str], *choices: str) -> NDArray[Any] | None:
    for wanted in map(str.split, choices):
        if set(wanted) <= set(names):
            return table[:, [names.index(name) for name in wanted]]
    return None


def _likely_colors(table: NDArray[Any]) -> NDArray[Any] | None:
    """Colours follow the position, or an intensity (as in PTS), or a normal."""
    width = table.shape[1]
    after_intensity = width in (7, 10) and not (table[:, 6] == 255).all()  # else that column is alpha
    for start in (4, 3, 6, 7) if after_intensity else (3, 6):
        channels = table[:, start : start + 3]
        if channels.shape[1] < 3 or not 0 <= channels.min() <= channels.max() <= 65535:
            continue
        is_normal = np.allclose(np.einsum("ij,ij->i", channels, channels), 1, atol=0.02)
        if not is_normal and (channels.max() <= 1 or (channels % 1 == 0).all()):
            return channels
    return None
