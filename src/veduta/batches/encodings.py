"""The kind of file for each of several outputs, in a batch or beside one another from `veduta render`."""

from veduta.engines.encoding import LENGTHS, Encoding, holds
from veduta.errors import SceneError


def choose_encodings(
    outputs: tuple[str, ...], format: str, depth_scale: float | None, quality: int | None, preview: bool = False
) -> dict[str, Encoding]:
    """Each output goes in `format` if that can hold it, as 16-bit PNG if it has a scale, and else as NPY."""
    if depth_scale is not None and set(outputs).isdisjoint(LENGTHS):
        raise SceneError("depth_scale (--depth-scale) is for depth and distance; add one to outputs, or leave it out")
    encodings = {}
    for output in outputs:
        if depth_scale is not None and output in LENGTHS:
            encodings[output] = Encoding("png", output, depth_scale, preview=preview)
        elif preview or holds(format, output, None):
            encodings[output] = Encoding(format, output, None, quality, preview and output != "color")
        else:
            encodings[output] = Encoding("npy", output)
    if quality is not None and all(encoding.quality is None for encoding in encodings.values()):
        raise SceneError("quality is only for JPEG and WebP, and no output is written as one; leave it out")
    return encodings
