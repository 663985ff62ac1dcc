import struct
import sys

import meshopt
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.gltf.rigs import add_clip, compress, packed, turn
from tests.formats.samples import SQUARE, SQUARE_FACES, Gltf, geometries, load_with_warning, only, png, refusal
from tests.formats.test_damage import survives


@pytest.mark.parametrize(("extension", "version"), [("EXT", 0), ("KHR", 1)])
@pytest.mark.parametrize("index_mode", ["TRIANGLES", "INDICES"])
def test_meshopt_modes(extension, version, index_mode):
    model, name = Gltf(), f"{extension}_meshopt_compression"
    model.json["extensionsRequired"] = [name]
    compress(model, 0, SQUARE, name=name, version=version)
    compress(model, 1, SQUARE_FACES.ravel().astype("u2"), index_mode, name=name)
    mesh = only(model.glb())
    assert_array_equal(mesh.vertices, SQUARE)
    assert np.sort(mesh.faces).tolist() == SQUARE_FACES.tolist()


def test_meshopt_filters():
    model = Gltf()
    compress(model, 0, meshopt.encode_filter_exp(SQUARE * 2.5, 16), filter="EXPONENTIAL")

    def filtered(rows, filter, dtype, **fields):
        index = model.accessor(rows.view(dtype), dtype, normalized=True, **fields)
        compress(model, index, rows, filter=filter)
        return index

    normal, color = [0.6, 0, -0.8, 0], [1, 0, 1, 1]
    model.attributes["NORMAL"] = filtered(
        meshopt.encode_filter_oct([normal] * 4, 8, 12), "OCTAHEDRAL", "i2", type="VEC3"
    )
    model.attributes["COLOR_0"] = filtered(meshopt.encode_filter_color([color] * 4, 8, 16), "COLOR", "u2")
    add_clip(model, 0, "rotation", [0], [turn(0)])
    sampler = model.json["animations"][0]["samplers"][0]
    sampler["output"] = filtered(meshopt.encode_filter_quat([turn(30)], 8, 14), "QUATERNION", "i2")
    scene = vd.load(model.glb())
    scene.animate(0)
    [mesh] = geometries(scene)
    assert_array_equal(mesh.vertices, SQUARE * 2.5)
    assert_allclose([*mesh.normals[0], *mesh.colors[0]], normal[:3] + color, atol=2e-3)
    assert_allclose(scene.children[0].rotation, turn(30), atol=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"count": 10**9}, "cannot hold the 1,000,000,000 rows"),
        ({"byteLength": 9}, "the meshopt data cannot be decoded"),
        ({"byteStride": 5}, "the meshopt data cannot be decoded"),
        ({"byteStride": 10**12}, "expands to over 2 GB"),
        ({"filter": "SOFT"}, "filter must be"),
    ],
)
def test_faulty_meshopt_views(change, cause):
    model = Gltf()
    compress(model, 0, SQUARE).update(change)
    assert cause in refusal(model.glb())


@settings(max_examples=200)
@given(position=st.integers(0, 999), byte=st.binary(min_size=1, max_size=1))
def test_changed_meshopt_data(position, byte):
    model, start = packed(Gltf()), len(Gltf().binary)
    position = start + position % (len(model.binary) - start)
    model.binary = model.binary[:position] + byte + model.binary[position + 1 :]
    survives(model.glb())


def ktx2(color, size=4):
    """A UASTC file whose blocks are all in the mode for one plain colour."""
    block = (0x17 | int.from_bytes(bytes(color), "little") << 5).to_bytes(16, "little")
    descriptor = struct.pack("<3I4B4B8B", 44, 0, 2 | 40 << 16, 166, 1, 2, 0, 3, 3, 0, 0, 16, *bytes(7))
    descriptor += struct.pack("<HBB3I", 0, 127, 3, 0, 0, 2**32 - 1)
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I4I2Q", 0, 1, size, size, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0)
    return (header + struct.pack("<3Q", 160, 16, 16) + descriptor).ljust(160, b"\0") + block


def with_image(extension, content):
    model = Gltf()
    model.material(pbrMetallicRoughness={"baseColorTexture": model.texture({"bufferView": model.view(content)})})
    model.json["textures"][0] = {"extensions": {extension: {"source": 0}}}
    model.json["extensionsRequired"] = [extension]
    return model.glb()


def test_ktx2():
    image = only(with_image("KHR_texture_basisu", ktx2([10, 20, 30, 40]))).material.texture.image
    assert image.tolist() == [[[10, 20, 30, 40]] * 4] * 4


@pytest.mark.parametrize("content", [ktx2([0] * 4)[:-1], ktx2([0] * 4, 8), ktx2([0] * 4, 2**15)])
def test_a_damaged_ktx2_image_is_left_out(content):
    assert "the texture 'images[0]' is left out" in load_with_warning(with_image("KHR_texture_basisu", content))[1]


def test_a_missing_ktx2_library_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    assert 'pip install "veduta[ktx2]"' in refusal(with_image("KHR_texture_basisu", ktx2([0] * 4)))


def test_an_image_may_be_named_only_by_an_extension():
    assert only(with_image("EXT_texture_webp", png())).material.texture.image == png()
