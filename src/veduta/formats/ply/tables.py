"""A PLY file's body, as one array for each property."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from veduta.formats.ply.header import Element, Header
from veduta.formats.polygons import Indices, run_starts, spans
from veduta.formats.source import CUT_SHORT, Source
from veduta.formats.text import LineReader, Rows, plain_lines


class Table(NamedTuple):
    """The data of one element."""

    values: dict[str, NDArray[Any]]  # by property; lists are laid end to end
    lengths: dict[str, Indices]  # of each row's list, for the properties that are lists

    def columns(self, *choices: str) -> NDArray[Any] | None:
        """The first of the `choices`, such as "x y z", whose properties are all there, side by side."""
        for names in map(str.split, choices):
            if names[0] in self.values and all(name in self.values and name not in self.lengths for name in names):
                return _side_by_side([self.values[name] for name in names])
        return None


def _side_by_side(columns: list[NDArray[Any]]) -> NDArray[Any]:
    """A table of the columns. If that is how they lie in the file, as x, y and z mostly do, it is not copied."""
    first = columns[0]
    is_worth_a_look = isinstance(first.base, bytes) and len(first) > 4096
    if is_worth_a_look and all(
        column.dtype == first.dtype and column.ctypes.data == first.ctypes.data + number * first.itemsize
        for number, column in enumerate(columns[1:], 1)
    ):
        return as_strided(first, (len(first), len(columns)), (first.strides[0], first.itemsize), writeable=False)
    return np.stack(columns, axis=1)


def read_tables(source: Source, header: Header) -> dict[str, Table]:
    """The table of each element that has any rows."""
    elements = [element for element in header.elements if element.rows and element.properties]
    return dict((_text_tables if header.is_text else _binary_tables)(source, header, elements))


def _cut_short(source: Source, element: Element) -> Exception:
    cause = f"the data ends before the {element.rows:,} rows declared for {element.name!r}: {CUT_SHORT}"
    return source.error(f"byte {len(source.data)}", cause)


def _text_tables(source: Source, header: Header, elements: list[Element]) -> Iterator[tuple[str, Table]]:
    lines = LineReader(source, plain_lines(source.data[header.size :]), header.lines + 1)
    for element in elements:
        whole = all(item.type.kind != "f" for item in element.properties)  # these parse twice as fast
        tables, needed = [], element.rows
        for rows in lines.take(element.rows, np.int64 if whole else np.float64):
            tables.append(_text_table(source, element, rows))
            needed -= len(rows.lines)
        if needed:
            raise _cut_short(source, element)
        values, lengths = (
            {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
            for pieces in zip(*tables, strict=True)
        )
        yield element.name, Table(values, lengths)
    lines.ignore_rest()


def _text_table(source: Source, element: Element, rows: Rows) -> Table:
    cause = f"{{count}} numbers do not make a row as the header declares it: {CUT_SHORT}"
    table = Table({}, {})
    cursors = run_starts(rows.counts)
    ends = cursors + rows.counts
    for item in element.properties:
        rows.refuse(source, cursors >= ends, cause)
        values = rows.values[cursors]
        cursors = cursors + 1
        if item.length_type is not None:
            rows.refuse(source, ~((values >= 0) & (values <= ends - cursors)), cause)
            table.lengths[item.name] = lengths = values.astype(np.int32)
            values = rows.values[spans(cursors, lengths)]
            cursors += lengths
        # Floats stay wide, because text often has more digits than its declared type.
        is_whole = item.type.kind != "f" and (values == values.astype(item.type)).all()
        table.values[item.name] = values.astype(item.type) if is_whole else values
    rows.refuse(source, cursors != ends, cause)
    return table


def _binary_tables(source: Source, header: Header, elements: list[Element]) -> Iterator[tuple[str, Table]]:
    offset = header.size
    for element in elements:
        smallest_row = sum(
            (item.type if item.length_type is None else item.length_type).itemsize for item in element.properties
        )
        if offset + element.rows * smallest_row > len(source.data):
            raise _cut_short(source, element)
        table, offset = _even_table(source, element, offset) or _ragged_table(source, element, offset)
        yield element.name, table
    source.ignore(source.data[offset:])


def _even_table(source: Source, element: Element, offset: int) -> tuple[Table, int] | None:
    """View the data in place if every row is laid out like the first, as when all faces are triangles."""
    row_size = int(_row_bounds(source, element, offset, 1)[1]) - offset
    end = offset + element.rows * row_size
    if end > len(source.data):
        return None
    table = Table({}, {})
    for item in element.properties:
        length = 1
        if item.length_type is not None:
            lengths = np.ndarray(element.rows, item.length_type, source.data, offset, (row_size,)).copy()
            length = int(lengths[0])
            if (lengths != length).any():
                return None
            table.lengths[item.name] = np.broadcast_to(np.int32(length), element.rows)
            offset += lengths.itemsize
        size = length * item.type.itemsize
        if length > 1:  # as opaque items, whole lists are copied several times as fast
            values = np.ndarray(element.rows, f"V{size}", source.data, offset, (row_size,)).copy().view(item.type)
        else:
            values = np.ndarray(element.rows * length, item.type, source.data, offset, (row_size,))
        table.values[item.name] = values
        offset += size
    return table, end


def _ragged_table(source: Source, element: Element, offset: int) -> tuple[Table, int]:
    def at(positions: Indices, dtype: np.dtype[Any]) -> NDArray[Any]:
        return np.ndarray(len(source.data) - dtype.itemsize + 1, dtype, source.data, 0, (1,))[positions]

    bounds = _row_bounds(source, element, offset, element.rows)
    table, cursors = Table({}, {}), bounds[:-1]
    for item in element.properties:
        size = item.type.itemsize
        if item.length_type is None:
            table.values[item.name] = at(cursors, item.type)
            cursors = cursors + size
        else:
            table.lengths[item.name] = lengths = at(cursors, item.length_type).astype(np.int64)
            cursors = cursors + item.length_type.itemsize
            within = spans(np.zeros_like(lengths), lengths)
            table.values[item.name] = at(np.repeat(cursors, lengths) + within * size, item.type)
            cursors += lengths * size
    return table, int(bounds[-1])


def _row_bounds(source: Source, element: Element, offset: int, count: int) -> Indices:
    """Where each of `count` rows starts, and where the last ends. Each depends on the one before, hence the loop."""
    lists, gap = [], 0
    for item in element.properties:
        if item.length_type is None:
            gap += item.type.itemsize
        else:  # unsigned, so that a negative length runs past the end rather than backward
            width = item.length_type.itemsize
            code = item.length_type.str[0].replace("|", "<") + {1: "B", 2: "H", 4: "I", 8: "Q"}[width]
            lists.append((gap, struct.Struct(code).unpack_from, gap + width, item.type.itemsize))
            gap = 0

    def walk(data: bytes, offset: int) -> Iterator[int]:
        while True:
            yield offset
            for before, unpack, fixed, size in lists:
                offset += fixed + size * unpack(data, offset + before)[0]
            offset += gap

    try:
        bounds = np.fromiter(walk(source.data, offset), np.int64, count + 1)
    except (struct.error, OverflowError):
        raise _cut_short(source, element) from None
    if bounds[-1] > len(source.data):
        raise _cut_short(source, element)
    return bounds
