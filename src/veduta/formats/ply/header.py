"""A PLY file's header, which lists its elements and their properties."""

import re
from typing import Any, NamedTuple

import numpy as np

from veduta.formats.source import CUT_SHORT, Source
from veduta.formats.text import as_name, as_path, plain_lines

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4",
    "int64": "i8", "uint64": "u8", "float": "f4", "double": "f8", "float16": "f2", "float32": "f4", "float64": "f8",
}  # fmt: skip


class Property(NamedTuple):
    """One value, or one list of values, in every row of an element."""

    name: str
    type: np.dtype[Any]
    length_type: np.dtype[Any] | None  # None unless it is a list


class Element(NamedTuple):
    """A table, such as the vertices or the faces."""

    name: str
    rows: int
    properties: list[Property]


class Header(NamedTuple):
    """Everything up to `end_header`."""

    is_text: bool
    elements: list[Element]
    texture_files: list[str]
    size: int  # in bytes
    lines: int


def read_header(source: Source) -> Header:
    """Parse and check the header."""
    if not re.match(rb"(?i)\s*ply\s", source.data):
        raise source.error("line 1", "a PLY file starts with 'ply', and this does not; check its name and its format")
    # Only one line ending belongs to the header: binary data can look like white space.
    end = re.search(rb"(?i)[\r\n][ \t]*end_header[ \t]*(\r\n|\n|\r|\Z)", source.data)
    if end is None:
        raise source.error(f"byte {len(source.data)}", f"the header has no 'end_header': {CUT_SHORT}")

    lines = plain_lines(source.data[: end.end()]).splitlines()
    encoding, textures = None, []
    elements: list[Element] = []
    for number, line in enumerate(lines, 1):
        match as_name(line).lower().split():
            case ["format", name, *_] if name in _BYTE_ORDERS:
                encoding = name
            case ["comment", "texturefile", _, *_] if len(words := line.split(None, 2)) == 3:
                textures.append(as_path(words[2]))
            case ["element", name, count] if count.isdecimal() and len(count) < 19:
                elements.append(Element(name, int(count), []))
            case ["property", kind, name] if encoding and elements and kind in _TYPES:
                elements[-1].properties.append(Property(name, _dtype(encoding, kind), None))
            case ["property", "list", length, kind, name] if (
                encoding and elements and kind in _TYPES and _TYPES.get(length, "f")[0] != "f"
            ):
                elements[-1].properties.append(Property(name, _dtype(encoding, kind), _dtype(encoding, length)))
            case ["format" | "element" | "property", *_]:
                raise source.error(f"line {number}", f"{as_name(line[:80])!r} is not a valid declaration here")
    if encoding is None:
        raise source.error("line 2", "the header has no 'format' line")
    return Header(encoding == "ascii", elements, textures, end.end(), len(lines))


def _dtype(encoding: str, name: str) -> np.dtype[Any]:
    return np.dtype(_BYTE_ORDERS[encoding] + _TYPES[name])
