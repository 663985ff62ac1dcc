import numpy as np
import pytest
import trimesh

import veduta.pyrender as p
from tests.pyrender.programs import at
from veduta import transform


def cube():
    return p.Mesh.from_trimesh(trimesh.creation.box())


def test_nodes_are_found_by_kind_name_and_content():
    scene, mesh, lamp = p.Scene(), cube(), p.SpotLight(name="key")
    first, second = scene.add(mesh, "body"), scene.add(mesh, parent_name="body")
    light = scene.add(lamp, parent_node=second)
    assert (scene.mesh_nodes, scene.meshes) == ({first, second}, {mesh})
    assert (scene.light_nodes, scene.spot_lights, scene.point_lights) == ({light}, {lamp}, set())
    assert scene.get_nodes(name="body", obj=mesh) == {first}
    assert scene.get_nodes(obj_name="key") == scene.get_nodes(light) == {light}
    scene.remove_node(second)
    assert (scene.nodes, first.children, scene.has_node(light)) == ({first}, [], False)


def test_the_first_camera_is_the_main_one_until_another_is_chosen():
    scene = p.Scene()
    first, second = (scene.add(p.PerspectiveCamera(1)) for _ in range(2))
    assert scene.main_camera_node is first
    scene.main_camera_node = second
    assert scene.main_camera_node is second
    scene.remove_node(second)
    assert scene.main_camera_node is first
    scene.clear()
    assert scene.main_camera_node is None


def test_poses_and_bounds_follow_the_hierarchy():
    child = p.Node(mesh=cube(), translation=(1, 0, 0), scale=(1, 2, 3))
    parent = p.Node(children=[child], rotation=transform.axis_angle((0, 0, 1), 90))
    scene = p.Scene([child, parent])
    np.testing.assert_allclose(scene.get_pose(child)[:3, 3], (0, 1, 0), atol=1e-12)
    np.testing.assert_allclose(scene.bounds, [(-1, 0.5, -1.5), (1, 1.5, 1.5)], atol=1e-12)
    assert scene.scale == pytest.approx(14**0.5)
    scene.set_pose(child, at(5, 0, 0))
    assert (child.translation.tolist(), child.scale.tolist()) == ([5, 0, 0], [1, 1, 1])


def test_a_pose_s_translation_is_read_when_it_is_first_needed():
    pose = at(1, 0, 0)
    node = p.Node(matrix=pose)
    pose[0, 3] = 2
    assert node.matrix[0, 3] == 2
    pose[0, 3] = 3
    assert node.matrix[0, 3] == 2


def test_a_refused_node_changes_nothing():
    scene, shared = p.Scene(), p.Node()
    scene.add_node(shared)
    with pytest.raises(ValueError, match="only once"):
        scene.add_node(p.Node(children=[p.Node(), shared]))
    assert scene.nodes == {shared}


def test_from_trimesh_copies_the_mesh_and_the_material():
    box, material = trimesh.creation.box(), p.MetallicRoughnessMaterial(baseColorFactor=(1.0, 1.0, 1.0, 0.5))
    mesh = p.Mesh.from_trimesh([box, box], material, wireframe=True)
    box.vertices *= 2
    material.alphaMode = "BLEND"
    assert (mesh.extents.tolist(), len(mesh.primitives)) == ([1, 1, 1], 2)
    assert (material.is_transparent, mesh.is_transparent, material.wireframe) == (True, False, False)
