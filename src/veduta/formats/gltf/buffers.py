"""The bytes behind a document: its buffers, views of them, and the data that URIs lead to."""

import binascii
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from veduta.formats.detection import impostor
from veduta.formats.gltf.fields import Fields
from veduta.formats.source import CUT_SHORT, LFS_POINTER

MESHOPT = "KHR_meshopt_compression", "EXT_meshopt_compression"
_MOST_MESHOPT_ROWS_IN_A_BYTE = 256  # a block of that many has a header byte at the least
_WIDENING = 4  # a stored byte may fairly become a float


class Buffers:
    """Reads each buffer when it is first needed."""

    def __init__(self, binary_chunk: memoryview | None) -> None:
        self._binary_chunk = binary_chunk
        self._contents: dict[str, memoryview] = {}
        self._decoded: dict[Fields, memoryview] = {}

    def view(self, owner: Fields) -> memoryview:
        """The bytes of the buffer view that `owner` refers to."""
        view = owner.follow("bufferView", "bufferViews")
        compressed = next(filter(None, map(view.extension, MESHOPT)), None)
        if compressed is None:
            return self._stored(view)
        if view not in self._decoded:
            self._decoded[view] = self._decode_meshopt(compressed)
        return self._decoded[view]

    def _stored(self, view: Fields) -> memoryview:
        buffer = view.follow("buffer", "buffers")
        uri = buffer.text("uri", "")
        if uri not in self._contents:
            self._contents[uri] = self._read(buffer)
            buffer.reserve(-_WIDENING * len(self._contents[uri]))  # what is really stored raises the limit
        content, start = self._contents[uri], view.whole("byteOffset", 0)
        end = start + view.whole("byteLength")
        if end > len(content):
            raise view.error(f"it ends at byte {end:,} of a buffer that has {len(content):,}: {CUT_SHORT}")
        return content[start:end]

    def _decode_meshopt(self, compressed: Fields) -> memoryview:
        import meshopt

        count, stride = compressed.whole("count"), compressed.whole("byteStride")
        mode: Any = compressed.text("mode")
        filter: Any = compressed.text("filter", "NONE")
        data = bytes(self._stored(compressed))
        if count > _MOST_MESHOPT_ROWS_IN_A_BYTE * len(data):
            raise compressed.error(f"{len(data):,} bytes cannot hold the {count:,} rows declared: {CUT_SHORT}")
        compressed.reserve(count * stride)
        try:
            return memoryview(meshopt.decode_gltf_buffer(data, count, stride, mode, filter).ravel().view("u1"))
        except (ValueError, RuntimeError) as error:
            raise compressed.error(f"the meshopt data cannot be decoded ({error}): {CUT_SHORT}") from None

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
