import io
import re
import subprocess
import sys
import warnings

import pytest
from numpy.testing import assert_array_equal

import veduta as vd
from tests.formats.documents import ARM, dae, model_3mf, package
from tests.formats.samples import LFS_POINTER, OBJ_MAPPED, Gltf, binary_stl, geometries, png, refusal

SUFFIXES = ["glb", "gltf", "obj", "ply", "stl", "off", "xyz", "3mf", "dae", "step", "urdf"]


def test_paths_bytes_and_file_objects(tmp_path):
    path = tmp_path / "My Model.OBJ"
    path.write_bytes(OBJ_MAPPED)
    for source in (path, str(path), OBJ_MAPPED, bytearray(OBJ_MAPPED), io.BytesIO(OBJ_MAPPED)):
        assert_array_equal(vd.load(source).bounds, [[0, 0, 0], [1, 1, 0]])


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ({"source": 3}, "source"),
        ({"source": io.StringIO()}, "source"),
        ({"format": "fbx"}, "format"),
        ({"root": 3}, "root"),
    ],
)
def test_wrong_arguments(arguments, name):
    with pytest.raises(vd.SceneError, match=name):
        vd.load(**{"source": OBJ_MAPPED, **arguments})


def test_a_missing_file(tmp_path):
    assert "gone.obj" in refusal(tmp_path / "gone.obj")
    assert "cannot read" in refusal(tmp_path)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (LFS_POINTER, "git lfs pull"),
        (b"\n<!DOCTYPE html>", "web page"),
        (png(), "picture"),
        (b"hi\n", ""),
    ],
)
def test_files_that_are_not_models(tmp_path, suffix, content, cause):
    path = tmp_path / f"model.{suffix}"
    path.write_bytes(content)
    assert re.match(rf"{re.escape(str(path))}, (byte|line) \d.*: .*{cause}", refusal(path))


@pytest.mark.parametrize(
    ("content", "actual"),
    [
        (Gltf().glb(), "gltf"),
        (OBJ_MAPPED, "obj"),
        (binary_stl(), "stl"),
        (ARM, "urdf"),
        (dae(), "dae"),
        (package(model_3mf()), "3mf"),
        (b"OFF 1 0 0\n0 0 0", "off"),
    ],
)
def test_a_mislabelled_file(tmp_path, content, actual):
    (tmp_path / "model.ply").write_bytes(content)
    assert f"format='{actual}'" in refusal(tmp_path / "model.ply")
    vd.load(tmp_path / "model.ply", format=actual)


def test_loading_leaves_heavy_libraries_alone(tmp_path):
    (tmp_path / "model.obj").write_bytes(OBJ_MAPPED)
    (tmp_path / "model.glb").write_bytes(Gltf().glb())
    script = "import sys, veduta; [veduta.load(path) for path in sys.argv[1:]]; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, *tmp_path.iterdir()], text=True).split()
    assert not {"PIL", "numba", "DracoPy", "mapbox_earcut"} & set(modules)


@pytest.mark.parametrize("folder", ["bench", "gltf", "obj", "stl", "ply", "other"])
def test_public_models_have_their_stated_counts(assets, folder):
    section = (assets / "README.md").read_text(encoding="utf-8").split(f"## {folder}/")[1].split("\n## ")[0]
    rows = re.findall(r"(?m)^\| `(.+?)` \|.*?\| ([\d,]+)( points)? \|", section)
    assert rows
    for name, count, is_cloud in rows:
        path = assets / folder / name
        with warnings.catch_warnings(action="ignore", category=vd.VedutaWarning):
            parts = geometries(vd.load(path))
        total = sum(len(part.vertices if is_cloud else getattr(part, "faces", ())) for part in parts)
        assert total == int(count.replace(",", "")), name
