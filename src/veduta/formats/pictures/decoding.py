"""Picture files to arrays."""

from io import BytesIO
from typing import Any

from numpy.typing import NDArray

from veduta.errors import SceneError
from veduta.extras import import_extra
from veduta.formats.pictures.exr import exr_library
from veduta.scene.textures import as_pixels, check_size, encoded_size

_RADIANCE_MAGIC, _EXR_MAGIC = b"#?", b"v/1\x01"


def decode_picture(data: bytes, label: str) -> NDArray[Any]:
    """Pixels in the form of `Texture.image`."""
    from PIL import Image

    try:
        with Image.open(BytesIO(data)) as image:
            image.load()
            return as_pixels(image)
    except (OSError, ValueError, SyntaxError) as error:
        raise SceneError(f"{label} is damaged: {error}") from None


def decode_panorama(data: bytes, label: str) -> NDArray[Any]:
    """Floats from a Radiance HDR or an OpenEXR file, or integers from an ordinary picture."""
    if not data.startswith((_RADIANCE_MAGIC, _EXR_MAGIC)):
        encoded_size(data, label)
        return decode_picture(data, label)
    try:
        return _decode_exr(data, label) if data.startswith(_EXR_MAGIC) else _decode_radiance(data, label)
    except SceneError:
        raise
    except (RuntimeError, ValueError, LookupError) as error:
        raise SceneError(f"{label} is damaged or cut short: {error}") from None


def _decode_radiance(data: bytes, label: str) -> NDArray[Any]:
    _, height, _, width = data[:65536].split(b"\n\n", 1)[1].split(b"\n", 1)[0].split()
    check_size(int(width), int(height), label)
    pixels: NDArray[Any] = import_extra("imagecodecs", "an HDR file", "hdr").rgbe_decode(data)
    return pixels


def _decode_exr(data: bytes, label: str) -> NDArray[Any]:
    exr = exr_library()
    low, high = exr.File(BytesIO(data), header_only=True).header()["dataWindow"]
    width, height = high.astype(int) - low + 1
    check_size(width, height, label)
    channels = exr.File(BytesIO(data)).channels()
    for name in ("RGB", "RGBA", "Y"):
        if name in channels:
            pixels: NDArray[Any] = channels[name].pixels
            return pixels.reshape(*pixels.shape[:2], -1)
    raise SceneError(f"{label} has no RGB channels, only {', '.join(channels)}")
