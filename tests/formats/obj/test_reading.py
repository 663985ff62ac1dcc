import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.samples import (
    OBJ_MAPPED,
    OBJ_VERTICES,
    SQUARE,
    SQUARE_FACES,
    SQUARE_UV,
    corners,
    geometries,
    load_with_warning,
    only,
    refusal,
)
from veduta.formats import text

ROOF = b"v 0 0 0\nv 0 1 0\nv -1 0 -1\nv 1 0 -1\n%b\nf 1 2 3\n%b\nf 2 1 4\n"


@pytest.mark.parametrize(
    "data",
    [
        OBJ_MAPPED,
        b"\xef\xbb\xbf" + OBJ_MAPPED.replace(b"\n", b"\r\n"),
        OBJ_MAPPED.replace(b"\n", b"\r"),
        OBJ_MAPPED.replace(b" ", b" \t ").replace(b"\n", b"  # caf\xe9 1/2\n\n\t"),
        OBJ_MAPPED.rstrip(),
        OBJ_MAPPED.replace(b"v 1 1 0", b"v +1,0 10E-1 -.0 1").replace(b"vt 1 1", b"vt 1 1 0"),
        OBJ_MAPPED.replace(b"2/2/1 ", b"2/2/1 \\\n  "),
        OBJ_MAPPED.replace(b"1/1/1 2/2/1", b"-4/-4/-1 -3/-3/-1"),
        b"# saved in C:\\models\\\n" + OBJ_MAPPED,
    ],
)
def test_every_spelling_gives_the_same_mesh(data):
    mesh = only(data)
    assert_array_equal(mesh.vertices, SQUARE)
    assert_array_equal(mesh.faces, SQUARE_FACES)
    assert_array_equal(mesh.uv, SQUARE_UV)
    assert_array_equal(mesh.normals, [[0, 0, 1]] * 4)


@pytest.mark.parametrize("block_bytes", [1, 30, 1000])
def test_relative_indices_count_from_their_own_line(monkeypatch, block_bytes):
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    mesh = only(b"v 0 0 0\nv 1 0 0\nv 1 1 0\nf -3 -2 -1\nv 0 1 0\nf -4// -2// -1//\nv 9 9 9\n")
    assert_array_equal(mesh.faces, SQUARE_FACES)


def test_a_vertex_is_copied_where_its_corners_differ():
    mesh = only(OBJ_VERTICES + b"vt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 1/2 3/2 4/2\n")
    assert_array_equal(corners(mesh), SQUARE[SQUARE_FACES])
    assert_array_equal(mesh.uv[mesh.faces], [[[0, 1]] * 3, [[1, 0]] * 3])


def test_smoothing_groups():
    def ridge_normals(first, second):
        mesh = only(ROOF % (first, second))
        return mesh.normals[[mesh.faces[0, 0], mesh.faces[1, 1]]]

    slopes = np.array([[-1, 0, 1], [1, 0, 1]]) / np.sqrt(2)
    assert_allclose(ridge_normals(b"s 1", b"s 1"), [[0, 0, 1]] * 2, atol=1e-6)
    assert_allclose(ridge_normals(b"s 1", b"s 2"), slopes, atol=1e-6)
    assert_allclose(ridge_normals(b"s off", b"s 1"), slopes, atol=1e-6)
    flat, unsaid = only(ROOF % (b"s off", b"s 0")), only(ROOF % (b"", b""))
    assert (flat.normals, flat.crease_angle, unsaid.normals, unsaid.crease_angle) == (None, 0, None, 40)


def test_placeholder_normals_are_not_used():
    assert only(OBJ_MAPPED.replace(b"vn 0 0 1", b"vn 0 0 0")).normals is None


@pytest.mark.parametrize("color", [b"1 0.2 0", b"255 51 0", b"1 0.2 0 1"])
def test_vertex_colours(color):
    mesh = only(OBJ_VERTICES.replace(b"\n", b" %b\n" % color) + b"f 1 2 3\n")
    assert_allclose(mesh.colors, [[1, 0.2, 0, 1]] * 4, atol=1e-6)


def test_objects_and_groups_become_nodes():
    scene = vd.load(
        OBJ_VERTICES + b"o car\ng left door\nf 1 2 3\ng roof\nf 1 3 4\ng left door\nf 2 3 4\no road\nf 1 2 4\n"
    )
    assert [node.name for node in scene.children] == ["car", "road"]
    assert [node.name for node in scene.find("car").children] == ["left door", "roof"]
    assert [len(mesh.faces) for mesh in geometries(scene)] == [2, 1, 1]


def test_lines_points_and_point_clouds():
    lines, points = geometries(vd.load(OBJ_VERTICES + b"l 2 3 4\np 1 4\n"))
    assert_array_equal(lines.vertices[lines.segments], SQUARE[[[1, 2], [2, 3]]])
    assert_array_equal(points.vertices, SQUARE[[0, 3]])
    assert isinstance(only(OBJ_VERTICES), vd.Points)


def test_distant_coordinates_keep_their_digits():
    assert only(b"v 4500000.125 0 0\nv 4500000.126 0 0\nv 4500000.125 1 0\nf 1 2 3\n").vertices[1, 0] == 4500000.126


@pytest.mark.parametrize(
    ("tail", "expected"),
    [
        (b"f 1 2 5\n", "line 5: 'v' number 5 is used, but the file has 4"),
        (b"f 0 1 2\n", "line 5: 'v' number 0 is used, but indices start at 1"),
        (b"f 1 2 -5\n", "line 5: 'v' number -5"),
        (b"vt 0 0\nf 1/1 2/1 3/2\n", "line 6: 'vt' number 2"),
        (b"f 1 2 \\\n 3\nv 1 x 2\n", "line 7: 'x' is not a number"),
        (b"f 1/1/1/1 2 3\n", "line 5: a corner must be"),
        (b"f /1 2 3\n", "line 5: a corner must be"),
        (b"v 1 2", "line 5: a vertex has 2 of its 3 numbers"),
        (b"f 1 2 3\nf 1 3", "line 6: the last statement is unfinished"),
        (b"vt 0 0\nf 1/1 2/1 3", "line 6: the last statement is unfinished"),
        (b"vt 0 0\nvt 0.1", "texture coordinates but no faces"),
        (b"# Faces: 2\nf 1 2 3", "declares 2 faces but there are 1"),
    ],
)
def test_faults_name_their_line(tail, expected):
    assert expected in refusal(OBJ_VERTICES + tail)


def test_what_is_skipped_is_reported():
    _, message = load_with_warning(OBJ_VERTICES + b"f 1 2 3\nf 1 2\nsurf 0 1 0 1 1 2 3 4\nzap 1\n")
    assert all(part in message for part in ("fewer than 3 corners", "free-form", "'zap' on line 8"))
