"""However a file is damaged, the outcome is a scene or a one-line ModelError."""

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import veduta as vd
from tests.formats.samples import (
    OBJ_MAPPED,
    PLY_FACES,
    PLY_VERTICES,
    Gltf,
    binary_stl,
    ply,
    png,
    refusal,
    text_stl,
)


def rich_gltf():
    model = Gltf()
    transform = {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1}}
    base = {"baseColorTexture": model.texture(wrapS=33071) | {"extensions": transform}, "baseColorFactor": [1, 1, 0, 1]}
    model.material(pbrMetallicRoughness=base, emissiveFactor=[1, 0, 0], alphaMode="MASK", alphaCutoff=0.5, name="m")
    model.attributes["COLOR_0"] = model.accessor([[255, 0, 0, 255]] * 4, "u1", normalized=True)
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0}}
    model.attributes["NORMAL"] = model.accessor([[0, 0, 1]] * 4, sparse=sparse)
    model.primitive["mode"] = 4
    model.json["bufferViews"][0]["byteStride"] = 12
    model.json["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1, "zfar": 9}}]
    light = {"type": "spot", "color": [1, 1, 1], "intensity": 1, "spot": {"outerConeAngle": 1}}
    model.json["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    extensions = {
        "KHR_lights_punctual": {"light": 0},
        "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": model.accessor([[1, 2, 3]])}},
    }
    child = {"mesh": 0, "camera": 0, "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "extensions": extensions}
    model.json["nodes"][0]["children"] = [model.add("nodes", child)]
    return model


MIXED_FACES = ("face", ["list uchar int vertex_indices"], ["B3i", "B4i"], [(3, 0, 1, 2), (4, 0, 1, 2, 3)])
COUNTED = {
    "a.glb": rich_gltf().glb(),
    "a.gltf": rich_gltf().text(),
    "binary.stl": binary_stl(b"solid"),
    "text.stl": text_stl(""),
    "text.ply": ply("ascii", PLY_VERTICES, MIXED_FACES),
    "even.ply": ply("binary_big_endian", PLY_VERTICES, PLY_FACES),
    "mixed.ply": ply("binary_little_endian", PLY_VERTICES, MIXED_FACES),
}
OBJ = b"mtllib a.mtl\no a\nusemtl m\n" + OBJ_MAPPED + b"g b\ns 1\nv 1 2 3 1 0 0\nf -1 2 4 3 1\nl 1 2 3\np 1\n"
MTL = b"newmtl m\nKd 1 0 0\nKs 1\nNs 9\nKe 2 1 0\nd 0.5\nillum 2\nmap_Kd -s 1 2 -clamp on a.png\n"
SAMPLES = {**COUNTED, "a.obj": OBJ, "a.mtl": MTL}
INSERTIONS = st.binary(max_size=4) | st.sampled_from(
    [b"\n", b" ", b"-", b"/", b"#", b"\\\n", b"0", b"9", b".5", b"e99", b"e999", b"nan", b"9" * 20, b"\xff" * 4]
)
JSON_VALUES = st.sampled_from(
    [None, -1, 0, 1, 2, 5, 5121, 0.5, 1e39, 10**12, 10**400, True, "", "VEC4", [], [0], {}, [{}]]
)


def survives(source):
    with warnings.catch_warnings(action="ignore", category=vd.VedutaWarning):
        try:
            vd.load(source)
        except vd.ModelError as error:
            assert str(error).isprintable()


@pytest.mark.parametrize("name", COUNTED)
def test_every_truncation_is_refused(name):
    data = COUNTED[name].removesuffix(b"\n").removesuffix(b" ") if "text" in name else COUNTED[name]
    vd.load(data, format=name.split(".")[1])
    for length in range(len(data)):
        refusal(data[:length], format=name.split(".")[1])


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150)
@given(edits=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 4), INSERTIONS), min_size=1, max_size=3))
def test_changed_bytes(tmp_path_factory, name, edits):
    data = SAMPLES[name]
    for position, length, insertion in edits:
        start = position % len(data)
        data = data[:start] + insertion + data[start + length :]
    folder = tmp_path_factory.getbasetemp()
    for file, content in {"a.obj": OBJ, "a.mtl": MTL, "a.png": png(), name: data}.items():
        (folder / file).write_bytes(content)
    survives(folder / name.replace("mtl", "obj"))


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@settings(max_examples=400)
@given(position=st.integers(0, 9999), value=JSON_VALUES)
def test_changed_json(position, value):
    model = rich_gltf()
    choices = list(slots(model.json))
    owner, key = choices[position % len(choices)]
    owner[key] = value
    survives(model.glb())
