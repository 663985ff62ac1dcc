"""STL, as text or binary. Its normals are ignored: the order of the corners says the same more reliably."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from veduta.formats.detection import stl_byte_order
from veduta.formats.source import CUT_SHORT, PADDING, Source
from veduta.formats.text import Rows, as_name, blocks, plain_lines
from veduta.formats.vertices import UNPAINTED, narrowed
from veduta.scene.geometry import Mesh
from veduta.scene.graph import Scene

_HEADER_BYTES, _FACET_BYTES = 84, 50


def read(source: Source) -> Scene:
    """One mesh for each solid, with three vertices of its own for each facet."""
    scene = Scene(up="+z")
    # Binary files start with "solid" too, but unlike text they have a zero byte in their count or soon after.
    is_text = re.match(rb"(?i)(?:\s|#[^\r\n]*)*+solid", source.data) and b"\0" not in source.data[:512].rstrip(PADDING)
    if is_text and not stl_byte_order(source.data):
        for name, vertices in _text_solids(source):
            scene.add(_mesh(narrowed(vertices)), name=name or None)
    else:
        facets = _binary_facets(source)
        scene.add(_mesh(facets["corners"].reshape(-1, 3), _facet_colors(source.data[:80], facets["attribute"])))
    return scene


def _mesh(vertices: NDArray[Any], face_colors: NDArray[Any] | None = None) -> Mesh:
    return Mesh(vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3), face_colors=face_colors)


def _binary_facets(source: Source) -> NDArray[Any]:
    data = source.data
    order = stl_byte_order(data) or "little"
    count = int.from_bytes(data[80:84], order)
    held, spare = divmod(len(data) - _HEADER_BYTES, _FACET_BYTES)
    if held < 0:
        raise source.error(f"byte {len(data)}", f"the header is incomplete: {CUT_SHORT}")
    if count == 0 and spare == 0:  # a writer that could not go back to fill the count in
        count = held
    if count > held:
        raise source.error(f"byte {len(data)}", f"{count:,} triangles are declared but {held:,} are there: {CUT_SHORT}")
    end = _HEADER_BYTES + _FACET_BYTES * count
    if not np.frombuffer(data, np.uint8)[_HEADER_BYTES:end].max(initial=0):
        raise source.error("byte 80", "the file holds no triangles")
    source.ignore(data[end:])
    facet = np.dtype([("normal", "f4", 3), ("corners", "f4", (3, 3)), ("attribute", "u2")])
    return np.frombuffer(data, facet.newbyteorder(order), count, _HEADER_BYTES)


def _facet_colors(header: bytes, attributes: NDArray[np.uint16]) -> NDArray[Any] | None:
    """Five bits a channel, in one of two conventions that disagree on both the order and the top bit."""
    default: Any = UNPAINTED
    _, is_materialise, rgba = header.partition(b"COLOR=")
    if is_materialise and len(rgba) >= 4:
        painted, shifts = (attributes < 0x8000) & attributes.any(), [0, 5, 10]
        default = np.frombuffer(rgba, np.uint8, 3) / 255
    else:  # VisCAM and SolidView
        painted, shifts = attributes >= 0x8000, [10, 5, 0]
        if not painted.any():
            return None
    channels = (attributes[:, None] >> np.array(shifts, np.uint16)) & 31
    return np.where(painted[:, None], channels / np.float32(31), np.array(default, np.float32))


def _text_solids(source: Source) -> list[tuple[str, NDArray[Any]]]:
    """The name and the vertices of each solid."""
    pieces, loop_ends, solids = [], [], []
    last_end, unknown = 0, None
    for block in blocks(source, plain_lines(source.data)):
        if excerpt := block.take(b"vertex"):
            pieces.append(excerpt.rows(source))
        loop_ends += block.skip(b"endloop").tolist()
        for keyword in (b"facet", b"outer", b"endfacet"):
            block.skip(keyword)
        for line, keyword, remainder in block.rest():
            words = keyword + remainder.lower()  # exporters also write "end loop" and "outerloop"
            if words.startswith(b"solid"):
                solids.append((line, as_name(remainder)))
            elif words.startswith(b"endsolid"):
                last_end = line
            elif words == b"endloop":
                loop_ends.append(line)
            elif not words.startswith((b"facet", b"outerloop", b"endfacet", b"color")):
                unknown = unknown or (line, as_name(keyword[:40]))
    if unknown:
        if not 0 < last_end < unknown[0]:
            raise source.error(f"line {unknown[0]}", f"{unknown[1]!r} is not an STL keyword: {CUT_SHORT}")
        source.note("lines after the last 'endsolid' are ignored")

    vertices, ends = Rows.join(pieces), np.sort(np.array(loop_ends, np.int32))
    vertices.refuse(source, vertices.counts != 3, f"a vertex has {{count}} numbers instead of 3: {CUT_SHORT}")
    if not solids or not len(vertices.lines):
        raise source.error("line 1", "the file holds no triangles")
    if last_end < (last := max(vertices.lines[-1], solids[-1][0])):
        raise source.error(f"line {last}", f"no 'endsolid' follows: {CUT_SHORT}")
    limits = np.concatenate([ends, [last_end]])
    sizes = np.diff(vertices.lines.searchsorted(limits), prepend=0).astype(np.int32)
    faulty = np.append(sizes[:-1] != 3, sizes[-1] != 0)
    Rows(sizes, sizes, limits).refuse(source, faulty, "a facet needs 3 vertices and 'endloop'; this has {count}")

    splits = 3 * ends.searchsorted([line for line, _ in solids[1:]])
    parts = np.split(vertices.columns(0, 3), splits)
    return [(name, part) for (_, name), part in zip(solids, parts, strict=True) if len(part)]
