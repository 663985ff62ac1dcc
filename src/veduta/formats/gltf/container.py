"""Get the JSON document, and a GLB's binary chunk, out of a file."""

import json
import struct

from veduta.formats.gltf.fields import Fields
from veduta.formats.source import CUT_SHORT, Source

_HEADER = struct.Struct("<4sII")  # "glTF", version, length of the file
_CHUNK = struct.Struct("<I4s")  # length of the data, type


def unpack(source: Source) -> tuple[Fields, memoryview | None]:
    """The document, and the binary chunk if there is one."""
    chunks = _chunks(source) if source.data.startswith(b"glTF") else {b"JSON": memoryview(source.data)}
    if b"JSON" not in chunks:
        raise source.error(f"byte {_HEADER.size}", f"there is no JSON chunk: {CUT_SHORT}")
    text = str(chunks[b"JSON"], "utf-8-sig", "surrogateescape")
    try:
        values, end = json.JSONDecoder(strict=False).raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise source.error(place, f"the JSON is not valid ({error.msg.removesuffix(' at')}): {CUT_SHORT}") from None
    except (RecursionError, ValueError):
        raise source.error("JSON", "it is nested too deeply, or holds a number thousands of digits long") from None
    source.ignore(text[end:].encode(errors="surrogateescape"))
    document = Fields(source, values)
    if "asset" not in document:
        raise document.error("this JSON has no 'asset', so it is not glTF")
    _check_version(source, "asset", document.child("asset").text("version", "2.0"))
    return document, chunks.get(b"BIN\0")


def _check_version(source: Source, place: str, version: str) -> None:
    if version.partition(".")[0] != "2":
        raise source.error(place, f"the file is glTF version {version[:20]}; convert it to version 2")


def _chunks(source: Source) -> dict[bytes, memoryview]:
    data = memoryview(source.data)
    if len(data) < _HEADER.size:
        raise source.error(f"byte {len(data)}", f"the header is incomplete: {CUT_SHORT}")
    _, version, length = _HEADER.unpack_from(data)
    _check_version(source, "byte 4", str(version))
    if length > len(data):
        raise source.error(f"byte {len(data)}", f"{length:,} bytes are declared: {CUT_SHORT}")
    chunks: dict[bytes, memoryview] = {}
    offset = _HEADER.size
    while offset + _CHUNK.size <= length and b"BIN\0" not in chunks:
        size, kind = _CHUNK.unpack_from(data, offset)
        start = offset + _CHUNK.size
        if start + size > len(data):
            raise source.error(f"byte {offset}", f"a chunk of {size:,} bytes runs past the end: {CUT_SHORT}")
        chunks.setdefault(kind, data[start : start + size])
        offset = start + size
    return chunks
