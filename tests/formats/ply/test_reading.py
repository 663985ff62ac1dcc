import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.samples import PLY_FACES, PLY_VERTICES, SQUARE, SQUARE_FACES, corners, only, ply, png, refusal

pytestmark = pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
RGB = ["uchar red", "uchar green", "uchar blue"]


def test_triangles(encoding):
    data = ply(encoding, PLY_VERTICES, PLY_FACES)
    header, end, body = data.partition(b"end_header\n")
    windows = b"\xef\xbb\xbf" + (header + b"comment caf\xe9\n" + end).replace(b"\n", b"\r\n") + body
    for mesh in only(data), only(windows):
        assert_array_equal(mesh.vertices, SQUARE)
        assert_array_equal(mesh.faces, SQUARE_FACES)


def test_mixed_polygons_with_colours_and_unknown_data(encoding):
    rows = [(7, 4, 0, 1, 2, 3, 255, 0, 0), (7, 3, 1, 2, 3, 0, 0, 255)]
    faces = ("face", ["short flags", "list ushort uint vertex_index", *RGB], ["hH4I3B", "hH3I3B"], rows)
    mesh = only(ply(encoding, ("camera", ["double zoom"], "d", [(2.5,)]), faces, PLY_VERTICES))
    assert_array_equal(mesh.faces, [[0, 1, 2], [0, 2, 3], [1, 2, 3]])
    assert_array_equal(mesh.face_colors, [[1, 0, 0, 1], [1, 0, 0, 1], [0, 0, 1, 1]])


def test_coordinates_on_faces(encoding, tmp_path):
    rows = [(3, 0, 1, 2, 6, *[0.25] * 6), (3, 0, 2, 3, 6, *[1] * 6)]
    faces = ("face", ["list uchar int vertex_indices", "list uchar float texcoord"], "B3iB6f", rows)
    (tmp_path / "my wood.png").write_bytes(png())
    mesh = only(ply(encoding, PLY_VERTICES, faces, comments=["comment TextureFile My Wood.png"]), root=tmp_path)
    assert_array_equal(corners(mesh), SQUARE[SQUARE_FACES])
    assert_array_equal(mesh.uv[mesh.faces], [[[0.25, 0.75]] * 3, [[1, 0]] * 3])
    assert mesh.material.texture.image == png()


def test_each_texture_gets_a_mesh(encoding, tmp_path):
    rows = [(3, 0, 1, 2, 6, *[0] * 6, number) for number in (1, 0, 1, 7)]
    faces = ("face", ["list uchar int vertex_indices", "list uchar float texcoord", "int texnumber"], "B3iB6fi", rows)
    for name in "ab":
        (tmp_path / f"{name}.png").write_bytes(png())
    data = ply(encoding, PLY_VERTICES, faces, comments=["comment TextureFile a.png", "comment TextureFile b.png"])
    meshes = [node.thing for node in vd.load(data, root=tmp_path).children]
    found = [(len(mesh.faces), mesh.material and mesh.material.texture.name) for mesh in meshes]
    assert found == [(2, "b.png"), (1, "a.png"), (1, None)]


def test_point_cloud(encoding):
    vertices = ("vertex", [*RGB, "double z", "double y", "double x"], "3B3d", [(255, 51, 0, 3, 2, 1e7 + 0.001)])
    points = only(ply(encoding, vertices, ("face", PLY_FACES[1], "", [])))
    assert isinstance(points, vd.Points)
    assert_array_equal(points.vertices, [[1e7 + 0.001, 2, 3]])
    assert_allclose(points.colors, [[1, 0.2, 0, 1]])


def test_strips_and_edges(encoding):
    strips = ("tristrips", ["list int int vertex_indices"], "9i", [(8, 0, 1, 3, 2, -1, 1, 2, 3)])
    assert_array_equal(only(ply(encoding, PLY_VERTICES, strips)).faces, [[0, 1, 3], [1, 2, 3], [1, 2, 3]])
    edges = ("edge", ["int vertex1", "int vertex2"], "2i", [(0, 2)])
    assert_array_equal(only(ply(encoding, PLY_VERTICES, edges)).segments, [[0, 2]])


def test_faults(encoding):
    data = ply(encoding, PLY_VERTICES, PLY_FACES)
    assert "999,999,999,999 rows" in refusal(data.replace(b"face 2", b"face 999999999999"))
    assert "line 4: 'property real x'" in refusal(data.replace(b"float x", b"real x"))
    assert "vertex 4 is used" in refusal(ply(encoding, PLY_VERTICES, (*PLY_FACES[:3], [(3, 0, 1, 4)])))
