"""Cameras and punctual lights. Each sits at its node's origin and points along -Z."""

import math

from veduta.color import linear
from veduta.formats.gltf.fields import Fields
from veduta.scene.cameras import Camera
from veduta.scene.lights import DirectionalLight, Light, PointLight, SpotLight

_ORIGIN, _FORWARD, _UP = (0, 0, 0), (0, 0, -1), (0, 1, 0)


def read_camera(entry: Fields) -> Camera:
    """The camera. Its vertical extent is kept, and the picture's shape decides the horizontal one."""
    kind = entry.choice("type", {"perspective": "perspective", "orthographic": "orthographic"})
    lens = entry.child(kind)
    near, far = lens.number("znear", 0) or None, lens.number("zfar", 0) or None
    if kind == "perspective":
        return Camera.look_at(_ORIGIN, _FORWARD, _UP, fov=math.degrees(lens.number("yfov")), near=near, far=far)
    return Camera.orthographic(_ORIGIN, _FORWARD, _UP, height=2 * abs(lens.number("ymag")), near=near, far=far)


def read_light(entry: Fields) -> Light:
    """The light. glTF states irradiance, of which a matte surface returns 1 / pi; our intensity is what it returns."""
    color, intensity = linear(*entry.numbers("color", (1, 1, 1))), entry.number("intensity", 1) / math.pi
    kind = entry.choice("type", {"directional": DirectionalLight, "point": PointLight, "spot": SpotLight})
    if kind is DirectionalLight:
        return DirectionalLight(_FORWARD, color=color, intensity=intensity)
    reach = max(entry.number("range", 0), 0) or None
    if kind is PointLight:
        return PointLight(color=color, intensity=intensity, range=reach)
    cone = entry.child("spot")
    outer = min(math.degrees(cone.number("outerConeAngle", math.pi / 4)), 90)  # pi / 2 in float32 is a little more
    inner = min(math.degrees(cone.number("innerConeAngle", 0)), outer)
    return SpotLight(_FORWARD, inner_angle=inner, outer_angle=outer, color=color, intensity=intensity, range=reach)
