"""The zip archive round a 3MF model."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from veduta.formats.markup import Columns, Tag, parse
from veduta.formats.source import CUT_SHORT, Source

_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError, OSError)


class Package:
    """Parts by their names, in which letter case and percent-encoding do not matter. Nothing is written to disk."""

    def __init__(self, source: Source) -> None:
        self.source = source
        try:
            self._archive = ZipFile(BytesIO(source.data))
        except _ZIP_FAULTS:
            place = f"byte {len(source.data)}"
            raise source.error(place, f"the zip archive's directory is missing or wrong: {CUT_SHORT}") from None
        self._entries = {part_key(entry.filename): entry for entry in self._archive.infolist()}
        self._contents: dict[str, bytes] = {}

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._entries

    def main_part(self) -> str:
        """The name of the model that says what is built."""
        if "_rels/.rels" in self:
            for link in self.tree("_rels/.rels", "Relationships").all("Relationship"):
                if link.get("Type", "").endswith("/3dmodel"):
                    return link.get("Target")
        return "3D/3dmodel.model"

    def tree(self, name: str, root: str, columns: Columns | None = None) -> Tag:
        """A part that is XML."""
        with self._open(name) as stream:
            return parse(self.source.inside(name), root, stream, columns)

    def content(self, name: str) -> bytes:
        """A part's bytes. They are unpacked once, however many objects use them."""
        if (key := part_key(name)) not in self._contents:
            with self._open(name) as stream:
                self._contents[key] = stream.read(self._entries[key].file_size)  # without a size, all is inflated first
        return self._contents[key]

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        entry, place = self._entries.get(part_key(name)), f"part {name[:200]!r}"
        if entry is None:
            raise self.source.error(place, f"the archive has no such part, so this is not 3MF or {CUT_SHORT}")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise self.source.error(place, "3MF allows only Deflate compression; export the model again")
        self.source.reserve(place, entry.file_size)  # reading stops there, even if the size is a lie
        try:
            with self._archive.open(entry) as stream:
                yield stream
        except _ZIP_FAULTS as error:
            raise self.source.error(place, f"it cannot be unpacked ({str(error)[:80]}): {CUT_SHORT}") from None


def part_key(name: str) -> str:
    """What all spellings of a part's name have in common."""
    return unquote(name).replace("\\", "/").lstrip("/").lower()
