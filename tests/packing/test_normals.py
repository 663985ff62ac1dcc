import numpy as np
import pytest

import veduta as vd
from tests.rigs import output, soup, unit
from veduta.packing import shapes


@pytest.mark.parametrize("as_soup", [False, True])
def test_a_sphere_without_normals_is_smooth_even_across_seams(as_soup):
    ball = vd.sphere(segments=32)
    mesh = soup(ball.vertices[ball.faces.ravel()]) if as_soup else vd.Mesh(ball.vertices, ball.faces)
    camera = vd.Camera.look_at((0.2, 2, -3), (0, 0, 0))
    frame = vd.render(mesh, camera, size=(64, 64), outputs=("normal", "position", "depth"))
    np.testing.assert_allclose(frame.normal[frame.depth > 0], unit(frame.position[frame.depth > 0]), atol=0.01)


@pytest.mark.parametrize(("fold", "crease_angle"), [(30, 40), (39, 40), (41, 40), (90, 40), (30, 0), (90, 100)])
def test_an_edge_is_sharp_only_past_the_crease_angle(fold, crease_angle):
    half = np.radians(fold / 2)
    vertices = [(0, -9, 0), (0, 9, 0), (-9, 0, -9 * np.tan(half)), (9, 0, -9 * np.tan(half))]
    roof = vd.Mesh(vertices, [(0, 1, 2), (1, 0, 3)], crease_angle=crease_angle)
    lean = np.sin(half) * (fold > crease_angle)
    np.testing.assert_allclose(output("normal", roof, size=(64, 64))[32, 31:33, 0], [-lean, lean], atol=0.003)


def test_a_cylinder_has_round_sides_and_flat_ends_and_keeps_its_attributes():
    can = vd.cylinder()
    colors, names = np.random.default_rng(0).random((len(can.vertices), 3)), ("normal", "uv", "albedo")
    meshes = (vd.Mesh(can.vertices, can.faces, normals=each, uv=can.uv, colors=colors) for each in (can.normals, None))
    given, computed = (vd.render(mesh, size=(64, 64), outputs=names) for mesh in meshes)
    for name in names:
        np.testing.assert_allclose(getattr(computed, name), getattr(given, name), atol=0.002)


def test_a_face_wound_the_other_way_shades_like_its_neighbours():
    ball = vd.sphere(segments=32)
    faces = np.random.default_rng(0).permuted(ball.faces, axis=1)
    tidy, mixed = (output("normal", vd.Mesh(ball.vertices, each), size=(32, 32)) for each in (ball.faces, faces))
    np.testing.assert_allclose(mixed, tidy, atol=0.15)


def test_normals_are_found_only_when_needed_and_change_no_other_output(monkeypatch):
    calls, smooth = [], shapes.smooth_normals
    monkeypatch.setattr(shapes, "smooth_normals", lambda *arguments: calls.append(1) or smooth(*arguments))
    rod, names = vd.cylinder(), ("depth", "face_id", "uv", "barycentric", "position")
    mesh = vd.Mesh(rod.vertices, rod.faces, uv=rod.uv)
    bare = vd.render(mesh, size=(40, 30), outputs=names)
    assert vd.cast(mesh, (0, 0, 5), (0, 0, -1)).hit and not calls
    full = vd.render(mesh, size=(40, 30), outputs=(*names, "normal"))
    assert len(calls) == 1 and len(np.unique(full.normal.reshape(-1, 3), axis=0)) > 100
    for name in names:
        np.testing.assert_array_equal(getattr(bare, name), getattr(full, name))
