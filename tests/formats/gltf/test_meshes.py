import DracoPy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.samples import SQUARE, SQUARE_FACES, SQUARE_UV, Gltf, corners, geometries, only, refusal


@pytest.mark.parametrize("container", [Gltf.text, Gltf.glb])
def test_a_mesh_without_normals_is_flat(container):
    mesh = only(container(Gltf()))
    assert_array_equal(mesh.vertices, SQUARE)
    assert_array_equal(mesh.faces, SQUARE_FACES)
    assert mesh.normals is None
    assert mesh.crease_angle == 0


@pytest.mark.parametrize(
    ("mode", "field", "expected"),
    [
        (0, "vertices", SQUARE),
        (1, "segments", [[0, 1], [2, 3]]),
        (2, "segments", [[0, 1], [1, 2], [2, 3], [3, 0]]),
        (3, "segments", [[0, 1], [1, 2], [2, 3]]),
        (5, "faces", [[0, 1, 2], [1, 3, 2]]),
        (6, "faces", [[1, 2, 0], [2, 3, 0]]),
    ],
)
def test_primitive_modes(mode, field, expected):
    model = Gltf()
    del model.primitive["indices"]
    model.primitive["mode"] = mode
    assert_array_equal(getattr(only(model.glb()), field), expected)


def test_interleaved_attributes():
    model = Gltf()
    view = model.view(np.hstack([SQUARE_UV, SQUARE]).tobytes(), byteStride=20)
    model.attributes["TEXCOORD_0"] = model.accessor(SQUARE_UV, bufferView=view)
    model.attributes["POSITION"] = model.accessor(SQUARE, bufferView=view, byteOffset=8)
    mesh = only(model.glb())
    assert_array_equal(mesh.vertices, SQUARE)
    assert_array_equal(mesh.uv, SQUARE_UV)


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_accessor(has_base):
    model = Gltf()
    model.json["accessors"][0] |= {
        "bufferView": 0 if has_base else None,
        "sparse": {
            "count": 1,
            "indices": {"bufferView": model.view(b"\2"), "componentType": 5121},
            "values": {"bufferView": model.view(np.float32([7, 8, 9]).tobytes())},
        },
    }
    expected = SQUARE * has_base
    expected[2] = 7, 8, 9
    assert_array_equal(only(model.glb()).vertices, expected)


def test_quantised_attributes():
    model = Gltf()
    model.attributes["POSITION"] = model.accessor(SQUARE * 1000, "i2")
    model.attributes["NORMAL"] = model.accessor([[0, 0, -128]] * 4, "i1", normalized=True)
    model.attributes["TEXCOORD_0"] = model.accessor(SQUARE_UV * 65535, "u2", normalized=True)
    mesh = only(model.glb())
    assert_array_equal(mesh.vertices, SQUARE * 1000)
    assert_array_equal(mesh.normals, [[0, 0, -1]] * 4)
    assert_array_equal(mesh.uv, SQUARE_UV)


def test_vertex_colours_are_linear():
    model = Gltf()
    model.attributes["COLOR_0"] = model.accessor([[0.051, 0.202, 0.799, 0.5]] * 4)
    assert_allclose(only(model.glb()).colors[0] * 255, [64, 124, 231, 127.5], atol=0.3)


def test_primitives_that_share_vertices_keep_only_their_own():
    model = Gltf()
    model.primitive["indices"] = model.accessor([3, 1, 2], "u1")
    mesh = only(model.glb())
    assert len(mesh.vertices) == 3
    assert_array_equal(corners(mesh), [SQUARE[[3, 1, 2]]])


def draco_model(damage=bytes):
    model = Gltf()
    data = DracoPy.encode(SQUARE, SQUARE_FACES, preserve_order=True)
    for accessor in model.json["accessors"]:
        del accessor["bufferView"]
    compressed = {"bufferView": model.view(damage(data)), "attributes": {"POSITION": 0}}
    model.primitive["extensions"] = {"KHR_draco_mesh_compression": compressed}
    return model


def test_draco():
    assert_allclose(corners(only(draco_model().glb())), SQUARE[SQUARE_FACES], atol=1e-3)
    assert "Draco data cannot be decoded" in refusal(draco_model(lambda data: data[:20]).glb())


@pytest.mark.parametrize("name", ["Duck-Draco", "Duck-Quantized"])
def test_compressed_ducks_match_the_plain_one(assets, name):
    plain, packed = vd.load(assets / "gltf/Duck/Duck.glb"), vd.load(assets / "gltf" / name / "Duck.gltf")
    assert_allclose(packed.bounds, plain.bounds, atol=2e-3)
    [[expected], [mesh]] = geometries(plain), geometries(packed)
    centre = np.reshape(mesh.material.texture.uv_matrix, (2, 3)) @ [*mesh.uv[mesh.faces].mean(axis=(0, 1)), 1]
    assert_allclose(centre, expected.uv[expected.faces].mean(axis=(0, 1)), atol=1e-3)


@pytest.mark.parametrize(
    ("accessor", "change", "expected"),
    [
        (0, {"count": 10**12}, "accessors[0]: its 1,000,000,000,000 rows need"),
        (0, {"count": 10**12, "bufferView": None}, "expands to over 2 GB; set VEDUTA_MAX_EXPANDED_GB"),
        (0, {"count": 3}, "accessors[1]: index 3 is used, but there are 3 vertices"),
        (0, {"bufferView": 9}, "bufferViews[9], but the file has 2"),
        (0, {"type": "VEC2"}, 'type must be one of "VEC3", not "VEC2"'),
        (1, {"count": 5}, "meshes[0].primitives[0]: 5 corners do not make whole triangles"),
    ],
)
def test_faulty_accessors(accessor, change, expected):
    model = Gltf()
    model.json["accessors"][accessor] |= change
    assert expected in refusal(model.glb())


def test_the_expansion_limit_is_adjustable_and_spares_plain_data(monkeypatch):
    monkeypatch.setenv("VEDUTA_MAX_EXPANDED_GB", "1e-6")
    vd.load(Gltf().glb())
    model = draco_model()
    model.json["accessors"][0]["count"] = 1000
    assert "expands to over 1e-06 GB" in refusal(model.glb())
