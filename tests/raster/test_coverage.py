import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, at_pixels, card, output, pixel_camera, scene_of, soup

# Vulkan's standard sample positions: x and y in sixteenths of a pixel, as hexadecimal digits.
SPOTS = {1: "88", 4: "62 e6 2a ae", 16: "99 75 5a c7 36 ad db b3 6e 81 42 2c 08 f4 ef 10"}
every_sample_count = pytest.mark.parametrize("samples", SPOTS)


def exact_coverage(corners, side, samples):
    """How many samples of each pixel a triangle covers, in Python's integers. `corners` are in 256ths of a pixel."""
    a, b, c = corners.tolist()
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    b, c = (b, c) if area > 0 else (c, b)
    counts, steps = np.zeros((side, side), int), np.arange(side).astype(object) * 256
    for spot in SPOTS[samples].split():
        x, y, inside = steps + 16 * int(spot[0], 16), steps[:, None] + 16 * int(spot[1], 16), area != 0
        for (x0, y0), (x1, y1) in ((a, b), (b, c), (c, a)):
            height = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
            inside = inside & (height >= 0 if y1 < y0 or (y1 == y0 and x1 > x0) else height > 0)
        counts += inside
    return counts


def coverage(corners, side, samples):
    scene = scene_of(soup(at_pixels(corners), material=vd.Unlit()))
    return output("radiance", scene, pixel_camera(side), (side, side), samples=samples)[..., 0] * samples


def test_the_worked_example_of_direct3d():
    assert coverage(np.add([(0, 0), (5, 0), (5, 5)], 0.5), 8, 1).sum() == 15
    assert coverage(np.add([(0, 5), (0, 0), (5, 5)], 0.5), 8, 1).sum() == 10


@every_sample_count
@pytest.mark.filterwarnings("ignore:the frame shows nothing")
@pytest.mark.parametrize("kind", ["tiny", "on samples", "medium", "huge", "sliver"])
def test_coverage_equals_big_integer_arithmetic(kind, samples):
    random = np.random.default_rng(samples)
    for _ in range(20):
        middle, reach = random.integers(0, 4096, 2), random.integers(-(2**21), 2**21, (2, 2))
        corners = {
            "tiny": middle + random.integers(-200, 200, (3, 2)),
            "on samples": random.integers(-2, 34, (3, 2)) * 128,
            "medium": random.integers(-2000, 6000, (3, 2)),
            "huge": middle + np.array([reach[0], -reach[0], reach[1]]),
            "sliver": middle + np.array([reach[0], -reach[0], random.integers(-90, 90, 2)]),
        }[kind]
        np.testing.assert_array_equal(coverage(corners / 256, 16, samples), exact_coverage(corners, 16, samples))


@every_sample_count
@pytest.mark.parametrize("axis", [0, 1])
def test_coverage_changes_at_the_standard_sample_positions(samples, axis):
    for step in range(17):
        corners = np.array([(1 + step / 16, -99), (1 + step / 16, 99), (-99, 0)])[:, :: 1 - 2 * axis]
        expected = sum(int(spot[axis], 16) < step for spot in SPOTS[samples].split())
        assert coverage(corners, 4, samples)[1, 1] == expected


def test_half_white_over_black_is_188():
    scene = scene_of(soup(at_pixels([(1.5, -99), (1.5, 99), (-99, 0)]), material=vd.Unlit()), background="black")
    assert output("color", scene, pixel_camera(4), (4, 4))[1, 1].tolist() == [188, 188, 188, 255]


def jittered_sheet(random, span, cells):
    """Points in the plane, and triangles of both windings that tile it."""
    steps = np.linspace(-span, span, cells + 1)
    points = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    points += random.uniform(-0.4, 0.4, points.shape) * span / cells
    first = np.arange(len(points)).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([first + np.array([0, 1, cells + 2]), first + np.array([0, cells + 2, cells + 1])])
    return points, random.permuted(faces, axis=1)


@every_sample_count
@pytest.mark.parametrize(("span", "cells"), [(90, 60), (90, 5), (1e5, 2), (1e7, 4)])
def test_a_sheet_covers_every_sample_once(samples, span, cells):
    random = np.random.default_rng(cells)
    points, faces = jittered_sheet(random, span, cells)
    vertices = at_pixels(points + 64, random.uniform(0.1, 4, len(points)))
    sheet = vd.Mesh(vertices, faces, material=vd.Unlit(opacity=0.5))  # a gap would give 0, and an overlap 0.75
    np.testing.assert_allclose(output("radiance", sheet, pixel_camera(128), (128, 128), samples=samples), 0.5, 1e-5)


@every_sample_count
@pytest.mark.parametrize("segments", [4, 7, 40])
def test_a_shell_round_the_eye_covers_every_sample_once(samples, segments):
    shell = vd.sphere(segments=segments, material=vd.Unlit(opacity=0.5))
    for eye, target in np.random.default_rng(segments).uniform(-0.25, 0.25, (6, 2, 3)):
        camera = vd.Camera.look_at(eye, target, fov=150, near=0.01)
        np.testing.assert_allclose(output("radiance", shell, camera, (96, 70), samples=samples), 0.5, 1e-5)


def test_a_sphere_of_300_000_triangles_30_pixels_wide_is_a_solid_disc():
    ball = vd.sphere(segments=550, material=vd.Unlit(cull="back"))
    assert len(ball.faces) >= 300_000
    camera = vd.Camera.orthographic((1, 2, 3), (0, 0, 0), height=40 / 15)
    frame = vd.render(ball, camera, size=(40, 40), outputs=("color", "depth"))
    radius = np.hypot(*np.mgrid[-19.5:20, -19.5:20])
    assert (frame.color[radius < 14.3] == 255).all() and not frame.color[radius > 15.7].any()
    np.testing.assert_array_equal(frame.depth > 0, radius < 15)


@pytest.mark.filterwarnings("ignore:the frame shows nothing")
@pytest.mark.parametrize("wireframe", [False, True])
@pytest.mark.parametrize("camera", [FRONT, vd.Camera.look_at((0, 0, 3), (0, 0, 0))])
@pytest.mark.parametrize("cull", ["none", "back", "front", "both"])
@pytest.mark.parametrize("front", ["ccw", "cw"])
def test_culling_follows_winding_and_survives_mirrors(wireframe, camera, cull, front):
    view, projection = camera.matrices((16, 16))
    mirrored_camera = vd.Camera.from_matrices(np.diag([-1, 1, 1, 1]) @ view, projection)
    for scale, faces_us in (((1, 1, 1), True), ((-1, 1, 1), True), ((1, 1, -1), False), ((-1, 1, -1), False)):
        scene = vd.Scene()
        scene.add(card(vd.Unlit(cull=cull, front=front, wireframe=wireframe)), scale=scale)
        side = "front" if faces_us == (front == "ccw") else "back"
        for each in (camera, mirrored_camera):
            assert output("object_id", scene, each, (16, 16)).any() == (cull not in (side, "both"))


def test_depth_ties_go_to_a_front_face_then_to_the_first_instance_and_face():
    corners = card().vertices * 9
    back, front = vd.Mesh(corners, [(0, 2, 1), (0, 3, 2)]), vd.Mesh(corners, [(0, 1, 2), (0, 2, 3)] * 20)
    camera = vd.Camera.look_at((1, 2, 3), (0, 0, 0))
    frame = vd.render(scene_of(back, front, front), camera, size=(70, 70), outputs=("object_id", "face_id"))
    assert (frame.object_id == 2).all() and (frame.face_id < 2).all()


@every_sample_count
@pytest.mark.parametrize("material", [vd.Unlit(), vd.Unlit(opacity=0.9, alpha_mode="cutout")], ids=["opaque", "cutout"])
def test_specks_cover_exactly_their_samples_even_far_across_the_widest_picture(samples, material):
    side, cells = 8, 2048
    corners = np.random.default_rng(5).integers(2 * 8, 6 * 8 + 2, (cells, 3, 2)) * 32
    pixels = corners / 256 + np.outer(np.arange(cells), (side, 0))[:, None]
    camera = vd.Camera.from_opencv(np.eye(3), size=(side * cells, side), pixel_center=0.5)
    mesh = soup(at_pixels(pixels, 8 / (1 + pixels[..., 1].ravel())), material=material)
    frame = vd.render(mesh, camera, samples=samples, outputs=("radiance", "depth"))
    light, (rows, columns) = frame.radiance, frame.depth.nonzero()
    np.testing.assert_allclose(frame.depth[rows, columns], 8 / (1.5 + rows), rtol=1e-4)
    for cell in range(0, cells, 23):
        expected = exact_coverage(corners[cell], side, samples)
        np.testing.assert_array_equal(light[:, side * cell : side * (cell + 1), 0] * samples, expected)


@pytest.mark.parametrize("opacities", [(0.6, 1), (1, 0.6)])
def test_a_see_through_copy_of_a_fine_mesh_ties_with_it_everywhere(opacities):
    ball, scene = vd.sphere(segments=200), vd.Scene()
    for opacity in opacities:
        scene.add(ball, material=vd.Unlit(opacity=opacity))
    assert set(np.unique(vd.render(scene, size=(128, 128), outputs="object_id").object_id)) == {0, 1}
