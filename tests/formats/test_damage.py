"""However a file is damaged, the outcome is a scene or a one-line ModelError."""

import re
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import veduta as vd
from tests.formats.documents import ARM, DAE_INPUTS, DAE_INSTANCE, DAE_SQUARE, GROUPS_3MF, STEP, dae, model_3mf, package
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
RICH_DAE = dae(
    f"""{DAE_SQUARE}<polygons>{DAE_INPUTS}<ph><p>0 1 2 3</p><h>4 5 6</h></ph></polygons>
    <lines count="1">{DAE_INPUTS}<input semantic="COLOR" source="#p" offset="0"/><p>0 1</p></lines>
    <trifans>{DAE_INPUTS}<input semantic="NORMAL" source="#p" offset="0"/><p>0 1 2 3</p></trifans>""",
    f"""<node id="n"><rotate>0 0 1 9</rotate><lookat>0 0 1 0 0 0 0 1 0</lookat>{DAE_INSTANCE}</node>
    <node><scale>1 2 3</scale><instance_node url="#n"/><instance_camera url="#c"/></node>""",
    """<phong><diffuse><texture texture="sampler"/></diffuse><specular><color>1 1 1 1</color></specular>
    <shininess><float>9</float></shininess><transparent><color>1 1 1 0.5</color></transparent></phong>""",
    """<camera id="c"><optics><technique_common><perspective><xfov>40</xfov><znear>1</znear></perspective>
    </technique_common></optics></camera>""",
)
RICH_3MF = model_3mf(GROUPS_3MF, ('pid="8" p1="0"', 'pid="3" p1="0" p2="1" p3="0"'), 'pid="2" pindex="1"').encode()
COUNTED = {
    "a.dae": dae(),
    "a.urdf": ARM,
    "a.3mf": package(RICH_3MF),
    "a.off": b"COFF\n3 1 0\n0 0 0 1 0 0\n1 0 0 1 0 0\n0 1 0 1 0 0\n3 0 1 2",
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
MTL += b"Pr 0.5\nmap_Pm -imfchan g a.png\nbump -bm 2 -o 1 a.png\n"
MARKUP = {"a.dae": RICH_DAE, "a.urdf": ARM, "model.3mf": RICH_3MF}
SAMPLES = {**COUNTED, **MARKUP, "a.obj": OBJ, "a.mtl": MTL, "a.xyz": b"2\n//X,Y,Z,R,G,B\n1,2,3,9,9,9\n4.5,5,6,0,0,0\n"}
INSERTIONS = st.binary(max_size=4) | st.sampled_from(
    [b"\n", b" ", b"-", b"/", b"#", b"\\\n", b"0", b"9", b".5", b"e99", b"e999", b"nan", b"9" * 20, b"\xff" * 4]
)
EDITS = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 4), INSERTIONS), min_size=1, max_size=3)
MARKUP_PLACES = (rb'(?<==")[^"]*', rb'(?<=[> "])[\d.]+(?=[< "])', rb"<[^>]*/>")
WORDS = st.sampled_from(
    [b"", b"-1", b"0", b"1", b"2", b"5", b"0.5", b"1e308", b"-1e308", b"nan", b"9" * 10, b"9" * 20, b"1 1", b"p", b"n"]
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


def test_a_truncated_step_file_is_refused():
    for length in range(0, len(STEP) - 1, 7):
        refusal(STEP[:length], format="step")


def edited(data, edits):
    for position, length, insertion in edits:
        start = position % len(data)
        data = data[:start] + insertion + data[start + length :]
    return data


@settings(max_examples=10)
@given(edits=EDITS)
def test_changed_step(edits):
    survives(edited(STEP, edits))


@pytest.mark.parametrize("name", MARKUP)
@settings(max_examples=200)
@given(changes=st.lists(st.tuples(st.integers(0, 9999), WORDS), min_size=1, max_size=2))
def test_changed_markup(name, changes):
    """Changed bytes seldom leave XML well formed, so this replaces a number or an attribute, or drops a tag."""
    data = MARKUP[name]
    for position, word in changes:
        places = [found for pattern in MARKUP_PLACES for found in re.finditer(pattern, data)]
        place = places[position % len(places)]
        data = data[: place.start()] + word + data[place.end() :]
    survives(package(data) if name == "model.3mf" else data)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150)
@given(edits=EDITS)
def test_changed_bytes(tmp_path_factory, name, edits):
    data = edited(SAMPLES[name], edits)
    data = package(data) if name == "model.3mf" else data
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
