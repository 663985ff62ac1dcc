"""Tell a file's format, and say what it really is when that is not what its name claims."""

import re
from pathlib import PurePath
from typing import Literal

from veduta.errors import SceneError
from veduta.formats.source import LFS_ADVICE, LFS_POINTER, Source

FORMAT_BY_SUFFIX = {
    "gltf": "gltf", "glb": "gltf", "obj": "obj", "ply": "ply", "stl": "stl", "off": "off", "xyz": "xyz", "pts": "xyz",
    "3mf": "3mf", "dae": "dae", "step": "step", "stp": "step", "urdf": "urdf",
}  # fmt: skip
_KNOWN = ", ".join(FORMAT_BY_SUFFIX)
_OTHER_SUFFIXES = {".3ds", ".blend", ".fbx", ".iges", ".igs", ".usd", ".usda", ".usdc", ".usdz"}
_OTHER_FORMAT = f"in a format that Veduta cannot read; export one of {_KNOWN}"
_MOST_STL_SURPLUS = 1024
_XML_PROLOG = rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+"
_XML_SIGNATURES = {"dae": _XML_PROLOG + rb"<COLLADA\b", "urdf": _XML_PROLOG + rb"<robot\b"}
_SIGNATURES = {
    "gltf": rb'glTF[\x01-\x08]\0\0\0|\s*\{\s*"',
    "ply": rb"(?i)\s*ply[ \t]*[\r\n]",
    "stl": rb"(?i)\s*solid\b[^\0]*?\bfacet\s",
    "off": rb"(?:\s|#[^\r\n]*)*+[STCN4n]*OFF[\s\d]",
    "step": rb"\s*ISO-10303-21",
    "obj": rb"(?:[^\0]*?[\r\n])??[ \t]{0,64}(?:v[ \t]+[-+.\d]|mtllib[ \t])",
}
_NOT_MODELS: dict[bytes | tuple[bytes, ...], str] = {
    LFS_POINTER: LFS_ADVICE,
    (b"<!DOCTYPE html", b"<!doctype html", b"<html"): "a web page; download the raw file instead",
    (b"PK\x03\x04", b"\x1f\x8b\x08", b"Rar!\x1a", b"7z\xbc\xaf"): "a compressed archive; unpack it first",
    (b"\x89PNG", b"\xff\xd8\xff"): "a picture; give the model's own file",
    (b"Kaydara FBX", b"; FBX", b"BLENDER", b"<?xml"): _OTHER_FORMAT,
}


def choose_format(source: Source, requested: str | None) -> str:
    """The format to read `source` as: the one requested, else its suffix's, else its content's."""
    label = PurePath(source.name).suffix if requested is None else str(requested)
    claimed = FORMAT_BY_SUFFIX.get(label.lower().removeprefix("."))
    if requested is not None and claimed is None:
        raise SceneError(f"format must be one of {_KNOWN}, not {requested!r}")
    if not source.data or source.data.isspace():
        raise source.error("byte 0", "the file is empty; export or download it again")

    if claimed is None and label.lower() in _OTHER_SUFFIXES:
        raise source.error("byte 0", f"the file is {_OTHER_FORMAT}")

    found = _format_of_content(source, claimed)
    if claimed and found and claimed != found:
        cause = f"the content is {found.upper()}, not {claimed.upper()}; name the file .{found} or use format={found!r}"
        raise source.error("byte 0", cause)
    if chosen := claimed or found:
        return chosen
    raise source.error("byte 0", f"the content is none of {_KNOWN}, or is cut short; if it is one, name it in format=")


def _format_of_content(source: Source, claimed: str | None) -> str | None:
    head = source.data[:65536]
    # A zip archive lists its files at its end.
    if head.startswith(b"PK\x03\x04") and (claimed == "3mf" or b".model" in source.data[-65536:]):
        return "3mf"
    if stl_byte_order(source.data):  # before the signatures, because its header may hold anything
        return "stl"
    if found := _matching(_XML_SIGNATURES, head):
        return found
    if claimed in _XML_SIGNATURES and head.lstrip().startswith(b"<?xml"):
        return claimed
    if description := impostor(head):
        raise source.error("byte 0", f"the file is {description}")
    return _matching(_SIGNATURES, head)


def _matching(signatures: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, signature in signatures.items() if re.match(signature, head)), None)


def stl_byte_order(data: bytes) -> Literal["little", "big"] | None:
    """The byte order in which `data` is as long as the binary STL that it declares, or a little longer; if any."""
    for order in ("little", "big"):
        count = int.from_bytes(data[80:84], order)
        if count and 0 <= len(data) - (84 + 50 * count) <= _MOST_STL_SURPLUS:
            return order
    return None


def impostor(head: bytes) -> str | None:
    """What a file that starts with `head` is, and the cure, if it is something often mistaken for a model."""
    return next((description for starts, description in _NOT_MODELS.items() if head.lstrip().startswith(starts)), None)
