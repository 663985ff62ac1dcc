import pickle

import numpy as np
import pytest

import veduta as vd

VERTICES = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]
FACES = [(0, 1, 2)]


class Tensor:
    """Behaves as a PyTorch tensor that requires a gradient does."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")

    def detach(self):
        return self.values


def test_arrays_are_read_only_copies():
    vertices, faces = np.asfortranarray(VERTICES, np.float32), np.int32(FACES)
    mesh = vd.Mesh(vertices, faces, normals=vertices, uv=vertices[:, :2], colors="red", face_colors=[(0, 255, 0)])
    vertices[:], faces[:] = 9, 9
    for each in (mesh, pickle.loads(pickle.dumps(mesh, 4))):
        assert each.bounds.tolist() == [[0, 0, 0], [1, 2, 0]]
        assert each.faces.tolist() == [[0, 1, 2]]
        assert each.colors.tolist() == [[1, 0, 0, 1]] * 3
        for array in (each.vertices, each.faces, each.normals, each.uv, each.colors, each.face_colors, each.bounds):
            assert array.flags.c_contiguous
            assert not array.flags.writeable


@pytest.mark.parametrize(("given", "kept"), [("f2", "f4"), ("f4", "f4"), (">f4", "f4"), ("f8", "f8"), ("i4", "f8")])
def test_vertices_keep_their_precision(given, kept):
    mesh = vd.Mesh(Tensor(np.array(VERTICES, given)), np.array(FACES, given))
    assert (mesh.vertices.dtype, mesh.faces.dtype) == (np.dtype(kept), np.int32)


@pytest.mark.parametrize("count", [1, 511, 513, 640, 5001])
def test_bounds_cover_the_finite_vertices(count):
    good = np.random.default_rng(count).normal(size=(count, 3))
    for vertices in (good, np.vstack([(np.nan, 99, 0), good, (0, -np.inf, 99)])):
        assert np.array_equal(vd.Points(vertices).bounds, [good.min(axis=0), good.max(axis=0)])


def test_empty_geometry():
    for geometry in (vd.Mesh([], [], colors=[]), vd.Lines([]), vd.Points([(np.nan, 0, 0)])):
        assert geometry.bounds is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vertices", [(0, 0)] * 3),
        ("vertices", [(0, 0, 0), (1, 1)]),
        ("vertices", None),
        ("faces", [(0, 1, 3)]),
        ("faces", [(0, 1, -1)]),
        ("faces", [(0, 1, 2**32)]),
        ("faces", [(0, 1, 1.5)]),
        ("faces", [(0, 1, np.nan)]),
        ("faces", [(0, 1, np.inf)]),
        ("faces", [(0, 1, 2, 0)]),
        ("normals", [(0, 0, 1)]),
        ("uv", VERTICES),
        ("colors", ["red", "blue"]),
        ("face_colors", ["red"] * 3),
        ("material", "red"),
        ("attributes", np.ones(3)),
        ("crease_angle", -1),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(name, value):
    with pytest.raises(vd.SceneError, match=f"^{name}"):
        vd.Mesh(**{"vertices": VERTICES, "faces": FACES, name: value})
    mesh = vd.Mesh(VERTICES, FACES, normals=VERTICES)
    before = dict(vars(mesh))
    with pytest.raises(vd.SceneError, match=f"^{name}"):
        setattr(mesh, name, value)
    assert all(vars(mesh)[key] is before[key] for key in before)


def test_deforming_drops_what_described_the_old_shape():
    ball = vd.sphere(2)
    revision = ball.revision
    assert (ball.radius, ball.bounds[1, 1]) == (2, 2)
    ball.vertices = ball.vertices * (1, 3, 1)
    assert (ball.radius, ball.normals, ball.bounds[1, 1]) == (None, None, 6)
    assert ball.revision > revision
    assert ball.uv is not None


def test_arrays_never_disagree():
    mesh = vd.Mesh(VERTICES, FACES, face_colors="red")
    with pytest.raises(vd.SceneError, match="there are 2 vertices"):
        mesh.vertices = VERTICES[:2]
    with pytest.raises(vd.SceneError, match="set face_colors to None"):
        mesh.faces = FACES * 2
    mesh.vertices = VERTICES * 2
    mesh.colors = "blue"
    with pytest.raises(vd.SceneError, match="set colors to None"):
        mesh.vertices = VERTICES


def test_a_polyline_follows_its_vertices_until_it_is_given_segments():
    lines = vd.Lines(VERTICES)
    lines.width = 2
    assert (lines.segments.tolist(), lines.segments.dtype) == ([[0, 1], [1, 2]], np.int32)
    lines.vertices = VERTICES[:2]
    assert lines.segments.tolist() == [[0, 1]]
    lines.segments = [(1, 0)]
    lines.vertices = VERTICES
    assert lines.segments.tolist() == [[1, 0]]


def test_a_sphere_stops_being_exact_before_a_listener_can_draw_it():
    scene, ball, heard = vd.Scene(), vd.sphere(), []
    scene.add(ball)
    scene.on_edit(lambda: heard.append(ball.radius))
    ball.colors = "red"
    with pytest.raises(vd.SceneError):
        ball.vertices = VERTICES
    ball.crease_angle = 10
    ball.vertices = ball.vertices * 2
    assert heard == [1, 1, None]
