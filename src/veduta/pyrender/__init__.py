"""pyrender's interface, drawn by Veduta: `import veduta.pyrender as pyrender`, or call `install()`.

The modules that share a name with one of pyrender's hold the data that a program describes. `planning` reads that,
`staging` turns it into a Veduta scene, and `lighting` is the shader that gives it pyrender's look.
"""

import sys

from veduta.errors import VedutaError
from veduta.pyrender.camera import Camera, IntrinsicsCamera, OrthographicCamera, PerspectiveCamera
from veduta.pyrender.constants import GLTF, RenderFlags, TextAlign
from veduta.pyrender.light import DirectionalLight, Light, PointLight, SpotLight
from veduta.pyrender.material import Material, MetallicRoughnessMaterial
from veduta.pyrender.mesh import Mesh
from veduta.pyrender.node import Node
from veduta.pyrender.offscreen import OffscreenRenderer
from veduta.pyrender.primitive import Primitive
from veduta.pyrender.sampler import Sampler
from veduta.pyrender.scene import Scene
from veduta.pyrender.texture import Texture
from veduta.pyrender.viewer import Viewer

__version__ = "0.1.45"  # of the interface, for programs that check it

__all__ = [
    "GLTF", "Camera", "DirectionalLight", "IntrinsicsCamera", "Light", "Material", "Mesh", "MetallicRoughnessMaterial",
    "Node", "OffscreenRenderer", "OrthographicCamera", "PerspectiveCamera", "PointLight", "Primitive", "RenderFlags",
    "Sampler", "Scene", "SpotLight", "TextAlign", "Texture", "Viewer", "install",
]  # fmt: skip


def install(name: str = "pyrender") -> None:
    """Make every later import of `name` or its submodules, in any library of this process, give this package."""
    package = sys.modules[__name__]
    if sys.modules.get(name, package) is not package:
        raise VedutaError(f"{name} is imported already; call install() before importing anything that uses it")
    for own_name, module in list(sys.modules.items()):
        if f"{own_name}.".startswith(f"{__name__}."):
            sys.modules[name + own_name.removeprefix(__name__)] = module
