"""The pictures of docs/gallery.md. It needs the `denoise` extra, and takes a few minutes.

`python gallery.py` writes them all into the current folder, and `python gallery.py materials` only that one.
"""

import sys

import numpy as np
from PIL import Image

import veduta as vd
from veduta.shaders import Vec3, dot, fract, length, maximum, mix, noise, smoothstep

GOLD = vd.PBR(vd.linear(1.0, 0.72, 0.3), metallic=1, roughness=0.2)
GLASS = vd.PBR(transmission=1, thickness=1, roughness=0)
LACQUER = vd.PBR("#c2161c", roughness=0.4, clearcoat=1)
CHROME = vd.PBR(metallic=1, roughness=0.03)
STONE = vd.PBR("#e6dcca", roughness=0.7)


def sheet(points, **options):
    """A mesh through a grid of points, of shape (rows, columns, 3)."""
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return vd.Mesh(points.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3), **options)


def knot():
    """A tube along a trefoil, about two units across, that stands on the origin."""
    t, around = np.mgrid[0 : 2 * np.pi : 400j, 0 : 2 * np.pi : 48j]
    spine = np.dstack([np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -1.1 * np.sin(3 * t)])
    tangent = np.gradient(spine, axis=0, edge_order=2)
    side = np.cross(tangent, (0, 0, 1))
    side, over = (each / np.linalg.norm(each, axis=-1, keepdims=True) for each in (side, np.cross(side, tangent)))
    normals = np.cos(around)[..., None] * side + np.sin(around)[..., None] * over
    points = 0.28 * spine + 0.16 * normals
    return sheet(points - (0, points[..., 1].min(), 0), normals=normals.reshape(-1, 3))


def arch(inner, outer, depth):
    """Half a ring in the XY plane. With `outer` of None, it fills the square bay around it."""
    angle = np.linspace(0, np.pi, 49)[:, None]
    spokes = np.cos(angle) * (1, 0, 0) + np.sin(angle) * (0, 1, 0)
    low, high = inner * spokes, spokes * (outer or 1 / abs(spokes).max(axis=1, keepdims=True))
    half = np.array([0, 0, depth / 2])
    return sheet(np.stack([low + half, high + half, high - half, low - half, low + half]))


def bay():
    """One column and the arch beside it, two units wide."""
    group = vd.Scene()
    group.add(vd.cylinder(0.14, 1.7), material=STONE, position=(1, 0.85, 0))
    for height, width in (0.06, 0.44), (1.7, 0.42):
        group.add(vd.box((width, 0.12, width)), material=STONE, position=(1, height, 0))
    for height in 0.16, 1.6:
        group.add(vd.torus(0.15, 0.045), material=STONE, position=(1, height, 0))
    group.add(arch(0.82, 0.97, 0.4), material=STONE, position=(0, 1.76, 0))
    group.add(arch(0.85, None, 0.34), material=vd.PBR("#cf7f5e", roughness=0.9), position=(0, 1.76, 0))
    group.add(vd.box((2, 0.14, 0.5)), material=STONE, position=(0, 2.83, 0))
    return group


def sky():
    """A panorama that is warm at the horizon and blue overhead."""
    heights = np.linspace(1, -1, 256)
    colors = [(0.55, 0.5, 0.45), (1.25, 1.08, 0.9), (0.62, 0.85, 1.15), (0.27, 0.52, 1.05), (0.2, 0.36, 0.8)]
    column = [np.interp(heights, (-0.1, 0, 0.07, 0.2, 0.8), part) for part in np.transpose(colors)]
    return np.repeat(np.transpose(column)[:, None], 512, axis=1)


def ripples():
    """A normal map that repeats: a sum of waves, each of which fits it a whole number of times."""
    rng, places = np.random.default_rng(1), np.indices((256, 256)).T * 2 * np.pi / 256
    waves = rng.integers(-12, 13, (40, 2))
    slopes = np.cos(places @ waves.T + rng.uniform(0, 2 * np.pi, 40)) @ waves / 300
    return vd.Texture(np.dstack([slopes, np.ones((256, 256))]).clip(-1, 1) / 2 + 0.5)


def terrace(fov=38):
    """Two arcades by the sea in a low sun, and the camera that looks at them."""
    scene = vd.Scene(environment=vd.Environment(sky(), intensity=0.7, background=True))
    scene.add(vd.DirectionalLight((-0.85, -0.6, -0.1), angle=1.5, color="#ffe9cc", intensity=1.5))

    sea = vd.PBR("#0b6f86", roughness=0.25, specular=0.4, normal_texture=ripples().using(scale=60))
    scene.add(vd.plane(900), material=sea, position=(0, -0.5, 0), name="sea")
    checks = np.where(np.eye(2)[..., None], (0.92, 0.88, 0.8), (0.27, 0.33, 0.37))
    tiles = vd.Texture(checks, filter="nearest").using(scale=14, rotation=45)
    scene.add(vd.plane(19), material=vd.PBR(texture=tiles, roughness=0.15), position=(5, 0, 4))
    one = bay()
    for step in range(7):
        scene.add(one, position=(2 * step - 3, 0, -5))
        scene.add(one, position=(-4, 0, 2 * step - 4), rotation=vd.axis_angle((0, 1, 0), 90))

    scene.add(vd.cylinder(0.8, 0.16), material=vd.PBR("#cbbfa9"), position=(0, 0.08, 0))
    scene.add(knot(), material=GOLD, position=(0, 0.16, 0), rotation=vd.axis_angle((0, 1, 0), 25))
    for material, radius, x, z in (GLASS, 0.5, 1.9, -0.3), (LACQUER, 0.42, -1.1, 1.6), (CHROME, 0.22, 1.35, 1.0):
        scene.add(vd.sphere(radius), material=material, position=(x, radius, z))
    return scene, vd.Camera.look_at((3.4, 1.25, 5.7), (0, 0.98, 0), fov=fov)


def lead():
    return [vd.render(*terrace(fov=31), size=(1600, 640), engine="path", samples=128, denoise=True).rgb()]


def engines():
    choices = {"samples": 16}, {"engine": "ray", "samples": 16}, {"engine": "path", "samples": 128, "denoise": True}
    return [vd.render(*terrace(), size=(528, 400), **options).rgb() for options in choices]


def outputs():
    scene, camera = terrace()
    scene.find("sea").remove()
    frame = vd.render(scene, camera, size=(528, 400), outputs=("depth", "normal", "object_id"))
    depth = vd.colormap(np.where(frame.depth > 0, frame.depth, np.nan), "magma_r", range=(3, 15))
    return [depth[..., :3], frame.preview("normal"), frame.preview("object_id")]


def materials():
    scene = vd.Scene(environment=vd.Environment(softboxes()))
    scene.add(vd.plane(80), material=vd.PBR("#b9bcc2", roughness=0.6))
    row = [
        vd.PBR(vd.linear(0.95, 0.6, 0.45), metallic=1, roughness=0.35),
        LACQUER,
        vd.PBR(transmission=1, thickness=1, roughness=0, attenuation_color="#6fd6b4", attenuation_distance=0.4),
        vd.PBR(transmission=1, thickness=1, roughness=0.3),
        vd.PBR("#1b1464", roughness=1, specular=0, sheen_color="#c8d0ff", sheen_roughness=0.5),
        vd.PBR("#d8d8d8", metallic=1, roughness=0.15, iridescence=1, iridescence_ior=1.6, iridescence_thickness=380),
    ]
    shape = knot()
    for place, material in enumerate(row):
        scene.add(shape, material=material, position=(2.25 * place - 5.625, 0, 0))
    camera = vd.Camera.look_at((0, 9, 26), (0, 0.75, 0), fov=6.9)
    return [vd.render(scene, camera, size=(1600, 380), engine="path", samples=128, denoise=True).rgb()]


def softboxes():
    """A dim room with two bright panels."""
    room = np.full((64, 128, 3), 0.25)
    room[8:20, 100:122], room[14:26, 58:68] = (8, 7.6, 7), (3.5, 4, 5)
    return room


def hills(v, uniforms):
    place, height, size = v.position, 0.0, 1.0
    for _ in range(7):
        height += size * (0.3 - abs(noise(place * 0.55 / size + Vec3(3.3, 0.5, 7.7))))  # folding makes ridges
        size *= 0.46
    inland = 1 - smoothstep(0.0, 3.4, length(Vec3(place.x / 2, 0, place.z)))
    v.height = (0.5 + 0.5 * inland) * height + 1.6 * inland - 0.45
    v.position = Vec3(place.x, maximum(v.height, 0.0), place.z)


def chart(f, uniforms):
    land = mix(uniforms.sand, uniforms.grass, smoothstep(0.02, 0.12, f.height))
    land = mix(
        mix(land, uniforms.rock, smoothstep(0.3, 0.7, f.height)), uniforms.snow, smoothstep(0.85, 0.95, f.height)
    )
    water = mix(uniforms.shallows, uniforms.deep, smoothstep(0.0, 0.6, -f.height))
    contour = smoothstep(0.0, 0.09, abs(fract(10 * f.height) - 0.5))
    light = f.ambient
    for lamp in f.lights:
        light += lamp.color * maximum(dot(f.normal, lamp.direction), 0.0)
    return mix(water, land, smoothstep(-0.005, 0.005, f.height)) * light * (0.6 + 0.4 * contour)


def shader():
    colors = {"sand": "#ecdcae", "grass": "#6f9e52", "rock": "#a58a6c", "snow": "white"}
    colors |= {"shallows": "#7fd3d0", "deep": "#14507a"}
    z, x = np.mgrid[-5:4:700j, -8:8:1200j]
    island = vd.Shader(chart, hills, uniforms=colors, varyings={"height": float})
    scene = vd.Scene(background=colors["deep"], ambient=vd.linear(0.25, 0.3, 0.4))
    scene.add(sheet(np.dstack([x, 0 * x, z]), crease_angle=180), material=island)
    scene.add(vd.DirectionalLight((1, -0.6, -0.1), color="#fff0dc", intensity=1.3))
    camera = vd.Camera.look_at((0, 7, 11), (0, 0.1, 0), fov=15)
    return [vd.render(scene, camera, size=(1600, 560), shadows=True).rgb()]


PICTURES = {picture.__name__: picture for picture in (lead, engines, outputs, materials, shader)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        panels = [np.pad(panel, ((0, 0), (8, 0), (0, 0)), constant_values=255) for panel in PICTURES[name]()]
        Image.fromarray(np.hstack(panels)[:, 8:]).save(f"{name}.webp", quality=90, method=6)
