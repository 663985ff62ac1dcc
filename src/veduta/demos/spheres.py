"""Recursive ray tracing: two spheres that mirror each other, over a floor.

Where a ray meets a surface, with N its normal, L toward a light, V back along the ray and H = normalise(L + V):

    colour = Ia·Ka + the sum, over the lights that nothing hides, of Id·Kd·max(N·L, 0) + Is·Ks·max(N·H, 0)^n

I is the light's colour and K the material's, each for ambient, diffuse and specular. A mirror adds what the reflected
ray sees, which is found in the same way, until the bounces run out.
"""

from typing import Any

import numpy as np

import veduta as vd

SIZE = (800, 600)
CAMERA = vd.Camera.look_at((0, 2.3, 5.6), (0, 0.75, 0), fov=38)
BOUNCES = 4
BACKGROUND = (0.09, 0.12, 0.2)
FLOOR_SQUARES = 12  # along each side; each is one unit wide
SPHERES = [  # centre, radius, colour
    ((-0.9, 1.0, -0.2), 1.0, (0.8, 0.15, 0.12)),
    ((1.0, 0.8, 0.2), 0.8, (0.12, 0.35, 0.85)),
]
LIGHTS = [  # position, ambient, diffuse, specular
    ((-4, 6, 4), (0.1, 0.1, 0.1), (0.55, 0.52, 0.46), (0.9, 0.9, 0.9)),
    ((5, 5, 2), (0.05, 0.05, 0.08), (0.3, 0.33, 0.38), (0.6, 0.6, 0.7)),
    ((0.3, 0.9, 3), (0.0, 0.0, 0.0), (0.2, 0.18, 0.14), (0.3, 0.3, 0.25)),
]


def make_scene() -> vd.Scene:
    scene = vd.Scene(background=BACKGROUND, linear_light=False)
    for position, ambient, diffuse, specular in LIGHTS:
        scene.add(vd.PointLight(ambient=ambient, color=diffuse, specular=specular, falloff=False), position=position)
    for centre, radius, color in SPHERES:
        # Rays meet `vd.sphere` exactly, by solving a quadratic, and never see its triangles.
        shiny = vd.Phong(color, ambient=color, specular="white", shininess=80)
        scene.add(vd.sphere(radius, material=shiny), position=centre)
    is_pale = np.indices((FLOOR_SQUARES, FLOOR_SQUARES)).sum(axis=0) % 2
    chessboard = vd.Texture(np.where(is_pale, 0.95, 0.5), filter="nearest")
    scene.add(vd.plane(FLOOR_SQUARES, material=vd.Lambert(texture=chessboard)), name="floor")
    polish(scene)
    return scene


def polish(scene: vd.Scene, highlight: str = "blinn", mirror: str = "color") -> None:
    """Choose the highlight, and what weights a reflection.

    "phong" puts (V·R)^n, with R = 2(L·N)N - L, in place of Blinn's (N·H)^n. A reflection is weighted by the
    material's mirror "color", or by the colour that was just computed at the "surface".
    """
    for node in scene.children:
        if isinstance(node.thing, vd.Mesh) and isinstance(material := node.thing.material, vd.Phong):
            material.highlight = highlight
            material.mirror = (0.45, 0.45, 0.45) if mirror == "color" else mirror


def save(path: str, bounces: int = BOUNCES, highlight: str = "blinn", mirror: str = "color") -> None:
    scene = make_scene()
    polish(scene, highlight, mirror)
    vd.render(scene, CAMERA, size=SIZE, engine="ray", bounces=bounces).save(path)


def viewer(bounces: int = BOUNCES, highlight: str = "blinn", mirror: str = "color", **options: Any) -> vd.Viewer:
    scene = make_scene()
    polish(scene, highlight, mirror)
    window = vd.Viewer(scene, CAMERA, title="Spheres", engine="ray", bounces=bounces, **options)

    def polish_again(_: str) -> None:
        polish(scene, highlights.value, mirrors.value)

    window.slider("Bounces", 0, max(bounces, 8), bounces, lambda count: window.options.update(bounces=count), step=1)
    highlights = window.choice("Highlight", ["blinn", "phong"], highlight, polish_again)
    mirrors = window.choice("Mirror", ["color", "surface"], mirror, polish_again)
    return window
