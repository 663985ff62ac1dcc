"""The corners of faces, lines and points: `v`, `v/vt`, `v//vn` or `v/vt/vn`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.formats.polygons import Indices
from veduta.formats.source import CUT_SHORT, Source
from veduta.formats.text import Excerpt, Rows

ABSENT = -1
_KEYWORDS = ("v", "vt", "vn")
_SLASH, _ZERO = b"/0"


class Corners(NamedTuple):
    """Indices from 0 for every corner, element after element. A column that no corner has is None."""

    position: Indices
    uv: Indices | None  # may hold ABSENT
    normal: Indices | None  # may hold ABSENT
    sizes: NDArray[np.int32]  # corners in each element
    lines: NDArray[np.int32]  # where each element is in the file


def parse_corners(source: Source, excerpt: Excerpt) -> Rows:
    """The numbers as they are written: one to three columns with a row for each corner, and 0 for a gap."""
    excerpt = excerpt.without_comments()
    if b"/" not in excerpt.text:
        rows = excerpt.rows(source, np.int64)
        return rows._replace(values=rows.values[:, None])

    text = excerpt.text.replace(b"//", b"/0/")
    numbers = Excerpt(text.replace(b"/", b" "), excerpt.lines)
    values, positions = numbers.values(source, np.int64)
    chars = np.frombuffer(text, np.uint8)
    continues = chars[positions - 1] == _SLASH
    faulty = continues & (chars[positions - 2] < _ZERO)  # no digit comes before the slash
    faulty[3:] |= continues[3:] & continues[2:-1] & continues[1:-2]
    if faulty.any():
        line = excerpt.lines[text.count(b"\n", 0, positions[faulty.argmax()])]
        raise source.error(f"line {line}", "a corner must be v, v/vt, v//vn or v/vt/vn")
    firsts = np.flatnonzero(~continues)
    widths = np.diff(firsts, append=len(values)).astype(np.int32)
    table = Rows(values, widths, excerpt.lines).columns(0, int(widths.max(initial=1)))
    return Rows(table, numbers.counts(positions[firsts]), excerpt.lines)


def resolve_corners(source: Source, pieces: list[Rows], positions: Rows, uv: Rows, normals: Rows) -> Corners:
    """Join what `parse_corners` gave, and check that every index leads somewhere."""

    def column(number: int, table: Rows) -> Indices:
        return np.concatenate([np.empty(0, np.int32), *(_resolve(source, piece, number, table) for piece in pieces)])

    def optional_column(number: int, table: Rows) -> Indices | None:
        # Some exporters write the indices even when told to leave the data out.
        is_used = len(table.lines) and any(piece.values[:, number : number + 1].any() for piece in pieces)
        return column(number, table) if is_used else None

    _, sizes, lines = Rows.join([piece._replace(values=np.empty(0)) for piece in pieces])
    return Corners(column(0, positions), optional_column(1, uv), optional_column(2, normals), sizes, lines)


def _resolve(source: Source, piece: Rows, number: int, table: Rows) -> Indices:
    if number >= piece.values.shape[1]:
        return np.full(len(piece.values), ABSENT, np.int32)
    written = piece.values[:, number]
    indices: Indices = written - 1
    if written.min(initial=1) > 0 and written.max(initial=0) <= len(table.lines):
        return indices.astype(np.int32)
    # A negative index counts back from its own line, not from the end of the file.
    indices = np.where(written < 0, np.repeat(table.lines.searchsorted(piece.lines), piece.counts) + written, indices)
    faulty = ((indices < 0) | (indices >= len(table.lines))) & ((written != 0) | (number == 0))
    if faulty.any():
        corner = faulty.argmax()
        cause = f"the file has {len(table.lines):,}: {CUT_SHORT}" if written[corner] else "indices start at 1"
        line = np.repeat(piece.lines, piece.counts)[corner]
        raise source.error(f"line {line}", f"{_KEYWORDS[number]!r} number {written[corner]} is used, but {cause}")
    return indices.astype(np.int32)
