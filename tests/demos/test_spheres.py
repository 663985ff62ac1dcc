"""The demo against a ray tracer in plain NumPy, which shares only the scene's numbers with it."""

import numpy as np
import pytest

import veduta as vd
from veduta.demos import spheres

WIDTH, HEIGHT = 240, 180
EYE, TARGET, FOV = np.array((0, 2.3, 5.6)), np.array((0, 0.75, 0)), 38
FLOOR = 2  # after the spheres


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def dot(a, b):
    return (a * b).sum(axis=-1, keepdims=True)


def nearest(origins, rays):
    """How far each ray goes, and what it meets."""
    distances = []
    for centre, radius, _ in spheres.SPHERES:
        middle = dot(centre - origins, rays)
        square = middle**2 - dot(centre - origins, centre - origins) + radius**2
        distances.append(np.where(square > 0, middle - np.sqrt(abs(square)), np.inf))
    down = -origins[:, 1:2] / rays[:, 1:2]
    distances.append(np.where(abs(origins + down * rays).max(axis=1, keepdims=True) < 6, down, np.inf))
    distances = np.hstack(distances)
    distances[distances < 1e-9] = np.inf
    return distances.min(axis=1, keepdims=True), distances.argmin(axis=1)


def trace(origins, rays, bounces, highlight="blinn", mirror="color", shadows="to the light"):
    result = np.tile(spheres.BACKGROUND, (len(rays), 1))
    distance, thing = nearest(origins, rays)
    hit = np.isfinite(distance[:, 0])
    point, view, thing = origins[hit] + distance[hit] * rays[hit], -rays[hit], thing[hit]
    is_sphere = (thing != FLOOR)[:, None]
    centres, _, colors = map(np.array, zip(*spheres.SPHERES, strict=True))
    normal = np.where(is_sphere, unit(point - centres[thing % 2]), (0, 1, 0))
    base = np.where(is_sphere, colors[thing % 2], np.where(np.floor(point[:, ::2]).sum(axis=1) % 2, 0.95, 0.5)[:, None])

    color = np.zeros_like(point)
    for position, ambient, diffuse, specular in spheres.LIGHTS:
        light, away = unit(position - point), np.linalg.norm(position - point, axis=1, keepdims=True)
        cosine = dot(normal, light)
        aim = dot(normal, unit(light + view)) if highlight == "blinn" else dot(view, 2 * cosine * normal - light)
        reach = {"to the light": away, "endless": np.inf, "none": 0}[shadows]
        is_lit = (cosine > 0) & (nearest(point, light)[0] >= reach)
        color += base * ambient + is_lit * (base * diffuse * cosine + is_sphere * np.maximum(aim, 0) ** 80 * specular)
    if bounces:
        seen = trace(point, 2 * dot(normal, view) * normal - view, bounces - 1, highlight, mirror, shadows)
        color += is_sphere * (0.45 if mirror == "color" else np.minimum(color, 1)) * seen
    result[hit] = color
    return result


def expected(bounces, **options):
    ahead = unit(TARGET - EYE)
    x, y = ((np.arange(side) + 0.5 - side / 2) * 2 * np.tan(np.radians(FOV / 2)) / HEIGHT for side in (WIDTH, HEIGHT))
    rays = unit(ahead + x[:, None] * (1, 0, 0) - y[:, None, None] * np.cross((1, 0, 0), ahead)).reshape(-1, 3)
    return 255 * np.minimum(trace(np.tile(EYE, (len(rays), 1)), rays, bounces, **options), 1).reshape(HEIGHT, WIDTH, 3)


def rendered(bounces, **options):
    scene = spheres.make_scene()
    spheres.polish(scene, **options)
    return vd.render(scene, spheres.CAMERA, size=(WIDTH, HEIGHT), engine="ray", samples=1, bounces=bounces).rgb()


def apart(a, b, levels=1):
    return abs(a - b).max(axis=2) > levels


@pytest.mark.parametrize(
    ("bounces", "options"),
    [(0, {}), (1, {}), (2, {}), (4, {}), (1, {"highlight": "phong"}), (2, {"mirror": "surface"})],
)
def test_every_pixel(bounces, options):
    assert apart(rendered(bounces, **options), expected(bounces, **options)).sum() <= 10  # centres that lie on an edge


@pytest.mark.parametrize(
    ("bounces", "without"),
    [
        (0, {"bounces": 0, "shadows": "none"}),
        (0, {"bounces": 0, "shadows": "endless"}),
        (0, {"bounces": 0, "highlight": "phong"}),
        (1, {"bounces": 0}),
        (2, {"bounces": 1}),
    ],
    ids=["shadow", "blocker beyond the light", "highlight", "one bounce", "two bounces"],
)
def test_the_pixels_that_show_each_effect(bounces, without):
    right = expected(bounces)
    chosen = apart(right, expected(**without), levels=3)
    assert chosen.sum() >= 20
    assert apart(rendered(bounces), right)[chosen].mean() < 0.05


@pytest.mark.parametrize(
    ("line", "bounces", "options"),
    [("--bounces 0", 0, {}), ("--highlight phong --mirror surface", 4, {"highlight": "phong", "mirror": "surface"})],
)
def test_the_command_passes_its_options_on(picture, monkeypatch, line, bounces, options):
    monkeypatch.setattr(spheres, "SIZE", (WIDTH, HEIGHT))
    assert apart(picture(f"spheres {line}"), expected(bounces, **options), levels=8).mean() < 0.12  # smoothed edges
