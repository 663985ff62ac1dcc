"""What a page may say, and how what it is told is packed.

A page sends JSON objects with a "type". It receives packets: the length of a JSON header in four big-endian bytes,
that header, and then any picture.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import veduta as vd
from veduta.engines.rendering import ENGINES
from veduta.viewer.navigation import MODES
from veduta.viewer.painting import DISPLAYS

Message = dict[str, Any]
_Test = Callable[[Any], bool]

MAX_MESSAGE_BYTES = 4096


class ProtocolError(vd.VedutaError):
    """A message is not one that the page sends."""


def _number(low: float, high: float) -> _Test:
    return lambda value: type(value) in (int, float) and low <= value <= high


def _one_of(*choices: str) -> _Test:
    return lambda value: value in choices


def _text(pattern: str) -> _Test:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value) is not None


def _flag(value: Any) -> bool:
    return isinstance(value, bool)


def _index(value: Any) -> bool:
    return type(value) is int and value >= 0


_PIXELS, _SIDE, _SHARE = _number(-1e9, 1e9), _number(1, 1e5), _number(0, 1)
_FIELDS: dict[str, dict[str, _Test]] = {
    "shown": {},
    "window": {"width": _SIDE, "height": _SIDE, "ratio": _number(0.1, 16), "backdrop": _text("#[0-9a-f]{6}")},
    "drag": {"dx": _PIXELS, "dy": _PIXELS},
    "pan": {"dx": _PIXELS, "dy": _PIXELS, "height": _SIDE},
    "wheel": {"notches": _number(-100, 100)},
    "look": {"x": _PIXELS, "y": _PIXELS},
    "release": {},
    "hold": {"keys": _text("[wasdqe]{0,6}")},
    "key": {"key": _text(".{1,32}")},
    "frame_all": {},
    "mode": {"value": _one_of(*MODES)},
    "engine": {"value": _one_of(*ENGINES)},
    "display": {"value": _one_of(*DISPLAYS)},
    "switch": {"name": _one_of("shadows", "ground", "ambient_occlusion", "cull"), "value": _flag},
    "visible": {"node": _index, "value": _flag},
    "control": {"index": _index, "value": lambda value: _flag(value) or _number(-1e308, 1e308)(value)},
    "pick": {"x": _SHARE, "y": _SHARE},
    "pivot": {"x": _SHARE, "y": _SHARE},
    "play": {"value": _flag},
    "seek": {"value": _number(0, 1e308)},
    "clip": {"value": _index},
    "save": {},
    "copy_camera": {},
}


def parse(text: Any) -> Message:
    """A message with exactly the fields of its type, each within its range."""
    if not isinstance(text, str) or len(text) > MAX_MESSAGE_BYTES:
        raise ProtocolError(f"a message must be text of at most {MAX_MESSAGE_BYTES} bytes")
    try:
        message: Message = json.loads(text)
        fields = _FIELDS[message["type"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ProtocolError("a message must be a JSON object of a known type") from None
    if message.keys() != {"type", *fields} or not all(test(message[name]) for name, test in fields.items()):
        raise ProtocolError(f"a {message['type']} message has wrong fields")
    return message


def pack(message: Message, picture: bytes = b"") -> bytes:
    header = json.dumps(message).encode()
    return b"".join((len(header).to_bytes(4, "big"), header, picture))
