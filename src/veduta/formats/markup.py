"""XML as a tree of tags that know their line. Entities are refused, so nothing is fetched and nothing multiplies."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from typing import IO, Any
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from veduta.errors import ModelError
from veduta.formats.source import CUT_SHORT, Source
from veduta.formats.text import BLOCK_BYTES, Excerpt, Rows

_TAG_BYTES = 500  # about what Python needs for one
_CHUNK_BYTES = 1 << 20
_ENDS_EARLY = {3, 5, 6, 20}  # Expat's codes for no element, and for an unclosed token, character or CDATA section

Columns = Mapping[str, Mapping[str, str]]
"""For each tag that comes by the million: its numeric attributes, each with the text that stands in if it is absent."""


class Tag:
    """An element. Its `name` is without any namespace prefix."""

    __slots__ = ("_row_lines", "_rows", "_text", "attributes", "children", "line", "name", "prefix", "source")

    def __init__(self, source: Source, name: str, attributes: dict[str, str], line: int) -> None:
        self.source, self.attributes, self.line = source, attributes, line
        self.prefix, _, self.name = name.rpartition(":")
        self.children: list[Tag] = []
        self._text: list[str] = []
        self._rows = bytearray()
        self._row_lines = array("i")

    @property
    def text(self) -> str:
        return "".join(self._text).strip()

    def error(self, cause: str) -> ModelError:
        """The error to raise for a fault in this tag."""
        return self.source.error(f"line {self.line}", f"in <{self.name}>, {cause}")

    def get(self, attribute: str, default: str | None = None) -> str:
        """An attribute, whatever its prefix. Without a default, it must be there."""
        if attribute in self.attributes:
            return self.attributes[attribute]
        value = next((text for key, text in self.attributes.items() if key.endswith(f":{attribute}")), default)
        if value is None:
            raise self.error(f"the attribute {attribute!r} is missing")
        return value

    def all(self, *path: str) -> list[Tag]:
        """The children with the first name, their children with the second, and so on. "*" is any name."""
        found = [self]
        for name in path:
            found = [child for tag in found for child in tag.children if name in (child.name, "*")]
        return found

    def first(self, *path: str) -> Tag | None:
        return next(iter(self.all(*path)), None)

    def need(self, *path: str) -> Tag:
        """The first tag at a path that must be there."""
        if found := self.first(*path):
            return found
        raise self.error(f"<{'><'.join(path)}> is missing")

    def text_of(self, *path: str) -> str:
        """The text at a path, or "" if there is no such tag."""
        return found.text if (found := self.first(*path)) else ""

    def walk(self) -> Iterator[Tag]:
        """This tag and all below it, in the file's order."""
        pending = [self]
        while pending:
            yield (tag := pending.pop())
            pending += reversed(tag.children)

    def values(self, dtype: type = np.float64, attribute: str | None = None) -> NDArray[Any]:
        """The numbers in an attribute or else in the text, however many."""
        return self._parsed(self.text if attribute is None else self.get(attribute), dtype)

    def numbers(self, count: int, attribute: str | None = None, default: Sequence[float] | None = None) -> list[float]:
        """Exactly `count` finite numbers, from an attribute or else from the text."""
        text = self.text if attribute is None else self.get(attribute, None if default is None else "")
        if default is not None and not text.strip():
            return list(default)
        values = self._parsed(text.replace(", ", " "), np.float64)
        if len(values) > count > 1:
            self.source.note(f"line {self.line} has more numbers than are needed")
            values = values[:count]
        if len(values) != count or not np.isfinite(values).all():
            wanted = "a finite number" if count == 1 else f"{count} finite numbers"
            raise self.error(f"{attribute or 'the text'} must be {wanted}, not {text[:60]!r}")
        return list(values.tolist())

    def number(self, attribute: str | None = None, default: float | None = None) -> float:
        return self.numbers(1, attribute, None if default is None else [default])[0]

    def whole(self, attribute: str, default: int | None = None) -> int:
        """An attribute that counts or indexes something."""
        text = self.get(attribute, None if default is None else str(default)).strip()
        if not (text.isdecimal() and len(text) < 11):
            raise self.error(f"{attribute} must be a whole number, not {text[:40]!r}")
        return int(text)

    def rows(self, width: int, dtype: type = np.float64) -> Rows:
        """The children that `parse` gathered as columns."""
        pieces, lines, start, row = [], np.frombuffer(self._row_lines, np.int32), 0, 0
        while start < len(self._rows):
            stop = self._rows.find(b"\n", start + BLOCK_BYTES) + 1 or len(self._rows)
            text = bytes(self._rows[start:stop])
            count = text.count(b"\n")
            pieces.append(Excerpt(text, lines[row : row + count]).rows(self.source, dtype))
            start, row = stop, row + count
        rows = Rows.join(pieces)
        rows.refuse(self.source, rows.counts != width, f"an entry of <{self.name}> lacks one of its numbers")
        return rows

    def _parsed(self, text: str, dtype: type) -> NDArray[Any]:
        line = text.encode().replace(b"\n", b" ") + b"\n"
        return Excerpt(line, np.array([self.line], np.int32)).without_comments().values(self.source, dtype)[0]


def parse(source: Source, root: str, stream: IO[bytes] | None = None, columns: Columns | None = None) -> Tag:
    """The tree of the source, or of `stream`, whose outermost tag must be named `root`."""
    parser = expat.ParserCreate(None if stream else "utf-8")
    parser.buffer_text = True
    data = _as_utf_8(source.data)
    stream, tables = stream or BytesIO(data), columns or {}
    # Files that were edited by hand have blank lines or comments before their declaration, which Expat refuses.
    chunk = re.sub(rb"(?s)\A((?:\s|<!--.*?-->)++)(<\?xml\s[^>]*>)", rb"\2\1", stream.read(_CHUNK_BYTES))
    open_tags = [document := Tag(source, "", {}, 1)]

    def start(name: str, attributes: dict[str, str]) -> None:
        parent, line = open_tags[-1], parser.CurrentLineNumber
        if table := tables.get(name.rpartition(":")[2]):
            row = " ".join(map(attributes.get, table, table.values())).replace("\n", " ")
            parent._rows += f"{row}\n".encode()
            parent._row_lines.append(line)
            open_tags.append(parent)
        else:
            source.reserve(f"line {line}", _TAG_BYTES)
            open_tags.append(Tag(source, name, attributes, line))
            parent.children.append(open_tags[-1])

    def refuse_declarations(name: str, system: str | None, public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            cause = "the DOCTYPE declares entities or defaults, which can expand without limit; write them out instead"
            raise source.error(f"line {parser.CurrentLineNumber}", cause)

    def keep_text(text: str) -> None:
        if open_tags[-1]._text or not text.isspace():
            open_tags[-1]._text.append(text)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_tags.pop()
    parser.CharacterDataHandler = keep_text
    parser.StartDoctypeDeclHandler = refuse_declarations
    try:
        while chunk:
            parser.Parse(chunk)
            # Expat scans an unfinished token again with each chunk, so chunks grow with it to keep that linear.
            chunk = stream.read(max(_CHUNK_BYTES, stream.tell() - parser.CurrentByteIndex))
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        is_complete = data and document.children and open_tags == [document]
        if not is_complete:
            cause = "the XML ends early" if error.code in _ENDS_EARLY else f"bad XML ({expat.ErrorString(error.code)})"
            raise source.error(f"line {error.lineno}", f"{cause}: {CUT_SHORT}") from None
        source.ignore(data[parser.ErrorByteIndex :])
    except (LookupError, ValueError):
        raise source.error("line 1", "the declared encoding is not supported; save the file as UTF-8") from None
    finally:
        parser.StartElementHandler = parser.StartDoctypeDeclHandler = None  # they would keep the tree alive
    if [tag.name for tag in document.children] != [root]:
        raise source.error("line 1", f"the outermost tag is not <{root}>; check the file's name and its format")
    return document.children[0]


def _as_utf_8(data: bytes) -> bytes:
    """Editors and exporters often declare one encoding and write another, so the declaration is only the second try."""
    declared = re.search(rb"""<\?xml[^>]*encoding=["'](?!(?i:utf))([\w-]+)""", data[:4096])
    for encoding in ("utf-8", declared[1].decode()) if declared else ("utf-8",):
        with suppress(LookupError, ValueError):
            return data if data.isascii() else data.decode(encoding).encode()
    return data.decode("latin-1").encode()
