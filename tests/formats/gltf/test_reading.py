import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import veduta as vd
from tests.formats.gltf.rigs import add_variants
from tests.formats.samples import LFS_POINTER, Gltf, geometries, load_with_warning, refusal

QUARTER_TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]


def test_transforms_compose_and_meshes_are_shared():
    model = Gltf()
    model.json["nodes"] = [
        {"mesh": 0, "translation": [10, 0, 0], "rotation": QUARTER_TURN, "scale": [2, 3, 4], "children": [1]},
        {"mesh": 0, "name": "child", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1]},
    ]
    scene = vd.load(model.glb())
    assert_allclose(scene.find("child").world_from_local[:3, 3], [7, 2, 4], atol=1e-12)
    first, second = geometries(scene)
    assert first is second


def test_a_node_may_be_scaled_to_nothing():
    model = Gltf()
    model.json["nodes"][0]["scale"] = [0, 0, 0]
    assert not vd.load(model.glb()).bounds.any()


def test_gpu_instances_come_before_their_node():
    model = Gltf()
    instancing = {"attributes": {"TRANSLATION": model.accessor([[1, 0, 0], [2, 0, 0]])}}
    model.json["nodes"][0] |= {"scale": [10, 10, 10], "extensions": {"EXT_mesh_gpu_instancing": instancing}}
    assert_allclose(vd.load(model.glb()).flatten().world_from_local[:, 0, 3], [10, 20])
    model.json["accessors"][-1] |= {"count": 10_000_001, "bufferView": None}
    assert "over 10,000,000 nodes" in refusal(model.glb())


def test_only_the_default_scene_is_visible():
    model = Gltf()
    moved = model.add("nodes", {"mesh": 0, "translation": [5, 0, 0]})
    model.json["scene"] = model.add("scenes", {"nodes": [moved], "name": "second"})
    scene = vd.load(model.glb())
    assert [(node.name, node.visible) for node in scene.children] == [("second", True), ("scene_0", False)]
    assert scene.bounds[:, 0].tolist() == [5, 6]
    del model.json["scene"], model.json["scenes"]
    assert len(vd.load(model.glb()).children) == 2


def test_a_deep_hierarchy():
    model = Gltf()
    model.json["nodes"] = [{"children": [n + 1], "translation": [1, 0, 0]} for n in range(3000)] + [{"mesh": 0}]
    assert vd.load(model.glb()).bounds[0, 0] == 3000


@pytest.mark.parametrize("children", [[[0]], [[1], [0]], [[], [2], [1]], [[1, 1], []]])
def test_nodes_must_form_trees(children):
    model = Gltf()
    model.json["nodes"] = [{"mesh": 0, "children": indices} for indices in children]
    assert "cycle" in refusal(model.glb())


@pytest.mark.parametrize(
    ("camera", "pixel_y"),
    [
        ({"type": "perspective", "perspective": {"yfov": math.pi / 2, "znear": 0.1}}, 39.5),
        ({"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 10}}, 24.5),
    ],
)
def test_cameras_look_along_their_node_and_ignore_its_scale(camera, pixel_y):
    model = Gltf()
    node = {"camera": model.add("cameras", camera), "translation": [0, 0, 5], "scale": [3, 3, 3]}
    model.json["scenes"][0]["nodes"].append(model.add("nodes", node))
    scene = vd.load(model.glb())
    [placed] = scene.cameras
    view, projection = placed.resolve(scene, (100, 100)).matrices((100, 100))
    assert_allclose(view @ [0, 1, 0, 1], [0, 1, -5, 1], atol=1e-12)
    clip = projection @ view @ [0, 1, 0, 1]
    assert 50 * (1 - clip[1] / clip[3]) - 0.5 == pytest.approx(pixel_y)


def test_lights():
    model = Gltf()
    model.json["extensions"] = {
        "KHR_lights_punctual": {
            "lights": [
                {"type": "directional", "intensity": 2 * math.pi},
                {"type": "point", "color": [1, 0.5, 0], "range": 7},
                {"type": "spot", "spot": {"outerConeAngle": float(np.float32(math.pi / 2))}},
            ]
        }
    }
    nodes = [model.add("nodes", {"extensions": {"KHR_lights_punctual": {"light": n}}}) for n in range(3)]
    model.json["nodes"][0]["children"] = nodes
    sun, bulb, spot = vd.load(model.glb()).flatten().layout.lights
    assert_allclose([sun.intensity, *sun.direction], [2, 0, 0, -1])
    assert_allclose(bulb.color, vd.linear(1, 0.5, 0))
    assert (spot.inner_angle, spot.outer_angle) == (0, 90)
    assert (bulb.range, spot.range) == (7, None)
    assert not vd.load(model.glb(), lights=False).flatten().layout.lights


def test_variants():
    scene = vd.load(add_variants(Gltf()).glb()).normalized()
    assert (scene.variants, scene.variant) == (("red", "plain", "also red"), None)
    for name, green in (("red", 0), ("plain", 1), ("also red", 0), (None, 1)):
        scene.variant = name
        assert (scene.variant, scene.flatten().layout.materials[0].color.g) == (name, green)
    with pytest.raises(vd.SceneError, match="one of 'red', 'plain', 'also red', not 'blue'"):
        scene.variant = "blue"


def test_a_node_may_be_hidden():
    model = Gltf()
    model.json["nodes"][0]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    assert vd.load(model.glb()).bounds is None


def test_every_public_model_loads_and_poses_without_a_warning(assets):
    paths = [path for path in assets.rglob("*") if path.suffix in (".gltf", ".glb")]
    assert len(paths) > 50
    for path in paths:
        scene = vd.load(path)  # a warning would fail the test
        rest = np.ptp(scene.bounds, axis=0).max()
        for clip in scene.animations:
            scene.animate(clip.duration / 3, clip.name)
            assert rest / 4 < np.ptp(scene.bounds, axis=0).max() < rest * 4, path


def test_unsupported_extensions_are_named():
    model = Gltf()
    model.json["extensionsUsed"] = ["KHR_materials_velvet"]
    assert "KHR_materials_velvet" in load_with_warning(model.glb())[1]
    model.json["extensionsRequired"] = ["KHR_materials_velvet"]
    assert "does not support KHR_materials_velvet" in refusal(model.glb())


def test_version_one_is_refused():
    model = Gltf()
    model.json["asset"]["version"] = "1.0"
    assert "version 1.0" in refusal(model.text())


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot find 'data.bin'"), (b"1234", "has 4: the file is cut"), (LFS_POINTER, "LFS")]
)
def test_a_missing_or_damaged_buffer(tmp_path, content, cause):
    (tmp_path / "model.gltf").write_bytes(Gltf().text("data.bin"))
    if content is not None:
        (tmp_path / "data.bin").write_bytes(content)
    message = refusal(tmp_path / "model.gltf")
    assert "model.gltf, buffers[0]: " in message
    assert cause in message
