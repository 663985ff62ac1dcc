"""An OBJ file's statements, gathered by keyword and checked."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.formats.obj.corners import Corners, parse_corners, resolve_corners
from veduta.formats.source import CUT_SHORT, TOO_FEW_CORNERS, Source
from veduta.formats.text import Rows, as_name, blocks, plain_lines

_FREE_FORM = {b"curv", b"curv2", b"surf"}
_WITHOUT_EFFECT = set(
    b"vp cstype deg bmat step parm trim hole scrv sp end con mg bevel c_interp d_interp lod maplib usemap"
    b" shadow_obj trace_obj ctech stech".split()
)


class Setting:
    """A statement such as `usemtl`, whose value holds until the next one."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {b"": 0}
        self._lines, self._changes = [0], [0]

    @property
    def values(self) -> list[bytes]:
        """The distinct values. The first is b"", which holds until the setting is first made."""
        return list(self._numbers)

    def change(self, line: int, value: bytes) -> None:
        """Record a statement."""
        self._lines.append(line)
        self._changes.append(self._numbers.setdefault(value, len(self._numbers)))

    def at(self, lines: NDArray[np.int32]) -> NDArray[np.int32]:
        """Which of `values` holds on each of the sorted `lines`."""
        lengths = np.diff(lines.searchsorted(self._lines), append=len(lines))
        return np.repeat(np.array(self._changes, np.int32), lengths)


class Statements(NamedTuple):
    """Everything in an OBJ file that bears on the picture."""

    vertices: Rows  # a position, and perhaps a colour
    uv: NDArray[Any]
    normals: NDArray[Any]
    faces: Corners
    polylines: Corners
    points: Corners
    libraries: list[bytes]
    objects: Setting
    groups: Setting
    materials: Setting
    smoothing: Setting


def read_statements(source: Source) -> Statements:
    """Parse the file."""
    text = _joined(plain_lines(source.data))
    tables: dict[bytes, list[Rows]] = {b"v": [], b"vt": [], b"vn": []}
    elements: dict[bytes, list[Rows]] = {b"f": [], b"l": [], b"p": []}
    settings = {keyword: Setting() for keyword in (b"o", b"g", b"usemtl", b"s")}
    libraries, unknown = [], []
    for block in blocks(source, text):
        for keyword, pieces in (tables | elements).items():
            if excerpt := block.take(keyword):
                pieces.append(excerpt.rows(source) if keyword in tables else parse_corners(source, excerpt))
        for line, keyword, remainder in block.rest():
            if keyword in settings:
                settings[keyword].change(line, without_comment(remainder))
                if keyword == b"o":
                    settings[b"g"].change(line, b"")
            elif keyword == b"mtllib":
                libraries.append(without_comment(remainder))
            elif keyword in _FREE_FORM:
                source.omit("free-form curves and surfaces")
            elif keyword not in _WITHOUT_EFFECT:
                unknown.append((line, as_name(keyword[:40])))

    vertices, uv, normals = map(Rows.join, tables.values())
    if not len(vertices.lines):
        raise source.error("line 1", f"there are no vertices ('v' lines), so this is not OBJ or {CUT_SHORT}")
    vertices.refuse(source, vertices.counts < 3, f"a vertex has {{count}} of its 3 numbers: {CUT_SHORT}")
    uv.refuse(source, uv.counts < 1, f"'vt' has no numbers: {CUT_SHORT}")
    normals.refuse(source, normals.counts < 3, f"a normal has {{count}} of its 3 numbers: {CUT_SHORT}")
    faces, polylines, points = (resolve_corners(source, pieces, vertices, uv, normals) for pieces in elements.values())
    statements = Statements(
        vertices, uv.columns(0, 2), normals.columns(0, 3), faces, polylines, points, libraries, *settings.values()
    )
    _check_complete(source, text, statements, unknown)
    return statements


def without_comment(remainder: bytes) -> bytes:
    """A statement's text up to a comment. A "#" within a name, as in "Material #25", is part of the name."""
    return re.split(rb"\s#(?=\s|$)", remainder, maxsplit=1)[0].rstrip() if b"#" in remainder else remainder


def _joined(text: bytes) -> bytes:
    """Join lines of numbers that end in a backslash. Blank lines follow, so that the rest keep their numbers."""
    if b"\\" not in text or not re.search(rb"\\[ \t]*\n", text):
        return text
    return re.sub(
        rb"(?m)^[ \t]*(?:v[tn]?|[flp])[ \t](?:[^#\\\n]*\\[ \t]*\n)+.*",
        lambda found: found[0].replace(b"\\", b" ").replace(b"\n", b" ") + b"\n" * found[0].count(b"\n"),
        text,
    )


def _check_complete(source: Source, text: bytes, statements: Statements, unknown: list[tuple[int, str]]) -> None:
    """OBJ has no end marker, so look for the signs of a cut. With no final line ending either, a sign is proof."""
    faces = statements.faces
    element_count = len(faces.lines) + len(statements.polylines.lines) + len(statements.points.lines)
    declared = re.search(rb"(?im)^# *faces: *(\d{1,12}) *$", text[:1024])
    sign = None
    if declared and np.maximum(faces.sizes - 2, 1).sum() < int(declared[1]):
        sign = f"a comment declares {int(declared[1]):,} faces but there are {len(faces.lines):,}"
    elif not element_count and (len(statements.uv) or statements.libraries):
        sign = "there are materials or texture coordinates but no faces"

    if not text.endswith(b"\n"):
        last_line, last_text = text.count(b"\n") + 1, text[text.rfind(b"\n") + 1 :]
        if _is_unfinished_face(last_text) or (unknown and unknown[-1][0] == last_line):
            sign = "the last statement is unfinished"
        if sign:
            raise source.error(f"line {last_line}", f"{sign}: {CUT_SHORT}")
        if not element_count:
            sign = "there are no faces and the last line has no ending"
    if sign:
        source.note(f"{sign}, so the file may be cut short")
    if unknown:
        source.note(f"{len(unknown):,} unknown statements are ignored, from {unknown[0][1]!r} on line {unknown[0][0]}")
    if len(faces.sizes) and faces.sizes.min() < 3:
        source.note(f"{TOO_FEW_CORNERS}, from line {faces.lines[(faces.sizes < 3).argmax()]}")


def _is_unfinished_face(line: bytes) -> bool:
    match line.partition(b"#")[0].split():
        case [b"f", *corners]:
            forms = {re.sub(rb"[-+\d]+", b"1", corner) for corner in corners}
            return len(corners) < 3 or len(forms) > 1
    return False
