"""How every model is lit and looked at."""

import math
from typing import NamedTuple

import numpy as np

import veduta as vd
from benchmarks.models import Part

Vector = tuple[float, float, float]

# Blinn-Phong under one white directional light. Colours are linear.
TOWARD_LIGHT = (0.48, 0.8, 0.36)
INTENSITY = 0.9
AMBIENT = 0.25
SPECULAR = 0.2
SHININESS = 32.0
BACKGROUND = (0.05, 0.07, 0.1)


class View(NamedTuple):
    """A perspective camera, with +Y up."""

    eye: Vector
    target: Vector
    fov: float
    near: float
    far: float

    def camera(self) -> "vd.Camera":
        """The same view as Veduta takes it."""
        return vd.Camera.look_at(self.eye, self.target, fov=self.fov, near=self.near, far=self.far)


def camera_path(model: str, count: int = 30) -> list[View]:
    """A walk down Sponza's nave at eye height, or one turn round any other model."""
    steps = [index / count for index in range(count)]
    if model == "sponza":
        return [_down_the_nave(step) for step in steps]
    return [_orbit(0.5 + math.tau * step) for step in steps]


def _orbit(angle: float) -> View:
    return View((2.4 * math.sin(angle), 0.5, 2.4 * math.cos(angle)), (0, 0, 0), fov=45, near=0.5, far=5)


def _down_the_nave(step: float) -> View:
    x = -9 + 6 * step
    return View((x, 1.7, -0.3), (x + 10, 2.4, -0.3 + 2 * math.sin(math.tau * step)), fov=60, near=0.1, far=50)


def lit_scene(parts: list[Part], mirror: float = 0) -> "vd.Scene":
    """The parts under the shared light, reflecting the share `mirror` of what they face."""
    scene = vd.Scene(background=vd.linear(*BACKGROUND), ambient=AMBIENT)
    scene.add(vd.DirectionalLight(np.negative(TOWARD_LIGHT), intensity=INTENSITY))
    images = {id(part.image): part.image for part in parts if part.image is not None}
    textures = {key: vd.Texture(image, filter="trilinear") for key, image in images.items()}
    for part in parts:
        material = vd.Phong(
            vd.linear(*part.color),
            specular=vd.linear(SPECULAR, SPECULAR, SPECULAR),
            shininess=SHININESS,
            mirror=vd.linear(mirror, mirror, mirror) if mirror else None,
            texture=textures.get(id(part.image)),
            cull="back",
            alpha_mode="opaque",
        )
        if part.cutoff is not None:
            material.alpha_mode, material.alpha_cutoff = "cutout", part.cutoff
        scene.add(vd.Mesh(part.vertices, part.faces, normals=part.normals, uv=part.uv, material=material))
    return scene
