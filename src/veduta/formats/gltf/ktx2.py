"""KTX2 images in the Basis Universal codecs, which Pillow cannot read."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from veduta.extras import lacking
from veduta.formats.gltf.fields import Fields
from veduta.scene.textures import check_size, read_file

_IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"


def is_ktx2(content: Path | bytes) -> bool:
    return content.suffix.lower() == ".ktx2" if isinstance(content, Path) else content.startswith(_IDENTIFIER)


def decode_ktx2(image: Fields, content: Path | bytes, name: str) -> NDArray[Any] | None:
    """The RGBA pixels of the largest level, or None if the image is damaged."""
    try:
        import opengl_basisu
    except ImportError:
        raise image.error(lacking("a KTX2 texture", "ktx2")) from None
    try:
        texture = opengl_basisu.open(read_file(content, "image") if isinstance(content, Path) else content)
        check_size(texture.width, texture.height, "image")
        image.reserve(4 * texture.width * texture.height)
        return texture.transcode(opengl_basisu.Target.RGBA8).data
    except ValueError as error:  # both the library's errors and SceneError
        image.source.note(f"the texture {name!r} is left out ({error})")
        return None
