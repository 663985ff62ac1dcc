import pytest
from numpy.testing import assert_array_equal

import veduta as vd
from tests.formats.samples import SQUARE, SQUARE_FACES, binary_stl, corners, only, refusal, text_stl


@pytest.mark.parametrize(
    "data",
    [
        binary_stl(),
        binary_stl(b"solid part\nfacet normal"),
        binary_stl(order=">"),
        binary_stl(b"solid") + b"\r\n",
        binary_stl().replace(b"\2\0\0\0", bytes(4)),
        text_stl(),
        text_stl("").rstrip(),
        b"\xef\xbb\xbf" + text_stl().upper().replace(b"\n", b"\r\n"),
        text_stl().replace(b"square", b"caf\xe9").replace(b".", b","),
    ],
)
def test_every_spelling_gives_the_same_mesh(data):
    mesh = only(data, format="stl")
    assert_array_equal(corners(mesh), SQUARE[SQUARE_FACES])
    assert mesh.face_colors is None


def test_each_solid_is_a_node_and_z_is_up():
    scene = vd.load(text_stl("lid") + text_stl("base plate"))
    assert [node.name for node in scene.children] == ["lid", "base plate"]
    assert scene.up == "+z"


def test_facet_colours():
    viscam = only(binary_stl(attributes=(0x8000 | 31 << 10, 0x8000 | 31)))
    materialise = only(binary_stl(b"COLOR=\0\0\xff\xff", attributes=(31, 0x8000)))
    for mesh in viscam, materialise:
        assert_array_equal(mesh.face_colors, [[1, 0, 0, 1], [0, 0, 1, 1]])


def test_faults():
    assert "byte 183: 2 triangles are declared but 1 are there" in refusal(binary_stl(b"solid")[:-1], format="stl")
    assert "no 'endsolid'" in refusal(text_stl().partition(b"endsolid")[0])
    lines = text_stl().splitlines(keepends=True)
    assert "line 6: a facet needs 3 vertices" in refusal(b"".join(lines[:3] + lines[4:]))
