"""Small glTF models that move."""

import numpy as np

import veduta as vd
from tests.formats.samples import Gltf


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
