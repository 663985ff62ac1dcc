"""Files as editors, exporters and transfers leave them load like clean ones."""

from codecs import BOM_UTF8, BOM_UTF16_BE

import pytest
from numpy.testing import assert_array_equal

import veduta as vd
from tests.formats.documents import ARM, dae
from tests.formats.samples import (
    OBJ_MAPPED,
    OBJ_VERTICES,
    PLY_FACES,
    PLY_VERTICES,
    SQUARE,
    SQUARE_FACES,
    Gltf,
    binary_stl,
    corners,
    geometries,
    load_with_warning,
    only,
    ply,
    refusal,
    text_stl,
)

TEXTS = {
    "obj": OBJ_MAPPED,
    "stl": text_stl(),
    "ply": ply("ascii", PLY_VERTICES, PLY_FACES),
    "off": b"OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n",
    "xyz": b"1 2 3\n4 5 6\n",
    "gltf": Gltf().text() + b"\n",
    "dae": dae() + b"\n",
    "urdf": ARM + b"\n",
}
BINARIES = [binary_stl(b"BLENDER"), ply("binary_little_endian", PLY_VERTICES, PLY_FACES)]
PADDINGS = [b"\0", b"\0" * 600, b"\0\n", b"\x1a\r\n", b"\x1a" * 30, b"\n \t"]
HABITS = {
    "two marks": lambda data: BOM_UTF8 * 2 + data,
    "blank first line": lambda data: BOM_UTF8 + b"\r\n" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "big-endian utf-16": lambda data: BOM_UTF16_BE + data.decode().encode("utf-16-be"),
    "c string": lambda data: data.rstrip() + b"\0",
    **{repr(padding[:3]): lambda data, padding=padding: data + padding for padding in PADDINGS},
}


def points(scene):
    return [geometry.vertices.tolist() for geometry in geometries(scene)]


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("habit", HABITS)
def test_text(tmp_path, suffix, habit):
    path = tmp_path / f"MODEL.{suffix.upper()}"
    path.write_bytes(HABITS[habit](TEXTS[suffix]))
    assert points(vd.load(path)) == points(vd.load(TEXTS[suffix], format=suffix))


@pytest.mark.parametrize("habit", HABITS)
def test_material_libraries(tmp_path, habit):
    (tmp_path / "a.mtl").write_bytes(HABITS[habit](b"newmtl red\nKd 1 0 0\n"))
    assert only(b"mtllib a.mtl\nusemtl red\n" + OBJ_MAPPED, root=tmp_path).material.color[:3] == (1, 0, 0)


@pytest.mark.parametrize("data", BINARIES, ids=["stl", "ply"])
def test_padded_binary_files(data):
    for padding in PADDINGS:
        assert points(vd.load(data + padding)) == points(vd.load(data))


@pytest.mark.parametrize("data", [*BINARIES, *(TEXTS[suffix] for suffix in TEXTS if suffix != "xyz")], ids=len)
def test_words_after_the_model_are_reported(data):
    scene, message = load_with_warning(data + b"Thanks for downloading\n")
    assert points(scene) == points(vd.load(data))
    assert "ignored" in message


@pytest.mark.parametrize("tail", [b"v 1 2 3.1" + bytes(100), bytes(5000)], ids=["within a line", "long"])
def test_the_zeros_of_an_unfinished_download_are_not_padding(tail):
    assert "cut short" in refusal(OBJ_MAPPED + tail, format="obj")


@pytest.mark.parametrize(
    ("suffix", "data"),
    [
        ("obj", OBJ_VERTICES.replace(b"v", BOM_UTF8 + b"v") + b"f 1 2 3 4\n"),
        ("obj", OBJ_VERTICES + b"f 1.0 2.0 3.000e+00 4\n"),
        ("obj", OBJ_MAPPED.replace(b"vn 0 0 1", b"vn 1.#QO -1.#J -1.#IND00e+000")),
        ("ply", TEXTS["ply"].upper().replace(b"ASCII 1.0", b"ASCII")),
        ("ply", TEXTS["ply"].replace(b"3 0 1 2", b"3.0 0.0 1.0 2.0")),
        ("stl", b"# exported\n" + text_stl().replace(b"end", b"end ").replace(b"outer loop", b"outerloop")),
        ("stl", binary_stl("name".encode("utf-16"))),
        ("dae", b"<!-- A licence -->\n" + dae()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_exporters(suffix, data):
    assert_array_equal(corners(only(data, format=suffix)), SQUARE[SQUARE_FACES])


@pytest.mark.parametrize("corner", [b"1.5", b"1,000", b"1e30", b"nan"])
def test_an_index_must_still_be_whole(corner):
    assert f"{corner.decode()!r} is not a whole number" in refusal(OBJ_VERTICES + b"f 2.0 3 %b\n" % corner)


@pytest.mark.parametrize(
    ("name", "declared", "written"),
    [
        ("四角", "Shift_JIS", "shift_jis"),
        ("方块", "GB2312", "gb2312"),
        ("carré", "utf-8", "latin-1"),
        ("carré", "utf-16", "utf-8"),
        ("carré", "unheard-of", "latin-1"),
    ],
)
def test_encodings_of_xml(name, declared, written):
    data = dae().decode().replace("utf-8", declared).replace("square", name).encode(written)
    assert [node.name for node in vd.load(data).children] == [name]
