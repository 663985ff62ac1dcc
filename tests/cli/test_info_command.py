import re
from pathlib import Path

import veduta as vd
from veduta.cli.summary import summarize


def test_counts_bounds_and_materials(veduta):
    lines = [" ".join(line.split()) for line in veduta("info square.obj").stdout.splitlines()]
    assert lines == [
        "square.obj",
        "objects 1 (1 distinct)",
        "triangles 2",
        "vertices 4",
        "bounds (-1, -1, 0) to (1, 1, 0)",
        "size 2 x 2 x 0",
        "up +y",
        "materials paint: Lambert #ffffff, texture 4x2",
        "missing normals in 1 of 1 meshes (they will be computed)",
    ]


def test_counts_include_every_instance():
    scene, mesh = vd.Scene(), vd.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0), (float("nan"), 0, 0)], [(0, 1, 2)])
    for thing in mesh, mesh, mesh, vd.Points([(0, 0, 0), (1, 1, 1)]):
        scene.add(thing)
    summary = summarize(scene, [])
    counts = [summary[heading] for heading in ("objects", "triangles", "points", "vertices")]
    assert counts == [["4 (2 distinct)"], ["3"], ["2"], ["14"]]
    assert re.match("normals in 3 of 3 meshes.* for 3 vertices", " ".join(summary["missing"]))


def test_a_missing_texture_is_listed(veduta):
    Path("square.png").unlink()
    result = veduta("info square.obj")
    assert (result.exit_code, result.stderr) == (0, "")
    assert re.search(r"missing .*square\.png", result.stdout)


def test_a_damaged_texture_does_not_hide_the_rest(veduta):
    Path("square.png").write_bytes(b"not a picture")
    result = veduta("info square.obj")
    assert result.exit_code == 0
    assert re.search(r"missing .*square\.png", result.stdout)


def test_control_codes_in_a_file_stay_text(veduta):
    for path in Path("square.obj"), Path("square.mtl"):
        path.write_text(path.read_text().replace("paint", "paint\x1b[2J"))
    assert r"paint\x1b[2J" in veduta("info square.obj").stdout


def test_a_damaged_model_is_one_line(veduta):
    Path("broken.glb").write_bytes(b"glTF\x02")
    result = veduta("info broken.glb")
    assert result.exit_code == 1
    assert re.fullmatch(r"Error: .*broken\.glb.*\n", result.stderr)


def test_sponza(veduta, assets):
    assert "262,267" in veduta(["info", str(assets / "bench/sponza/Sponza.gltf")]).stdout
