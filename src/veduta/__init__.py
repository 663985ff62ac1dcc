"""Veduta turns a 3D scene into pictures, depth, normals and masks, on any CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from veduta import transform
    from veduta.batches.running import Batch, batch
    from veduta.color import colormap, linear
    from veduta.engines.casting import Hits, cast, occluded
    from veduta.engines.explaining import Explanation, explain
    from veduta.engines.frame import Frame
    from veduta.engines.masking import ObjectMask, masks
    from veduta.engines.rendering import render
    from veduta.errors import ModelError, SceneError, VedutaError, VedutaWarning
    from veduta.formats.loading import load
    from veduta.movies.movie import Movie
    from veduta.movies.playback import animation
    from veduta.movies.turning import turntable
    from veduta.movies.video import VideoWriter
    from veduta.programs.material import Shader
    from veduta.scene.cameras import Camera
    from veduta.scene.environments import Environment
    from veduta.scene.geometry import Lines, Mesh, Points
    from veduta.scene.graph import Node, Scene
    from veduta.scene.lights import DirectionalLight, PointLight, SpotLight, studio_lights
    from veduta.scene.materials import Lambert, Phong, Unlit
    from veduta.scene.pbr import PBR
    from veduta.scene.shapes import axes, box, cone, cylinder, grid, plane, sphere, torus
    from veduta.scene.textures import Texture
    from veduta.transform import axis_angle, euler
    from veduta.viewer.window import Viewer, view

# Names load on first use, so `import veduta` and `veduta --help` do not pay for NumPy.
_NAMES_BY_MODULE = {
    "batches.running": "Batch batch",
    "color": "colormap linear",
    "engines.casting": "Hits cast occluded",
    "engines.explaining": "Explanation explain",
    "engines.frame": "Frame",
    "engines.masking": "ObjectMask masks",
    "engines.rendering": "render",
    "errors": "ModelError SceneError VedutaError VedutaWarning",
    "formats.loading": "load",
    "movies.movie": "Movie",
    "movies.playback": "animation",
    "movies.turning": "turntable",
    "movies.video": "VideoWriter",
    "programs.material": "Shader",
    "scene.cameras": "Camera",
    "scene.environments": "Environment",
    "scene.geometry": "Lines Mesh Points",
    "scene.graph": "Node Scene",
    "scene.lights": "DirectionalLight PointLight SpotLight studio_lights",
    "scene.materials": "Lambert Phong Unlit",
    "scene.pbr": "PBR",
    "scene.shapes": "axes box cone cylinder grid plane sphere torus",
    "scene.textures": "Texture",
    "transform": "axis_angle euler",
    "viewer.window": "Viewer view",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = [
    "PBR", "Batch", "Camera", "DirectionalLight", "Environment", "Explanation", "Frame", "Hits", "Lambert", "Lines",
    "Mesh", "ModelError", "Movie", "Node", "ObjectMask", "Phong", "PointLight", "Points", "Scene", "SceneError",
    "Shader", "SpotLight", "Texture", "Unlit", "VedutaError", "VedutaWarning", "VideoWriter", "Viewer", "animation",
    "axes", "axis_angle", "batch", "box", "cast", "colormap", "cone", "cylinder", "euler", "explain", "grid", "linear",
    "load", "masks", "occluded", "plane", "render", "sphere", "studio_lights", "torus", "transform", "turntable",
    "view",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name == "transform":
        return import_module("veduta.transform")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'veduta' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"veduta.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
