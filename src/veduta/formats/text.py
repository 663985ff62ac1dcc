"""Read lines of numbers in bulk. Text is taken a block at a time, so scratch arrays stay small and in cache."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from veduta.formats.source import CUT_SHORT, PADDING, Source

BLOCK_BYTES = 1 << 18
_NEWLINE, _SPACE = b"\n "
_MOST_PADDING = 4096
_EXACT_DIGITS = 15
_POWERS_OF_TEN = np.array([10**power for power in range(_EXACT_DIGITS + 1)], np.float64)


class Rows(NamedTuple):
    """Lines that each hold any number of values."""

    values: NDArray[Any]  # of all rows, end to end
    counts: NDArray[np.int32]  # values in each row
    lines: NDArray[np.int32]  # each row's line in the file, from 1

    @staticmethod
    def join(pieces: Iterable["Rows"]) -> "Rows":
        """The rows of all the pieces, in order."""
        fields = [np.concatenate(field) for field in zip(*pieces, strict=True)]
        return Rows(*fields) if fields else Rows(np.empty(0), np.empty(0, np.int32), np.empty(0, np.int32))

    def columns(self, first: int, stop: int, fill: float = 0) -> NDArray[Any]:
        """Values `first` to `stop` of every row as a table, with `fill` where a row is too short."""
        if len(self.counts) and stop <= self.counts.min() == self.counts.max():
            return self.values.reshape(len(self.counts), -1)[:, first:stop]
        starts, wanted = np.cumsum(self.counts) - self.counts, np.arange(first, stop)
        return np.where(wanted < self.counts[:, None], self.values.take(starts[:, None] + wanted, mode="clip"), fill)

    def refuse(self, source: Source, faulty: NDArray[np.bool_], cause: str) -> None:
        """Raise at the first faulty row. `cause` may hold {count}, that row's length."""
        if faulty.any():
            row = faulty.argmax()
            raise source.error(f"line {self.lines[row]}", cause.format(count=self.counts[row]))


def unmarked(data: bytes) -> bytes:
    """`data` without its byte-order mark. If that says UTF-16, as Windows tools write it, the text becomes UTF-8."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    return data.removeprefix(BOM_UTF8).removeprefix(BOM_UTF8)  # a tool that does not know the mark adds a second


def plain_lines(data: bytes) -> bytes:
    """`data` with Unix line endings, and without padding at its end or the marks of files that were joined."""
    tail = data[-_MOST_PADDING:]
    tail = tail[len(tail.rstrip(PADDING)) :]
    # Zeros that start within a line, or go on for long, stand for data that a download never filled in.
    if tail.strip() and len(tail) < _MOST_PADDING and not tail.lstrip(b" \t").startswith(b"\0\0"):
        data = data[: -len(tail)] + tail.translate(None, b"\0\x1a")
    if BOM_UTF8[:1] in data:  # one byte is far quicker to look for than three
        data = data.replace(BOM_UTF8, b"")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def as_name(raw: bytes) -> str:
    """A name from a text file, fit to show."""
    return raw.decode(errors="replace")


def as_path(raw: bytes) -> str:
    """A file name from a text file, without quotes, and with every byte kept so that the file can be found."""
    return raw.strip().strip(b'"').decode(errors="surrogateescape")


def blocks(source: Source, text: bytes, first_line: int = 1) -> Iterator["Block"]:
    """Cut `text` into blocks of whole lines."""
    start = 0
    while start < len(text):
        stop = text.find(b"\n", start + BLOCK_BYTES) + 1 or len(text)
        if (binary := text.find(b"\0", start, stop)) >= 0:
            line = first_line + text.count(b"\n", start, binary)
            raise source.error(f"line {line}", f"there is binary data where text should be: {CUT_SHORT}")
        block = Block(text[start:stop], first_line)
        yield block
        start, first_line = stop, first_line + len(block.unread)


class LineReader:
    """Hands out the lines of a text in order, blank lines and comments aside."""

    def __init__(self, source: Source, text: bytes, first_line: int) -> None:
        self._source = source
        self._blocks = blocks(source, text, first_line)
        self._block = next(self._blocks, None)

    def take(self, count: int, dtype: type = np.float64) -> Iterator[Rows]:
        """The numbers on the next `count` lines, or on as many as are left, a block at a time."""
        while count and (block := self._unfinished_block()):
            yield (rows := block.take_next(count).rows(self._source, dtype))
            count -= len(rows.lines)

    def ignore_rest(self) -> None:
        if self._unfinished_block():
            self._source.note("lines after the rows that the header declares are ignored")

    def _unfinished_block(self) -> "Block | None":
        while self._block and not self._block.unread.any():
            self._block = next(self._blocks, None)
        return self._block


class Block:
    """Whole lines of text, from which those that start with a keyword can be taken all at once."""

    def __init__(self, text: bytes, first_line: int) -> None:
        text = text if text.endswith(b"\n") else text + b"\n"
        self._chars = chars = np.frombuffer(bytearray(text), np.uint8)
        self._ends = np.flatnonzero(chars == _NEWLINE) + 1
        self._starts = np.concatenate(([0], self._ends[:-1]))
        self._lines = np.arange(first_line, first_line + len(self._ends), dtype=np.int32)
        self._heads = self._starts  # where each line's first word begins; its newline if it has none
        if (chars[self._starts] <= _SPACE).any():
            words = np.append(word_starts(chars), len(chars))
            self._heads = np.minimum(words[words.searchsorted(self._starts)], self._ends - 1)
        self._initials = chars[self._heads] | 32  # in lower case
        self.unread: NDArray[np.bool_] = (chars[self._heads] != _NEWLINE) & (chars[self._heads] != ord("#"))

    def skip(self, keyword: bytes) -> NDArray[np.int32]:
        """Mark the lines that start with `keyword`, in either case, as read. Returns their numbers."""
        return self._lines[self._claim(keyword)]

    def take(self, keyword: bytes) -> "Excerpt | None":
        """What follows `keyword` on the lines that start with it, or None if there are none."""
        rows = self._claim(keyword)
        for offset in range(len(keyword)):
            self._chars[self._heads[rows] + offset] = _SPACE
        return self._excerpt(rows) if len(rows) else None

    def take_next(self, count: int) -> "Excerpt":
        """Up to `count` unread lines, blank lines and comments aside."""
        rows = np.flatnonzero(self.unread)[:count]
        self.unread[rows] = False
        return self._excerpt(rows)

    def rest(self) -> Iterator[tuple[int, bytes, bytes]]:
        """The number, lower-case first word and remainder of each unread line."""
        if self.unread.any():
            excerpt = self.take_next(len(self.unread))
            for line, text in zip(excerpt.lines.tolist(), excerpt.text.split(b"\n"), strict=False):
                keyword, *remainder = text.split(None, 1)
                yield line, keyword.lower(), b"".join(remainder).strip()

    def _claim(self, keyword: bytes) -> NDArray[np.intp]:
        rows = np.flatnonzero(self._initials == keyword[0])
        for offset, letter in enumerate(keyword[1:], 1):
            rows = rows[self._chars[self._heads[rows] + offset] | 32 == letter]
        claimed: NDArray[np.intp] = rows[self._chars[self._heads[rows] + len(keyword)] <= _SPACE]
        self.unread[claimed] = False
        return claimed

    def _excerpt(self, rows: NDArray[np.intp]) -> "Excerpt":
        if rows[-1] - rows[0] + 1 == len(rows):
            chars = self._chars[self._starts[rows[0]] : self._ends[rows[-1]]]
        else:
            chosen = np.zeros(len(self._lines), bool)
            chosen[rows] = True
            chars = self._chars[np.repeat(chosen, self._ends - self._starts)]
        return Excerpt(chars.tobytes(), self._lines[rows])


class Excerpt(NamedTuple):
    """Lines that hold only numbers."""

    text: bytes  # every line ends in a newline
    lines: NDArray[np.int32]

    def without_comments(self) -> "Excerpt":
        """The same lines, up to any "#"."""
        if b"#" not in self.text:
            return self
        text = re.sub(rb"1\.#[QSIJR][A-Z\d]*(?:e[-+]\d+)?\b", b"nan", self.text)  # Microsoft's 1.#QNAN, even rounded
        return Excerpt(re.sub(rb"#.*", b"", text), self.lines)

    def counts(self, positions: NDArray[np.intp]) -> NDArray[np.int32]:
        """How many of the sorted `positions` in the text fall on each line."""
        line_ends = np.flatnonzero(np.frombuffer(self.text, np.uint8) == _NEWLINE)
        return np.diff(positions.searchsorted(line_ends), prepend=0).astype(np.int32)

    def values(self, source: Source, dtype: type) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """Every number, and its position in the text."""
        positions = word_starts(np.frombuffer(self.text, np.uint8))
        values = _parse_decimals(self.text, positions) if dtype is np.float64 else None
        if values is None:
            values = _parse(self.text, dtype, len(positions))
        if values is None:
            raise self._first_fault(source, dtype)
        return values, positions

    def rows(self, source: Source, dtype: type = np.float64) -> Rows:
        """The numbers on each line."""
        excerpt = self.without_comments()
        values, positions = excerpt.values(source, dtype)
        return Rows(values, excerpt.counts(positions), self.lines)

    def _first_fault(self, source: Source, dtype: type) -> Exception:
        kind = "number" if dtype is np.float64 else "whole number"
        for line, text in zip(self.lines, self.text.split(b"\n"), strict=False):
            for word in text.split():
                if _parse(word, dtype, 1) is None:
                    return source.error(f"line {line}", f"{as_name(word[:40])!r} is not a {kind}")
        return source.error(f"line {self.lines[0]}", CUT_SHORT)


def word_starts(chars: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Where each run of characters other than white space begins."""
    starts = (chars - np.uint8(9) > 4) & (chars != _SPACE)  # 9 to 13 are tabs and line endings
    starts[1:] &= ~starts[:-1]
    return np.flatnonzero(starts)


def _parse_decimals(text: bytes, starts: NDArray[np.intp]) -> NDArray[np.float64] | None:
    """The numbers if all are written like -12.345, as is usual; None otherwise.

    Whole numbers parse seven times as fast. Up to 15 digits, they and the power of ten that they are divided by are
    exact in float64, so the quotient is rounded just as the decimal would be (Clinger 1990).
    """
    chars = np.frombuffer(text, np.uint8)
    points = np.flatnonzero(chars == ord("."))
    if len(points) != len(starts) or b"e" in text or b"E" in text:
        return None
    lasts = np.flatnonzero((chars[:-1] > _SPACE) & (chars[1:] <= _SPACE))
    if len(lasts) != len(starts):
        return None
    is_plain = (
        (starts <= points) & (points < lasts) & (lasts - starts <= _EXACT_DIGITS) & (chars[points + 1] >= ord("0"))
    )
    digits = _parse(text.translate(None, b"."), np.int64, len(starts)) if is_plain.all() else None
    return None if digits is None else digits / _POWERS_OF_TEN[lasts - points]


def _parse(text: bytes, dtype: type, count: int) -> NDArray[Any] | None:
    """Exactly `count` numbers, or None. A comma is a decimal point, as some locales make exporters write it."""
    try:
        # Before version 2.3, NumPy stops at a bad word without an error. The extra 0 shows that it reached the end.
        values: NDArray[Any] = np.fromstring(text.replace(b",", b".") + b" 0", dtype, sep=" ")
    except (ValueError, DeprecationWarning):
        values = np.empty(0)
    if len(values) == count + 1:
        return values[:-1]
    # Scripts write whole numbers as 3.0 or 3e+00. In a whole number, a comma might mark thousands.
    floats = None if dtype is np.float64 or b"," in text else _parse(text, np.float64, count)
    return floats.astype(dtype) if floats is not None and ((floats % 1 == 0) & (abs(floats) < 2**53)).all() else None
