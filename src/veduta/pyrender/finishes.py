"""How one primitive looks in one frame, and the Veduta materials that show each aspect of that."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

import veduta as vd
from veduta.color import Color
from veduta.pyrender.lighting import MAPS, alpha_shader, light_shader
from veduta.pyrender.shapes import LINE_WIDTH

Material = vd.Unlit | vd.Shader
Triple = tuple[float, ...]
NOT_LIT, SHADOWED, UNSHADOWED = range(3)
"""How a light reaches a mesh."""

_ALPHA_MODES = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}


class Finish(NamedTuple):
    """Plain values, so that equal finishes can share a material, within a frame and from one to the next."""

    base: Triple
    alpha: float = 1.0
    alpha_mode: str = "OPAQUE"
    cutoff: float = 0.5
    is_translucent: bool = False  # whether its alpha is below 1 anywhere
    brightness: float = 1.0  # multiplies the vertex colours
    is_culled: bool = True
    is_wireframe: bool = False
    is_lit: bool = False
    metallic: float = 0.0
    roughness: float = 1.0
    glow: Triple = (0.0, 0.0, 0.0)
    maps: tuple[vd.Texture | None, ...] = (None,) * len(MAPS)
    has_normals: bool = False
    is_mesh: bool = True
    light_choice: bytes = b""  # how each light reaches it, unless they all do alike

    def without_color(self) -> "Finish":
        """Only what decides where it covers the picture."""
        covering = self._replace(base=(), brightness=1.0, metallic=0.0, roughness=1.0, glow=(), light_choice=b"")
        return covering._replace(maps=(self.maps[0] if self.is_translucent else None,))


def color_material(finish: Finish) -> Material:
    """Its red, green and blue."""
    if not finish.is_lit:
        color = Color(*(part * finish.brightness for part in finish.base))
        flat = _covering(vd.Unlit(color, texture=finish.maps[0]), finish, _ALPHA_MODES[finish.alpha_mode])
        flat.opacity_texture = None  # `texture` brings its own alpha
        return flat
    material = light_shader(has_maps=any(finish.maps), carries_normals=finish.has_normals and not finish.is_mesh)
    material.color, uniforms = Color(*[finish.brightness] * 3), material.uniforms
    for name in ("base", "metallic", "roughness", "glow"):
        uniforms[name] = getattr(finish, name)
    uniforms["has_normals"] = float(finish.has_normals)
    if finish.light_choice:
        choice = _choice_texture(finish.light_choice)
        uniforms["light_choice"], uniforms["chosen_lights"] = choice, float(choice.size[0])
    for name, value in zip(MAPS, finish.maps, strict=True):
        if value is not None:
            uniforms[name], uniforms[f"has_{name}"] = value, 1.0
    return _covering(material, finish, _ALPHA_MODES[finish.alpha_mode])


@lru_cache(maxsize=4096)
def _choice_texture(choice: bytes) -> vd.Texture:
    texels = [(number, 255 * (reach == SHADOWED), 0) for number, reach in enumerate(choice) if reach != NOT_LIT]
    # A scene with more lights than a byte can number is refused when it is drawn, with the reason.
    return vd.Texture(np.array([texels]).astype(np.uint8), filter="nearest")


def look_from(material: Material, eye: Triple | None) -> None:
    """Tell a lit material where a camera without perspective is."""
    if isinstance(material, vd.Shader) and "eye" in material.uniforms:
        material.uniforms["eye"], material.uniforms["has_eye"] = eye or (0, 0, 0), float(eye is not None)


def alpha_material(finish: Finish) -> Material:
    """Its alpha, as a grey: pyrender blends that channel like the other three, and writes it even if opaque."""
    material = alpha_shader()
    material.uniforms["hides"] = float(finish.alpha_mode == "OPAQUE")
    material.uniforms["is_mask"] = float(finish.alpha_mode == "MASK")
    return _covering(material, finish, "cutout" if finish.alpha_mode == "MASK" else "blend")


def solid_material(finish: Finish) -> Material:
    """Where it counts for depth and labels: however faint it is, but not in the holes of a mask."""
    return _covering(vd.Unlit(), finish, "cutout" if finish.alpha_mode == "MASK" else "opaque")


def _covering(material: Material, finish: Finish, alpha_mode: str) -> Material:
    material.cull, material.wireframe = "back" if finish.is_culled else "none", finish.is_wireframe
    material.wireframe_width = LINE_WIDTH
    material.alpha_mode = alpha_mode if finish.is_translucent else "opaque"
    if finish.is_translucent:
        material.opacity, material.alpha_cutoff = finish.alpha, finish.cutoff
        material.opacity_texture = finish.maps[0] and finish.maps[0].using(channel="a")
    return material
