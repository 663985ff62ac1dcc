"""Small glTF models that move."""

import meshopt
import numpy as np

import veduta as vd
from tests.formats.samples import SQUARE, SQUARE_FACES, Gltf


def turn(degrees):
    return vd.axis_angle((0, 0, 1), degrees)


def add_clip(model, node, path, times, values, interpolation="LINEAR", **fields):
    sampler = {"input": model.accessor(times), "output": model.accessor(values), "interpolation": interpolation}
    channel = {"sampler": 0, "target": {"node": node, "path": path}}
    model.add("animations", {"samplers": [sampler], "channels": [channel], **fields})


def add_targets(model):
    """Two morph targets: the first moves the square along X and tips its normals, and the second along Z."""
    model.attributes["NORMAL"] = model.accessor([[0, 0, 1]] * 4)
    model.attributes["TANGENT"] = model.accessor([[1, 0, 0, -1]] * 4)
    along_x, along_y, along_z = (model.accessor([axis] * 4) for axis in np.eye(3))
    model.primitive["targets"] = [{"POSITION": along_x, "NORMAL": along_x, "TANGENT": along_y}, {"POSITION": along_z}]
    return model


def skinned():
    """The square's bottom follows "hip", at the origin, and its top follows "knee", at (0, 1, 0)."""
    model = Gltf()
    model.attributes["JOINTS_0"] = model.accessor([[1, 0, 0, 0]] * 2 + [[0, 0, 0, 0]] * 2, "u1")
    model.attributes["WEIGHTS_0"] = model.accessor([[255, 0, 0, 0]] * 4, "u1", normalized=True)
    knee = model.add("nodes", {"name": "knee", "translation": [0, 1, 0]})
    hip = model.add("nodes", {"name": "hip", "children": [knee]})
    by_column = [vd.transform.translate((0, -1, 0)).T.ravel(), np.eye(4).ravel()]
    skin = {"joints": [knee, hip], "inverseBindMatrices": model.accessor(by_column, type="MAT4")}
    model.json["nodes"][0] |= {"name": "leg", "skin": model.add("skins", skin)}
    model.json["scenes"][0]["nodes"].append(hip)
    return model


def add_variants(model):
    """The square is white, or red in "red" and "also red". The variant "plain" changes nothing."""
    names = ["red", "plain", "also red"]
    model.json.setdefault("extensions", {})["KHR_materials_variants"] = {"variants": [{"name": n} for n in names]}
    red = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}
    mapping = {"material": model.add("materials", red), "variants": [0, 2]}
    model.primitive["extensions"] = {"KHR_materials_variants": {"mappings": [mapping]}}
    return model


def compress(model, accessor, rows, mode="ATTRIBUTES", *, name="EXT_meshopt_compression", version=0, **fields):
    """Have an accessor read `rows` through meshopt, and return the extension's object."""
    stride = rows.nbytes // len(rows)
    view = model.json["bufferViews"][model.view(meshopt.encode_gltf_buffer(rows, mode, version))]
    compressed = {**view, "byteStride": stride, "count": len(rows), "mode": mode, **fields}
    view |= {"byteOffset": 0, "byteLength": rows.nbytes, "byteStride": stride, "extensions": {name: compressed}}
    model.json["accessors"][accessor]["bufferView"] = len(model.json["bufferViews"]) - 1
    return compressed


def packed(model):
    compress(model, 0, SQUARE, filter="NONE")
    compress(model, 1, SQUARE_FACES.ravel().astype("u2"), "TRIANGLES")
    return model
