"""Renders seeded, unreasonable scenes, and casts rays at them. Each must give finite answers or a SceneError."""

import warnings
from functools import partial

import numpy as np

import veduta as vd
from tests.rigs import ALL_OUTPUTS

EXTREMES = [0, 1e-40, 1e-19, 1e-6, 1e6, 1e19, -1e19, 3e38, 1e300, np.inf, -np.inf, np.nan]


class Dice:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def numbers(self, *shape):
        plain = self.random.normal(size=shape) * self.pick(*[1] * 9, 0, 1e-12, 1e12)
        is_wild = self.random.random(shape) < self.pick(0, 0, 0, 0.1)
        return np.where(is_wild, self.random.choice(EXTREMES, shape), plain)

    def amount(self):
        return self.pick(1, 1, 1, 2.5, 0.3, 40, 1e-30, 1e30)

    def material(self):
        image = self.random.random((self.pick(1, 2, 7), self.pick(1, 3, 33), self.pick(1, 2, 3, 4)))
        wrap, filter = self.pick("repeat", "clamp", "mirror"), self.pick("nearest", "bilinear", "trilinear")
        shiny = partial(vd.Phong, mirror=self.pick(None, "white", "surface"), transmission=self.pick(0, 0.5, 1))
        return self.pick(vd.Unlit, vd.Lambert, vd.PBR, shiny, partial(shiny, ior=1 + self.amount()))(
            texture=self.pick(None, vd.Texture(image, wrap=wrap, filter=filter)),
            opacity=self.pick(1, 1, 0.3, 0),
            alpha_mode=self.pick("auto", "cutout", "opaque"),
            wireframe=self.pick(False, False, True, "red"),
            wireframe_width=self.amount(),
            cull=self.pick("none", "back"),
        )

    def geometry(self):
        count = self.pick(0, 1, 3, 17, 60)
        vertices, kind = self.numbers(count, 3), self.pick("mesh", "mesh", "sphere", "lines", "points")
        if kind == "sphere":
            return vd.sphere(self.amount(), segments=6)
        if kind != "mesh":
            return (
                vd.Lines(vertices, width=self.amount()) if kind == "lines" else vd.Points(vertices, size=self.amount())
            )
        faces = self.random.integers(0, max(count, 1), (count * self.pick(0, 1, 5), 3))
        normals, uv = self.pick(None, self.numbers(count, 3)), self.pick(None, self.numbers(count, 2))
        return vd.Mesh(vertices, faces, normals=normals, uv=uv, colors=self.pick(None, self.random.random((count, 4))))

    def scene(self):
        scene = vd.Scene(linear_light=self.pick(True, False))
        for _ in range(self.pick(1, 2, 4)):
            scale = self.pick(None, None, self.numbers(3))
            scene.add(self.geometry(), material=self.material(), position=self.numbers(3), scale=scale)
        if light := self.pick(None, vd.PointLight, vd.SpotLight, vd.DirectionalLight):
            size = {"angle" if light is vd.DirectionalLight else "radius": self.pick(0, self.amount())}
            scene.add(light(intensity=self.amount(), **size), position=self.numbers(3))
        return scene

    def camera(self):
        eye, near = self.numbers(3), self.pick(None, self.amount())
        return self.pick(
            lambda: None,
            lambda: vd.Camera.look_at(eye, (0, 0.1, 0), fov=self.pick(1e-9, 45, 45, 179.999), near=near),
            lambda: vd.Camera.orthographic(eye, (0, 0.1, 0), height=self.amount(), near=near),
            lambda: vd.Camera.from_matrices(np.vstack([self.numbers(3, 4), (0, 0, 0, 1)]), self.numbers(4, 4)),
        )()

    def ray_options(self):
        return {
            "engine": self.pick("raster", "ray"),
            "shadows": self.pick(None, True, False),
            "ground": self.pick(None, "shadow"),
            "ambient_occlusion": self.pick(False, False, True, self.amount()),
            "bounces": self.pick(0, 1, 6, 32),
            "seed": self.pick(0, 2**62),
        }


def check_queries(dice, scene):
    shape, dtype = dice.pick((), (5,), (40,), (7, 9)), dice.pick(np.float32, np.float64)
    with np.errstate(over="ignore"):
        rays = dice.numbers(*dice.pick((), shape), 3).astype(dtype), dice.numbers(*shape, 3).astype(dtype)
    limits = {"min_distance": dice.pick(0, 0, dice.amount()), "max_distance": dice.pick(np.inf, dice.amount())}
    hits = vd.cast(scene, *rays, **limits)
    assert (vd.occluded(scene, *rays, **limits) == hits.hit).all() and (np.isfinite(hits.distance) == hits.hit).all()
    for name in ("position", "normal", "barycentric"):
        assert np.isfinite(getattr(hits, name)).all(), f"a hit's {name} is not finite"


def check(seed):
    """Whether the scene was drawn, rather than refused."""
    dice = Dice(seed)
    try:
        size, samples = (dice.pick(1, 13, 70), dice.pick(1, 9, 66)), dice.pick(1, 4, 16)
        scene, options = dice.scene(), dice.ray_options() if seed % 2 else {}
        check_queries(dice, scene)
        frame = vd.render(scene, dice.camera(), size=size, samples=samples, outputs=ALL_OUTPUTS, **options)
    except vd.SceneError:
        return False
    for name in ALL_OUTPUTS:
        assert np.isfinite(getattr(frame, name)).all(), f"{name} is not finite"
    return True


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", RuntimeWarning)
    drawn = 0
    for seed in range(1000):
        print(seed, flush=True)  # a bad index ends the process without a word
        drawn += check(seed)
    assert drawn > 500
