import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.samples import SQUARE, SQUARE_FACES, only, refusal

BODY = b"0 0 0\n1 0 0 # a remark\n\n1 1 0\n0 1 0\n4 0 1 2 3"


@pytest.mark.parametrize("header", [b"OFF\n4 1 0\n", b"# a square\r\nOFF 4 1 4\r\n", b"OFF4 1 0\n", b"4 1\n"])
def test_headers(header):
    mesh = only(header + BODY, format="off")
    assert_array_equal(mesh.vertices, SQUARE)
    assert_array_equal(mesh.faces, SQUARE_FACES)
    assert mesh.face_colors is None


@pytest.mark.parametrize(("text", "color"), [(b" 255 0 51", (1, 0, 0.2, 1)), (b" 1.0 0 0.2 0.5", (1, 0, 0.2, 0.5))])
def test_face_colours(text, color):
    assert_allclose(only(b"OFF\n4 1 0\n" + BODY + text).face_colors, [color] * 2)


def test_vertices_with_normals_colours_and_coordinates():
    rows = b"".join(b"%g %g %g 0 0 -1 0 255 0 255 0.5 0.25\n" % tuple(corner) for corner in SQUARE)
    mesh = only(b"STCNOFF\n4 1 0\n" + rows + b"3 0 1 2\n")
    assert_array_equal([*mesh.normals[3], *mesh.colors[3], *mesh.uv[3]], [0, 0, -1, 0, 1, 0, 1, 0.5, 0.75])


def test_without_faces_it_is_points():
    assert isinstance(only(b"OFF\n1 0 0\n1 2 3\n"), vd.Points)


def test_faults_name_their_line():
    assert "line 8: vertex 4 is used" in refusal(b"OFF\n4 1 0\n" + BODY[:-1] + b"4")
    assert "999,999,999,999 vertices" in refusal(b"OFF\n999999999999 1 0\n" + BODY)
    assert "'OFF BINARY' is not supported" in refusal(b"OFF BINARY\n\0\0\0\1")
