"""pyrender's look, as fragment shaders for a scene with `linear_light=False`.

They add up linear light themselves and return stored values, so that blending and anti-aliasing work on those.
`f.color` holds only the vertex colours, which pyrender applies last.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any

import veduta as vd
from veduta.shaders import (
    Float,
    Vec3,
    clamp,
    cross,
    dot,
    maximum,
    minimum,
    mix,
    normalize,
    own_normal,
    power,
    sample,
    tangent,
    unshadowed,
    where,
    world_normal,
)
from veduta.simd.memory import lane

_HEAD_ON_REFLECTANCE = 0.04  # of a non-metal
_LEAST_ROUGHNESS = 0.04
_LEAST_COSINE = 0.001
_GAMMA = 2.2

_BLANK = vd.Texture([[255]])
_UNIFORMS = {
    "base": (1, 1, 1),
    "metallic": 1.0,
    "roughness": 1.0,
    "glow": (0, 0, 0),
    "has_normals": 1.0,
    "eye": (0, 0, 0),  # of a camera without perspective, which pyrender still treats as a point
    "has_eye": 0.0,
    "light_choice": _BLANK,  # a texel for each light that reaches it: red is its number, and green takes its shadows
    "chosen_lights": 0.0,  # or 0 for all of them
}
MAPS = ("base_map", "metal_map", "normal_map", "occlusion_map", "glow_map")
_MAP_UNIFORMS = dict.fromkeys(MAPS, _BLANK) | {f"has_{name}": 0.0 for name in MAPS}


def light_shader(*, has_maps: bool, carries_normals: bool) -> vd.Shader:
    """A new material with the uniforms above. Lines and points have no normals of their own, but can carry some."""
    return copy(_compiled(_mark if carries_normals else _mapped if has_maps else _plain))


def alpha_shader() -> vd.Shader:
    """A new material that shows its alpha as a grey."""
    return copy(_compiled(_alpha))


@cache
def _compiled(function: Callable[[Any, Any], Any]) -> vd.Shader:
    if function is _alpha:
        return vd.Shader(_alpha, uniforms={"hides": 0.0, "is_mask": 0.0})
    uniforms = _UNIFORMS | _MAP_UNIFORMS if function is _mapped else _UNIFORMS
    return vd.Shader(function, uniforms=uniforms, attributes={"given_normal": Vec3} if function is _mark else None)


def _alpha(f: Any, u: Any) -> Any:
    shown = Float(1.0) if u.is_mask else f.alpha
    if u.hides:
        f.alpha = Float(1.0)
    return shown


def _plain(f: Any, u: Any) -> Any:
    return _stored(f, _reflected(f, u, _normal(f, u), u.base, u.metallic, u.roughness) + u.glow)


def _mark(f: Any, u: Any) -> Any:
    return _stored(f, _reflected(f, u, world_normal(f, f.given_normal), u.base, u.metallic, u.roughness) + u.glow)


def _mapped(f: Any, u: Any) -> Any:
    normal, base, glow, metal = _normal(f, u), Vec3(u.base), Vec3(u.glow), Vec3(1.0)
    if u.has_base_map:
        base *= _decoded(_texel(f, u.base_map))
    if u.has_glow_map:
        glow *= _decoded(_texel(f, u.glow_map))
    if u.has_metal_map:
        metal = _texel(f, u.metal_map)
    if u.has_normal_map:
        bend, along = _texel(f, u.normal_map) * 2.0 - 1.0, tangent(f)
        normal = normalize(along * bend.x + cross(normal, along) * bend.y + normal * bend.z)
    light = _reflected(f, u, normal, base, u.metallic * metal.y, u.roughness * metal.x)
    if u.has_occlusion_map:
        light *= _texel(f, u.occlusion_map).x
    return _stored(f, light + glow)


def _reflected(f: Any, u: Any, normal: Any, base: Any, metallic: Any, roughness: Any) -> Any:
    """GGX with Schlick's Fresnel and shadowing terms (Karis 2013). Veduta's unit of light has absorbed the 1 / pi."""
    roughness, to_eye = maximum(roughness, _LEAST_ROUGHNESS), _to_eye(f, u)
    matte = Vec3(base) * ((1.0 - _HEAD_ON_REFLECTANCE) * (1.0 - metallic))
    head_on = mix(Vec3(_HEAD_ON_REFLECTANCE), Vec3(base), metallic)
    width_squared = roughness * roughness * roughness * roughness
    k = (roughness + 1.0) * (roughness + 1.0) / 8.0
    n_dot_v = clamp(abs(dot(normal, to_eye)), _LEAST_COSINE, 1.0)

    total = f.ambient * base
    for index in range(int(u.chosen_lights) if u.chosen_lights else len(f.lights)):
        to_light, arriving = _light(f, u, index)
        halfway = normalize(to_light + to_eye)
        n_dot_l, n_dot_h = clamp(dot(normal, to_light), _LEAST_COSINE, 1.0), clamp(dot(normal, halfway), 0.0, 1.0)
        grazing = clamp(1.0 - dot(to_eye, halfway), 0.0, 1.0)
        fresnel: Any = mix(head_on, Vec3(1.0), grazing * grazing * grazing * grazing * grazing)
        spread = 1.0 - n_dot_h * n_dot_h * (1.0 - width_squared)
        masking = (n_dot_v + (1.0 - n_dot_v) * k) * (n_dot_l + (1.0 - n_dot_l) * k)
        both = n_dot_l * n_dot_v
        gloss = width_squared * both / (spread * spread * masking * (4.0 * both + 0.001))
        total += arriving * mix(matte, Vec3(gloss), fresnel) * n_dot_l
    return total


def _light(f: Any, u: Any, index: Any) -> Any:
    """The direction toward one of the lights that reach the surface, and its colour."""
    if not u.chosen_lights:
        return f.lights[index].direction, f.lights[index].color
    choice = sample(u.light_choice, (index + 0.5) / u.chosen_lights, 0.5)
    number = int(lane(choice.x, 0) * 255.0 + 0.5)
    return f.lights[number].direction, where(choice.y > 0.5, f.lights[number].color, unshadowed(f, number))


def _to_eye(f: Any, u: Any) -> Any:
    return normalize(u.eye - f.position) if u.has_eye else f.to_eye


def _normal(f: Any, u: Any) -> Any:
    return own_normal(f) if u.has_normals else _to_eye(f, u)


def _texel(f: Any, texture: Any) -> Any:
    return sample(texture, f.u, f.v, f.uv_width)


def _decoded(srgb: Any) -> Any:
    return Vec3(_linear(srgb.x), _linear(srgb.y), _linear(srgb.z))


def _linear(stored: Any) -> Any:
    return where(stored < 0.04045, stored / 12.92, power((stored + 0.055) / 1.055, 2.4))


def _stored(f: Any, light: Any) -> Any:
    return minimum(light * f.color, 1.0) ** (1 / _GAMMA)
