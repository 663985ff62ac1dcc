"""What `render` returns: arrays, and ways to look at them and keep them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from veduta.engines.encoding import Encoding, as_format, format_of
from veduta.engines.outputs import OUTPUTS, check_output
from veduta.engines.previews import make_preview
from veduta.errors import SceneError
from veduta.formats.pictures.compositing import over_color, over_photo
from veduta.formats.pictures.files import write_whole

if TYPE_CHECKING:
    from veduta.scene.cameras import Camera
    from veduta.scene.graph import Node


class MissingOutputError(SceneError, AttributeError):
    """An output was not rendered. Being an `AttributeError` too keeps `hasattr` truthful."""


class Frame:
    """One rendered view, with an array for each output that was asked for. The top row comes first."""

    color: NDArray[np.uint8]
    """(H, W, 4) sRGB with straight alpha."""
    radiance: NDArray[np.float32]
    """(H, W, 3) linear light, before tone mapping."""
    depth: NDArray[np.float32]
    """(H, W) length along the view axis; 0 where nothing is seen."""
    distance: NDArray[np.float32]
    """(H, W) length along the ray; 0 where nothing is seen."""
    normal: NDArray[np.float32]
    """(H, W, 3) unit normals in world space, facing the camera."""
    camera_normal: NDArray[np.float32]
    """(H, W, 3) unit normals in the camera's space."""
    position: NDArray[np.float32]
    """(H, W, 3) points in world space."""
    albedo: NDArray[np.float32]
    """(H, W, 3) linear surface colour, unlit."""
    uv: NDArray[np.float32]
    """(H, W, 2) texture coordinates."""
    barycentric: NDArray[np.float32]
    """(H, W, 3) weights of the face's corners."""
    object_id: NDArray[np.int32]
    """(H, W) keys of `nodes`; 0 where nothing is seen."""
    face_id: NDArray[np.int32]
    """(H, W) rows of the geometry's faces, segments or points; -1 where nothing is seen."""
    camera: Camera
    """The camera as it was used, with every automatic choice filled in."""
    nodes: Mapping[int, Node]
    """The node that each `object_id` stands for."""

    def __init__(self, arrays: dict[str, NDArray[Any]], camera: Camera, nodes: Mapping[int, Node]) -> None:
        vars(self).update(arrays)
        self._outputs = tuple(arrays)
        self.camera = camera
        self.nodes = nodes
        # Nodes do not keep their parents alive, and whoever looks up an id may want those.
        self._roots = list(_lineage(next(iter(nodes.values()), None)))[-1:] if "object_id" in arrays else []

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the outputs that were rendered."""
        return self._outputs

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in pixels."""
        height, width = self._array(self._outputs[0]).shape[:2]
        return width, height

    def mask(self, node: Node | int) -> NDArray[np.bool_]:
        """Where a node, or anything below it, is seen: (H, W) bools. Takes a node or an id; needs `object_id`."""
        object_id = self._array("object_id")
        return np.isin(object_id, [int(node)] if isinstance(node, Integral) else self._ids_below(node))

    def rgb(self, background: Any = "white") -> NDArray[np.uint8]:
        """The picture over a colour: (H, W, 3) uint8."""
        return over_color(self._array("color"), background)

    def over(self, photo: Any, *, bgr: bool = False) -> NDArray[np.uint8]:
        """The picture over a photo of the same size, as a new (H, W, 3) uint8 array.

        `photo` is a Pillow image, or an array of uint8 or of floats from 0 to 1.
        With `bgr=True`, both it and the result are in OpenCV's channel order.
        """
        return over_photo(self._array("color"), photo, bgr=bgr)

    def preview(self, output: str = "color") -> NDArray[np.uint8]:
        """Any output as an (H, W, 3) uint8 picture to look at."""
        return make_preview(output, self._array(output))

    def save(
        self,
        path: str | os.PathLike[str],
        output: str = "color",
        *,
        depth_scale: float | None = None,
        quality: int | None = None,
        preview: bool = False,
    ) -> None:
        """Write a file in the format that its suffix names. It appears whole or not at all. See `encode`."""
        if not isinstance(path, str | os.PathLike):
            raise SceneError(f"path must be a file name, not a {type(path).__name__}; encode() gives the bytes")
        path = Path(path)
        write_whole(
            path, self.encode(format_of(path), output, depth_scale=depth_scale, quality=quality, preview=preview)
        )

    def encode(
        self,
        format: str = "png",
        output: str = "color",
        *,
        depth_scale: float | None = None,
        quality: int | None = None,
        preview: bool = False,
    ) -> bytes:
        """One output as the bytes of a "png", "jpeg", "webp", "tiff", "exr" or "npy" file, or all of them as "npz".

        Depth in a PNG has 16 bits and needs `depth_scale`: stored value x scale = depth. A value that does not fit
        is an error. `quality` (1 to 100) is for JPEG, and makes WebP lossy. `preview=True` stores the output's
        preview in place of its values. In an EXR, "color" is `radiance` with alpha, so both must be rendered.
        """
        encoding = Encoding(as_format(format), output, depth_scale, quality, preview)
        names = self._outputs if encoding.format == "npz" else encoding.needs
        return encoding.encode({name: self._array(name) for name in names})

    def _array(self, output: str) -> NDArray[Any]:
        check_output(output)
        if output not in vars(self):
            wanted = (*self._outputs, output)
            raise MissingOutputError(f"{output} was not rendered; ask for it with render(..., outputs={wanted})")
        array: NDArray[Any] = vars(self)[output]
        return array

    def _ids_below(self, node: Any) -> list[int]:
        from veduta.scene.graph import Node

        if not isinstance(node, Node):
            raise SceneError(f"node must be an id or a Node, as scene.add() returns, not a {type(node).__name__}")
        *ancestors, root = _lineage(node)
        if self.nodes and not any(root in _lineage(owner) for owner in self.nodes.values()):
            raise SceneError(f"{node!r} is not in the scene that this frame shows")
        holder = next((each for each in (*ancestors, root) if each.id is not None), node)
        if holder is not node:
            raise SceneError(f"{node!r} shares id {holder.id} with {holder!r}; give it its own id and render again")
        return [id for id, owner in self.nodes.items() if node in _lineage(owner)]

    def _repr_png_(self) -> bytes:
        if "color" in self._outputs:
            return self.encode("png")
        return self.encode("png", self._outputs[0], preview=True)

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Frame {width}x{height}: {', '.join(self._outputs)}>"

    def __getstate__(self) -> dict[str, Any]:
        # Nodes bring their whole scene along, which is worth it only if there are ids to look up.
        return vars(self) | {"nodes": dict(self.nodes) if "object_id" in self._outputs else {}}

    if not TYPE_CHECKING:  # hidden, so that type checkers still catch a misspelt attribute

        def __getattr__(self, name):
            return self._array(name) if name in OUTPUTS else object.__getattribute__(self, name)


def _lineage(node: Node | None) -> Iterator[Node]:
    """A node, then its ancestors up to the root."""
    while node is not None:
        yield node
        node = node.parent
