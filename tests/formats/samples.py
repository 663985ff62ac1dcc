"""Small model files for the tests to read, and ways to look at what was read."""

import base64
import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

import veduta as vd

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], np.float32)
SQUARE_FACES = np.array([[0, 1, 2], [0, 2, 3]])
SQUARE_UV = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], np.float32)
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
_COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


def png(color="red", size=(2, 2)):
    file = io.BytesIO()
    Image.new("RGB", size, color).save(file, "PNG")
    return file.getvalue()


def geometries(scene):
    layout = scene.flatten().layout
    return [layout.geometries[index] for index in layout.geometry_index]


def only(source, **options):
    [geometry] = geometries(vd.load(source, **options))
    return geometry


def corners(mesh):
    return mesh.vertices[mesh.faces]


def signed_areas(mesh):
    a, b, c = corners(mesh).transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 2] / 2


def refusal(source, **options):
    """The message of the error that loading gives."""
    with pytest.raises(vd.ModelError) as caught:
        vd.load(source, **options)
    assert str(caught.value).isprintable()
    return str(caught.value)


def load_with_warning(source, **options):
    """The scene, and the message of the only warning."""
    with pytest.warns(vd.VedutaWarning) as caught:
        scene = vd.load(source, **options)
    [warning] = caught
    return scene, str(warning.message)


class Gltf:
    """A document with one square, to be altered."""

    def __init__(self):
        self.binary = b""
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]}
        self.attributes = {"POSITION": self.accessor(SQUARE)}
        self.primitive = {"attributes": self.attributes, "indices": self.accessor(SQUARE_FACES.ravel(), "u2")}
        self.json["meshes"] = [{"primitives": [self.primitive]}]

    def add(self, table, entry):
        self.json.setdefault(table, []).append(entry)
        return len(self.json[table]) - 1

    def view(self, data, **fields):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **fields}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="f4", **fields):
        values = np.asarray(values, dtype)
        kind = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        accessor = {"componentType": _COMPONENT_TYPES[dtype], "type": kind, "count": len(values)}
        return self.add("accessors", {"bufferView": self.view(values.tobytes()), **accessor, **fields})

    def texture(self, image=None, **sampler):
        source = self.add("images", image or {"bufferView": self.view(png())})
        self.attributes["TEXCOORD_0"] = self.accessor(SQUARE_UV)
        return {"index": self.add("textures", {"source": source, "sampler": self.add("samplers", sampler)})}

    def material(self, **fields):
        self.primitive["material"] = self.add("materials", fields)

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps({**self.json, "buffers": [{"byteLength": len(self.binary), "uri": uri}]}, indent=1).encode()

    def glb(self):
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def binary_stl(header=b"", order="<", attributes=(0, 0)):
    facets = [
        struct.pack(f"{order}12fH", 0, 0, 1, *triangle.ravel(), attribute)
        for triangle, attribute in zip(SQUARE[SQUARE_FACES], attributes, strict=True)
    ]
    return header.ljust(80) + struct.pack(f"{order}I", 2) + b"".join(facets)


def text_stl(name="square"):
    facets = "".join(
        " facet normal 0 0 1\n  outer loop\n"
        + "".join(f"   vertex {x:e} {y:e} {z:e}\n" for x, y, z in triangle)
        + "  endloop\n endfacet\n"
        for triangle in SQUARE[SQUARE_FACES]
    )
    return f"solid {name}\n{facets}endsolid {name}\n".encode()


def ply(encoding, *elements, comments=()):
    """Each element is (name, declarations, struct codes for each row, rows)."""
    header, body = ["ply", f"format {encoding} 1.0", *comments], b""
    order = ">" if "big" in encoding else "<"
    for name, declarations, codes, rows in elements:
        header += [f"element {name} {len(rows)}", *(f"property {declaration}" for declaration in declarations)]
        for row, code in zip(rows, [codes] * len(rows) if isinstance(codes, str) else codes, strict=True):
            text = " ".join(map(str, row)).encode() + b"\n"
            body += text if encoding == "ascii" else struct.pack(order + code, *row)
    return "\n".join([*header, "end_header\n"]).encode() + body


PLY_VERTICES = ("vertex", ["float x", "float y", "float z"], "3f", SQUARE.tolist())
PLY_FACES = ("face", ["list uchar int vertex_indices"], "B3i", [(3, 0, 1, 2), (3, 0, 2, 3)])
OBJ_VERTICES = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
OBJ_MAPPED = OBJ_VERTICES + b"vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"
