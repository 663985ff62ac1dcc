"""Ten times the nodes or materials take ten times the calls."""

import cProfile
import pstats

import pytest

import veduta as vd
from tests.formats.samples import OBJ_VERTICES, Gltf, png


def gltf_with_materials(count, folder):
    model = Gltf()
    model.json["materials"] = [{"emissiveFactor": [n / count, 0, 0]} for n in range(count)]
    model.json["meshes"] = [{"primitives": [model.primitive | {"material": n}]} for n in range(count)]
    model.json["nodes"] = [{"mesh": n, "translation": [n, 0, 0]} for n in range(count)]
    model.json["scenes"] = [{"nodes": list(range(count))}]
    return model.glb()


def obj_with_materials_in_another_case(count, folder):
    (folder / "a.png").write_bytes(png())
    (folder / "a.mtl").write_bytes(b"".join(b"newmtl m%d\nmap_Kd C:\\maps\\a.png\n" % n for n in range(count)))
    groups = b"".join(b"g %d\nusemtl M%d\nf 1/1 2/1 3/1\n" % (n, n) for n in range(count))
    return b"mtllib a.mtl\nvt 0 0\n" + OBJ_VERTICES + groups


@pytest.mark.parametrize("make", [gltf_with_materials, obj_with_materials_in_another_case])
def test_work_is_in_proportion(tmp_path, make):
    def calls(count):
        data, profile = make(count, tmp_path), cProfile.Profile()
        assert len(profile.runcall(vd.load, data, root=tmp_path).children) == count
        return pstats.Stats(profile).total_calls

    calls(1)  # imports the reader
    assert calls(500) < 10.5 * calls(50)
