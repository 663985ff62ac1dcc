"""OFF, with the prefixes that give vertices texture coordinates (ST), colours (C) and normals (N)."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.polygons import run_starts, spans, triangulate
from veduta.formats.source import CUT_SHORT, TOO_FEW_CORNERS, Source
from veduta.formats.text import LineReader, Rows, as_name, plain_lines
from veduta.formats.vertices import narrowed, rows_of, top_left_uv, trailing_colors, usable_normals
from veduta.scene.geometry import Mesh, Points
from veduta.scene.graph import Scene

# The keyword is optional, and ModelNet's files run it together with the counts.
_KEYWORD = rb"(?i)(?:\s|#.*)*+(?P<keyword>(?P<prefix>[STCN4]*)OFF(?P<binary>[ \t]+BINARY)?)?"


def read(source: Source) -> Scene:
    """A mesh, or points if there are no faces."""
    text = plain_lines(source.data)
    header = re.match(_KEYWORD, text)
    assert header
    prefix, first_line = header["prefix"] or b"", header[0].count(b"\n") + 1
    if header["binary"] or b"4" in prefix or b"n" in prefix:
        cause = f"{as_name(header['keyword'])!r} is not supported; export the model as text, in three dimensions"
        raise source.error(f"line {first_line}", cause)
    vertices, faces = _tables(source, text[header.end() :], first_line)

    color_start = 6 if b"N" in prefix else 3
    uv_width = 2 if b"ST" in prefix else 0
    short = vertices.counts < color_start + uv_width
    vertices.refuse(source, short, f"a vertex has only {{count}} numbers: {CUT_SHORT}")
    positions, ends = narrowed(vertices.columns(0, 3)), np.cumsum(vertices.counts) - uv_width
    colors = trailing_colors(vertices.values, run_starts(vertices.counts) + color_start, ends)

    scene = Scene()
    if not len(faces.lines):
        scene.add(Points(positions, colors=colors))
        return scene
    triangles, face_colors = _triangles(source, faces, positions)
    normals = usable_normals(vertices.columns(3, 6)) if color_start == 6 else None
    uv = top_left_uv(vertices.values.take(ends[:, None] + np.arange(2))) if uv_width else None
    colors = colors if face_colors is None else None
    scene.add(Mesh(positions, triangles, normals=normals, uv=uv, colors=colors, face_colors=face_colors))
    return scene


def _tables(source: Source, text: bytes, first_line: int) -> tuple[Rows, Rows]:
    """The lines of the vertices, and of the faces."""
    lines = LineReader(source, text, first_line)
    header = Rows.join(lines.take(1))
    counts = header.values[:2]
    if len(header.values) not in (2, 3) or not ((counts >= 0) & (counts % 1 == 0)).all():
        raise source.error(f"line {first_line}", f"the numbers of vertices and faces are missing: {CUT_SHORT}")
    vertex_count, face_count = map(int, counts)
    if not vertex_count:
        raise source.error(f"line {header.lines[0]}", "the file holds no vertices")
    vertices, faces = Rows.join(lines.take(vertex_count)), Rows.join(lines.take(face_count))
    if len(vertices.lines) + len(faces.lines) < vertex_count + face_count:
        cause = f"the data ends before the {vertex_count:,} vertices and {face_count:,} faces declared: {CUT_SHORT}"
        raise source.error(f"line {np.concatenate([header.lines, vertices.lines, faces.lines])[-1]}", cause)
    lines.ignore_rest()
    return vertices, faces


def _triangles(source: Source, faces: Rows, positions: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The triangles, and their colours. A face's line holds its number of corners, their vertices, and a colour."""
    starts = run_starts(faces.counts)
    sizes = faces.values.take(starts, mode="clip")
    fits = (sizes >= 0) & (sizes < faces.counts) & (sizes % 1 == 0)
    faces.refuse(source, ~fits, f"a face has fewer corners than it declares: {CUT_SHORT}")
    sizes = sizes.astype(np.int64)
    written = faces.values[spans(starts + 1, sizes)]
    corners = written.astype(np.int32)
    if (faulty := (corners < 0) | (corners >= len(positions)) | (corners != written)).any():
        cause = f"vertex {written[faulty][0]:g} is used, but they go from 0 to {len(positions) - 1}"
        raise source.error(f"line {np.repeat(faces.lines, sizes)[faulty][0]}", cause)
    if sizes.min() < 3:
        source.note(TOO_FEW_CORNERS)
    colors = trailing_colors(faces.values, starts + 1 + sizes, starts + faces.counts)
    owners = np.repeat(np.arange(len(sizes)), np.maximum(sizes - 2, 0))
    return corners[triangulate(positions, corners, sizes)].reshape(-1, 3), rows_of(colors, owners)
