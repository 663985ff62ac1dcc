"""The bytes behind a document: its buffers, views of them, and the data that URIs lead to."""

import binascii
import os
from urllib.parse import unquote, unquote_to_bytes

from veduta.errors import VedutaError
from veduta.formats.detection import impostor
from veduta.formats.gltf.fields import Fields
from veduta.formats.source import CUT_SHORT, LFS_POINTER

_LIMIT_VARIABLE = "VEDUTA_MAX_EXPANDED_GB"
_WIDENING = 4  # a stored byte may fairly become a float


class Buffers:
    """Reads each buffer when it is first needed, and keeps count of the data made from them."""

    def __init__(self, binary_chunk: memoryview | None) -> None:
        self._binary_chunk = binary_chunk
        self._contents: dict[str, memoryview] = {}
        self._expanded = 0
        try:
            self._limit_gb = float(os.environ.get(_LIMIT_VARIABLE) or 2)
        except ValueError:
            raise VedutaError(f"{_LIMIT_VARIABLE} must be a number, not {os.environ[_LIMIT_VARIABLE]!r}") from None

    def view(self, owner: Fields) -> memoryview:
        """The bytes of the buffer view that `owner` refers to."""
        view = owner.follow("bufferView", "bufferViews")
        buffer = view.follow("buffer", "buffers")
        uri = buffer.text("uri", "")
        if uri not in self._contents:
            self._contents[uri] = self._read(buffer)
            self._expanded -= _WIDENING * len(self._contents[uri])
        content, start = self._contents[uri], view.whole("byteOffset", 0)
        end = start + view.whole("byteLength")
        if end > len(content):
            raise view.error(f"it ends at byte {end:,} of a buffer that has {len(content):,}: {CUT_SHORT}")
        return content[start:end]

    def reserve(self, owner: Fields, size: int) -> None:
        """Call before allocating `size` bytes: compressed, sparse or reused data can ask for any amount."""
        self._expanded += size
        if self._expanded > self._limit_gb * 1e9:
            raise owner.error(f"the model expands to over {self._limit_gb:g} GB; set {_LIMIT_VARIABLE} to allow more")

    def _read(self, buffer: Fields) -> memoryview:
        if not buffer.text("uri", ""):
            if self._binary_chunk is None:
                raise buffer.error(f"it has no uri, and there is no binary chunk: {CUT_SHORT}")
            name, content = "the binary chunk", self._binary_chunk
        elif (embedded := embedded_data(buffer)) is not None:
            name, content = "its data URI", memoryview(embedded)
        else:
            reference = file_reference(buffer)
            name, content = repr(reference), memoryview(_read_file(buffer, reference))
        declared = buffer.whole("byteLength", 0)
        head = bytes(content[:256])
        if head.startswith(LFS_POINTER) or (len(content) < declared and impostor(head)):  # a buffer may hold a picture
            raise buffer.error(f"{name} is {impostor(head)}")
        if len(content) < declared:
            raise buffer.error(f"{declared:,} bytes are declared but {name} has {len(content):,}: {CUT_SHORT}")
        return content


def embedded_data(owner: Fields) -> bytes | None:
    """The content of the URI of a buffer or image, or None if it names a file."""
    uri = owner.text("uri")
    if uri[:5].lower() != "data:":
        return None
    media_type, _, payload = uri.partition(",")
    try:
        data = unquote_to_bytes(payload)
        return binascii.a2b_base64(data + b"==") if media_type.endswith(";base64") else data
    except ValueError:
        raise owner.error(f"the data URI cannot be decoded: {CUT_SHORT}") from None


def file_reference(owner: Fields) -> str:
    """The file name in a URI. It should be percent-encoded, but some exporters write names as they are."""
    uri = owner.text("uri")
    return uri if "%" in uri and owner.source.references.find(uri) else unquote(uri, errors="surrogateescape")


def _read_file(buffer: Fields, reference: str) -> bytes:
    references = buffer.source.references
    path = references.find(reference)
    if path is None:
        raise buffer.error(f"cannot find {reference!r} ({references.advice})")
    try:
        return path.read_bytes()
    except OSError as error:
        raise buffer.error(f"cannot read {reference!r}: {error.strerror}") from error
