"""The panorama that goes with `studio_lights`: a grey room with a softbox at each light, for metal to reflect."""

from math import pi

import numpy as np

from veduta.packing.blurring import WIDTHS, Image, polar_angles
from veduta.scene.lights import DirectionalLight, studio_lights

_SOFTBOXES = {"key": (0.42, 0.34), "fill": (0.28, 0.55), "rim": (0.5, 0.3)}  # half their width and height, 1 away
_EDGE = 0.12
# The room's brightness from floor to ceiling: a darker band under the horizon outlines shiny curves.
_HEIGHTS, _GREYS = (-1.0, -0.45, -0.12, 0.04, 0.45, 1.0), (0.34, 0.26, 0.08, 0.5, 0.36, 0.65)


def studio_image() -> Image:
    """For a camera that looks along -Z with +Y up."""
    polar = polar_angles(WIDTHS[0] // 2)[:, None]
    azimuth = (np.arange(WIDTHS[0]) + 0.5) * (2 * pi / WIDTHS[0]) - pi
    parts = np.sin(polar) * np.cos(azimuth), np.cos(polar), np.sin(polar) * np.sin(azimuth)
    directions = np.stack(np.broadcast_arrays(*parts), axis=2)
    solid_angles = np.sin(polar) * (2 * pi / WIDTHS[0]) ** 2

    grey = np.interp(directions[..., 1], _HEIGHTS, _GREYS)
    for node in studio_lights().children:
        light = node.thing
        assert isinstance(light, DirectionalLight) and node.name
        right = np.cross(light.direction, (0, 1, 0))
        right /= np.linalg.norm(right)
        facing = np.maximum(directions @ -light.direction, 1e-6)
        box = np.ones_like(grey)
        for axis, reach in zip((right, np.cross(right, light.direction)), _SOFTBOXES[node.name], strict=True):
            box *= np.clip((reach - abs(directions @ axis) / facing) / _EDGE + 0.5, 0, 1)
        grey += box * (pi * light.intensity / (box * facing * solid_angles).sum())  # as bright as the light itself
    return np.repeat(grey[..., None], 3, axis=2).astype(np.float32)
