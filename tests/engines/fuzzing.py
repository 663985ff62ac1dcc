"""Renders seeded, unreasonable scenes, and casts rays at them. Each must give finite answers or a SceneError.

For a longer run: VEDUTA_CHECK_BOUNDS=1 python -m tests.engines.fuzzing FIRST_SEED LAST_SEED
"""

import sys
import warnings
from functools import partial

import numpy as np

import veduta as vd
from tests.rigs import ALL_OUTPUTS

EXTREMES = [0, 1e-40, 1e-19, 1e-6, 1e6, 1e19, -1e19, 3e38, 1e300, np.inf, -np.inf, np.nan]
PBR_TEXTURES = sorted(name for name in dir(vd.PBR) if name.endswith("_texture"))
PBR_FRACTIONS = (
    *("metallic", "roughness", "specular", "transmission", "clearcoat", "clearcoat_roughness", "sheen_roughness"),
    *("iridescence", "occlusion_strength"),
)
PBR_AMOUNTS = (
    *("ior", "thickness", "attenuation_distance", "normal_scale", "clearcoat_normal_scale"),
    *("iridescence_ior", "iridescence_thinnest", "iridescence_thickness"),
)
PBR_COLORS = ("color", "emissive", "specular_color", "attenuation_color", "sheen_color")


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


class PhysicalDice(Dice):
    """Adds all of `PBR`, environments and the path engine. Half its scenes are of a plain shape, so that paths last."""

    def __init__(self, seed):
        super().__init__(seed)
        self.is_plain = self.pick(True, False)

    def numbers(self, *shape):
        return self.random.normal(size=shape) if self.is_plain else super().numbers(*shape)

    def some(self, names, make):
        share = self.pick(0.1, 0.5, 0.9)
        return {name: make() for name in names if self.random.random() < share}

    def color(self):
        return self.pick("black", "white", "red", tuple(self.random.random(3)), vd.linear(self.amount(), 0.5, 0))

    def texture(self):
        image = self.random.random((self.pick(1, 2, 7), self.pick(1, 3, 33), self.pick(1, 2, 3, 4)))
        image = self.pick(image, image, image.round(), image * 0 + 0.5)
        return vd.Texture(image, filter=self.pick("nearest", "bilinear", "trilinear", "anisotropic")).using(
            channel=self.pick(None, *"rgba"), uv_set=self.pick(0, 0, 1, 2, 3), scale=self.pick(1, 1, 0, -3, 1e9)
        )

    def material(self):
        if self.pick(True, False, False):
            return super().material()
        return vd.PBR(
            **self.some(PBR_TEXTURES, self.texture),
            **self.some(PBR_FRACTIONS, lambda: self.pick(0, 1, 1e-30, self.random.random(), self.random.random())),
            **self.some(PBR_AMOUNTS, self.amount),
            **self.some(PBR_COLORS, self.color),
            opacity=self.pick(1, 1, 1, 0.6),
            alpha_mode=self.pick("auto", "cutout", "opaque"),
            wireframe=self.pick(*[False] * 6, True, "red"),
            cull=self.pick("none", "none", "back", "front"),
            shading=self.pick("smooth", "flat"),
        )

    def geometry(self):
        shape = self.pick(super().geometry, super().geometry, vd.box, partial(vd.sphere, segments=8))()
        if type(shape) is vd.Mesh:
            count = len(shape.vertices)
            shape.tangents = self.pick(None, super().numbers(count, 4))
            shape.extra_uv = self.pick(None, super().numbers(count, 2, 2))
        return shape

    def scene(self):
        scene = super().scene()
        scene.background, scene.ambient = self.pick(None, "white"), self.pick(None, None, 0, self.amount())
        if self.pick(True, False):
            image = super().numbers(self.pick(1, 2, 9), self.pick(1, 4, 31), 3)
            turn, is_shown = self.pick(0, 77, 1e20), self.pick(True, False)
            scene.environment = vd.Environment(image, intensity=self.amount(), rotation=turn, background=is_shown)
        return scene

    def camera(self):
        lens = {"size": self.size, "distortion": self.numbers(4) * 0.1, "fisheye": self.pick(True, False)}
        pose, focal = np.column_stack([np.eye(3), (0, 0, 3)]), self.pick(3, 30)
        distorted = partial(vd.Camera.from_opencv, [[focal, 0, 5], [0, focal, 4], [0, 0, 1]], pose, **lens)
        return self.pick(lambda: None, super().camera, super().camera, distorted)()

    def frame_options(self):
        self.size = self.pick((1, 1), (13, 9), (35, 33))
        options = {"size": self.size, "tone_map": self.pick("auto", "aces", "none"), "exposure": self.amount()}
        if self.pick(True, False):
            return {**options, **self.ray_options(), "samples": self.pick(1, 4), "bounces": self.pick(0, 1, 6)}
        return {
            **options,
            "engine": "path",
            "samples": self.pick(1, 3, 8),
            "bounces": self.pick(0, 1, 12, 100),
            "ground": self.pick(None, "shadow"),
            "aperture": self.pick(0, 0, self.amount()),
            "focus": self.pick(None, self.amount()),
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
    check_finite(frame)
    return True


def check_physical(seed):
    """As `check`. The scene is drawn twice, on different threads, so that any read of unset memory may show."""
    dice = PhysicalDice(seed)
    try:
        options, scene, camera = dice.frame_options(), dice.scene(), dice.camera()
        first, second = (vd.render(scene, camera, outputs=ALL_OUTPUTS, threads=each, **options) for each in (1, 3))
    except vd.SceneError:
        return False
    check_finite(first)
    for name in ALL_OUTPUTS:
        assert getattr(first, name).tobytes() == getattr(second, name).tobytes(), f"{name} does not repeat"
    return True


def check_finite(frame):
    for name in ALL_OUTPUTS:
        assert np.isfinite(getattr(frame, name)).all(), f"{name} is not finite"


def run(checker, seeds):
    drawn = 0
    for seed in seeds:
        print(checker.__name__, seed, flush=True)  # a bad index ends the process without a word
        drawn += checker(seed)
    assert drawn > len(seeds) / 2


ONCE_FAILED = {check: [3714, 4193, 5029, 5080, 5112], check_physical: [272, 1834, 72592]}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", RuntimeWarning)
    asked = sys.argv[1:] and range(*map(int, sys.argv[1:]))
    run(check, asked or [*range(1000), *ONCE_FAILED[check]])
    run(check_physical, asked or [*range(120), *ONCE_FAILED[check_physical]])
