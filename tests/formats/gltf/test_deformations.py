import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import veduta as vd
from tests.formats.gltf.rigs import add_clip, add_targets, skinned, turn
from tests.formats.samples import SQUARE, SQUARE_FACES, Gltf, geometries, only, refusal

BENT = [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 1, 0]]  # with the knee at a right angle


def world_vertices(scene, instance=0):
    matrix = scene.flatten().world_from_local[instance]
    return geometries(scene)[instance].vertices @ matrix[:3, :3].T + matrix[:3, 3]


def test_weights_come_from_the_node_else_the_mesh_else_are_zero():
    model = add_targets(Gltf())
    assert_array_equal(only(model.glb()).vertices, SQUARE)
    model.json["meshes"][0]["weights"] = [0.5, 2]
    mesh = only(model.glb())
    assert_array_equal(mesh.vertices - SQUARE, [[0.5, 0, 2]] * 4)
    assert (mesh.normals[0].tolist(), mesh.tangents[0].tolist()) == ([0.5, 0, 1], [1, 0.5, 0, -1])
    model.json["nodes"][0]["weights"] = [0, -1]
    assert_array_equal(only(model.glb()).vertices - SQUARE, [[0, 0, -1]] * 4)


def test_weights_reach_every_primitive_and_only_their_own_node():
    model = add_targets(Gltf())
    model.json["meshes"][0]["primitives"].append(model.primitive | {"mode": 0})
    model.json["scenes"][0]["nodes"].append(model.add("nodes", {"mesh": 0}))
    add_clip(model, 0, "weights", [0, 1], [0, 0, 0, 8])
    scene = vd.load(model.glb())
    assert scene.bounds[1, 2] == 0
    scene.animate(0.5)
    assert [each.vertices[0, 2] for each in geometries(scene)] == [4, 4, 0, 0]
    scene.children[1].weights = 0, 9
    assert scene.bounds[:, 2].tolist() == [4, 9]


def test_wrong_weights_are_refused():
    scene = vd.load(add_targets(Gltf()).glb())
    for weights in ([1], [1, np.nan]):
        with pytest.raises(vd.SceneError, match="2 finite numbers"):
            scene.children[0].weights = weights
    with pytest.raises(vd.SceneError, match="no morph targets"):
        scene.weights = [1, 1]


@pytest.mark.parametrize("joints_are_in_the_scene", [True, False])
def test_a_skin_follows_its_joints_and_ignores_its_own_node(joints_are_in_the_scene):
    model = skinned()
    model.json["nodes"][0] |= {"translation": [9, 9, 9], "scale": [2, 3, 4]}
    model.json["nodes"][1]["rotation"] = turn(90).tolist()
    if not joints_are_in_the_scene:
        model.json["scenes"][0]["nodes"] = [0]
    assert_allclose(world_vertices(vd.load(model.glb())), BENT, atol=1e-5)


def test_morphing_comes_before_skinning():
    scene = vd.load(add_targets(skinned()).glb())
    scene.find("leg").weights = 1, 0
    scene.find("hip").rotation = turn(90)
    [mesh] = geometries(scene)
    assert_allclose(mesh.vertices[0], [0, 1, 0], atol=1e-6)
    assert_allclose(mesh.normals[0], np.array([0, 1, 1]) / np.sqrt(2), atol=1e-6)
    assert_allclose(mesh.tangents[0], [-np.sqrt(0.5), np.sqrt(0.5), 0, -1], atol=1e-6)
    scene.find("hip").scale = 2, 1, 1
    assert_allclose(geometries(scene)[0].normals[0], np.array([0, 1, 2]) / np.sqrt(5), atol=1e-6)


def test_many_vertices_with_eight_joints_each():
    random, model = np.random.default_rng(0), Gltf()
    points, joints, weights = random.random((5001, 3)), random.integers(0, 90, (5001, 8)), random.random((5001, 8))
    weights[0] = 0
    del model.primitive["indices"]
    model.attributes["POSITION"] = model.accessor(points)
    for number in range(2):
        model.attributes[f"JOINTS_{number}"] = model.accessor(joints[:, number::2], "u2")
        model.attributes[f"WEIGHTS_{number}"] = model.accessor(weights[:, number::2])
    poses = [{"translation": random.random(3).tolist(), "rotation": turn(n).tolist()} for n in range(90)]
    model.json["nodes"][0]["children"] = nodes = [model.add("nodes", pose) for pose in poses]
    model.json["nodes"][0]["skin"] = model.add("skins", {"joints": nodes})
    scene = vd.load(model.glb())
    matrices = np.array([node.matrix for node in scene.children[0].children])[joints[1:]]
    shares = weights[1:] / weights[1:].sum(axis=1, keepdims=True)
    expected = np.einsum("nk,nkij,nj->ni", shares, matrices, np.column_stack([points, np.ones(5001)])[1:])
    assert_allclose(world_vertices(scene), [points[0], *expected[:, :3]], atol=1e-5)


@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_a_moved_joint_shows_in_the_next_picture(engine):
    def depth(scene):
        return vd.render(
            scene, vd.Camera.look_at((1, 1, 6), (1, 1, 0)), size=(32, 32), engine=engine, outputs=["depth"]
        )

    scene = vd.load(skinned().glb())
    before, [mesh] = depth(scene).depth, geometries(scene)
    scene.find("knee").position = 0, 2, 0
    assert_array_equal(depth(scene).depth, depth(vd.Mesh(SQUARE * [1, 2, 1], SQUARE_FACES)).depth)
    assert (depth(scene).depth != before).any()
    assert geometries(scene) == [mesh]
    assert_array_equal(scene.find("leg").thing.vertices, SQUARE)


def test_editing_the_mesh_shows_too():
    scene = vd.load(skinned().glb())
    scene.find("knee").position = 0, 2, 0
    assert scene.bounds[1].tolist() == [1, 2, 0]
    scene.find("leg").thing.vertices = SQUARE * [3, 1, 1]
    assert scene.bounds[1].tolist() == [3, 2, 0]


def test_copies_follow_their_own_joints():
    model, scene = vd.load(skinned().glb()), vd.Scene()
    scene.add(model)
    scene.add(model, position=(0, 0, 5)).find("knee").rotation = turn(90)
    for each in (scene, pickle.loads(pickle.dumps(scene))):
        assert_allclose(world_vertices(each, 0), SQUARE, atol=1e-6)
        assert_allclose(world_vertices(each, 1), np.add(BENT, [0, 0, 5]), atol=1e-6)
    for copy in (model.normalized(), pickle.loads(pickle.dumps(model))):
        copy.find("knee").rotation = turn(90)
        assert_allclose(np.ptp(copy.bounds, axis=0), [1, 2, 0], atol=1e-6)
    assert_allclose(world_vertices(model), SQUARE, atol=1e-6)


def test_a_mesh_that_is_copied_without_its_joints_keeps_its_pose():
    model, scene = vd.load(skinned().glb()), vd.Scene()
    model.find("knee").rotation = turn(90)
    scene.add(model.find("leg"))
    assert_allclose(world_vertices(scene), BENT, atol=1e-6)


def test_a_child_without_a_skin_does_not_take_its_parents():
    model = skinned()
    model.json["nodes"][0]["children"] = [model.add("nodes", {"mesh": 0})]
    model.json["nodes"][1]["rotation"] = turn(90).tolist()
    assert_array_equal(world_vertices(vd.load(model.glb()), 1), SQUARE)


def test_posed_copies_count_as_expanded_data(monkeypatch):
    monkeypatch.setenv("VEDUTA_MAX_EXPANDED_GB", "0.0001")
    model = add_targets(Gltf())
    vd.load(model.glb())
    model.json["nodes"][0]["children"] = [model.add("nodes", {"mesh": 0}) for _ in range(1000)]
    assert "expands to over" in refusal(model.glb())


def test_a_vertex_shader_receives_the_posed_mesh():
    def stretch(vertex, uniforms):
        vertex.position = vertex.position * 3.0

    scene = vd.load(skinned().glb())
    scene.material = vd.Shader(vertex=stretch)
    assert_allclose(scene.bounds[1], [3, 3, 0])
    scene.find("knee").position = 0, 2, 0
    assert_allclose(scene.bounds[1], [3, 6, 0])


def test_faulty_skins_and_targets():
    model = skinned()
    model.json["skins"][0]["joints"] = [1]
    assert "nodes[0]: its mesh uses joint 1, but its skin has 1 joints" in refusal(model.glb())
    model.json["skins"][0]["joints"] = [1, 2, 0]
    assert "skins[0]: it has 3 joints but 2 inverse bind matrices" in refusal(model.glb())
    model.primitive["targets"] = [{"POSITION": model.accessor(np.eye(3))}]
    assert "targets[0]: POSITION has 3 rows but the primitive has 4 vertices" in refusal(model.glb())
