"""How a texture is read."""

from dataclasses import dataclass

from veduta.pyrender.constants import GLTF


@dataclass(eq=False)
class Sampler:
    """Each setting is a code from `GLTF`. Without filters, reading is trilinear."""

    name: str | None = None
    magFilter: int | None = None
    minFilter: int | None = None
    wrapS: int = GLTF.REPEAT
    wrapT: int = GLTF.REPEAT
