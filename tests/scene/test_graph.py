import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

import veduta as vd
from veduta.scene.graph import as_scene

BOX = vd.box()


def materials(scene):
    layout = scene.flatten().layout
    return [layout.materials[index] for index in layout.material_index]


def test_adding_twice_instances():
    scene = vd.Scene()
    nodes = scene.add(BOX), scene.add(BOX, position=(3, 0, 0))
    layout = scene.flatten().layout
    assert (layout.nodes, layout.geometries, layout.geometry_index.tolist()) == (nodes, (BOX,), [0, 0])
    assert scene.bounds.tolist() == [[-0.5, -0.5, -0.5], [3.5, 0.5, 0.5]]


def test_object_ids():
    scene = vd.Scene()
    first, hidden, group = scene.add(BOX), scene.add(BOX), scene.add(id=2)
    hidden.visible = False
    inner = group.add(BOX).add(BOX, id=9)
    last = scene.add(BOX)
    scene.add(vd.PointLight())
    layout = scene.flatten().layout
    assert layout.object_ids.tolist() == [1, 2, 9, 4]
    assert layout.nodes_by_id == {1: first, 2: group, 3: hidden, 4: last, 9: inner}


def test_which_material_is_used():
    own, of_node, of_group = vd.Unlit(), vd.Unlit(), vd.Unlit()
    scene, mesh = vd.Scene(), vd.box(material=own)
    scene.add(mesh, material=of_node).add(mesh)
    group = scene.add(material=of_group)
    group.add(mesh).add(mesh, material=of_node)
    assert materials(scene) == [of_node, own, of_group, of_node]


def test_default_materials():
    scene, mesh = vd.Scene(), vd.box()
    for thing in (mesh, vd.grid(), vd.axes()):
        scene.add(thing)
    assert [(type(m), m.color.r) for m in materials(scene)] == [(vd.Phong, 0.8), (vd.Unlit, 0.5), (vd.Unlit, 1)]
    mesh.face_colors = "red"
    assert (type(materials(scene)[0]), materials(scene)[0].color.r) == (vd.Lambert, 1)


def test_adding_a_scene_copies_nodes_and_shares_things():
    model, red, clay = vd.Scene(background="red"), vd.Unlit("red"), vd.Lambert()
    part = model.add(BOX, name="part", material=red, position=(1, 0, 0))
    scene = vd.Scene()
    left, right = scene.add(model), scene.add(model, position=(5, 0, 0), material=clay)
    left.find("part").position = (-1, 0, 0)
    assert scene.flatten().world_from_local[:, 0, 3].tolist() == [-1, 6]
    assert (right.find("part").thing, materials(scene)) == (BOX, [red, clay])
    assert (part.parent, part.material, part.position[0], scene.background) == (model, red, 1, None)


def test_removing_and_moving_nodes():
    scene, other = vd.Scene(), vd.Scene()
    node = scene.add(BOX)
    assert scene.bounds is not None
    node.remove()
    assert (scene.bounds, scene.children, node.parent) == (None, (), None)
    assert scene.add(node) is node
    assert scene.add(node, position=(1, 0, 0)) is not node
    node.parent = other
    assert (len(scene.flatten().layout.nodes), other.flatten().layout.nodes) == (1, (node,))


def test_cycles_are_refused():
    scene = vd.Scene()
    top = scene.add()
    leaf = top.add().add()
    for attempt in (lambda: leaf.add(scene), lambda: leaf.add(leaf), lambda: setattr(top, "parent", leaf)):
        with pytest.raises(vd.SceneError, match="cycle"):
            attempt()
    assert top.parent is scene


def test_a_chain_of_100_000_nodes():
    scene = node = vd.Scene()
    for _ in range(100_000):
        node = node.add(position=(1, 0, 0))
    leaf = node.add(BOX, name="leaf")
    assert scene.find("leaf") is leaf
    assert scene.bounds[0, 0] + 0.5 == leaf.world_from_local[0, 3] == 100_000
    scene.children[0].position = (2, 0, 0)
    assert scene.bounds[0, 0] == 100_000.5


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_deep_scene_can_be_cloned_with_its_nodes(clone):
    scene = node = vd.Scene(up="+z")
    for _ in range(2000):
        node = node.add(BOX, position=(1, 0, 0))
    scene.flatten()
    twin, twin_node = clone((scene, node))
    assert (twin.up, twin.flatten().layout.nodes[-1], len(twin.flatten().layout.geometries)) == ("+z", twin_node, 1)
    twin_node.thing.vertices = BOX.vertices * 3
    assert (twin.bounds[1, 0], scene.bounds[1, 0]) == (2001.5, 2000.5)


def test_normalized_leaves_the_original_alone():
    scene = vd.Scene(up="+z")
    scene.add(vd.box((2, 4, 8)), position=(100, 0, 0))
    assert scene.normalized().bounds.tolist() == [[-0.125, -0.25, -0.5], [0.125, 0.25, 0.5]]
    assert (scene.normalized().up, scene.bounds[0, 0], vd.Scene().normalized().bounds) == ("+z", 99, None)


def test_as_scene():
    scene = vd.Scene()
    node = scene.add(position=(5, 0, 0)).add(BOX)
    assert as_scene(scene) is scene
    assert np.array_equal(as_scene(BOX).bounds, BOX.bounds)
    assert np.array_equal(as_scene(node).bounds, scene.bounds)
    with pytest.raises(vd.SceneError, match=r"^scene must.*load\(\)"):
        as_scene("helmet.glb")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("thing", vd.Phong()),
        ("material", "red"),
        ("position", (0, np.nan, 0)),
        ("rotation", 90),
        ("scale", (1, 2)),
        ("matrix", np.eye(3)),
        ("name", 7),
        ("id", 0),
        ("id", 2**31),
    ],
)
def test_a_bad_argument_is_named_and_adds_nothing(name, value):
    scene = vd.Scene()
    with pytest.raises(vd.SceneError, match=f"^{name} must"):
        scene.add(**{name: value})
    assert scene.children == ()


def test_a_refused_add_leaves_a_free_node_as_it_was():
    node = vd.Node(BOX, name="kept")
    with pytest.raises(vd.SceneError, match=r"^position"):
        vd.Scene().add(node, name="lost", position=(1, 2))
    assert (node.name, node.parent) == ("kept", None)


def test_other_mistakes():
    with pytest.raises(vd.SceneError, match="either matrix"):
        vd.Scene().add(matrix=np.eye(4), scale=2)
    with pytest.raises(vd.SceneError, match=r"^up must"):
        vd.Scene(up="top")
    with pytest.raises(vd.SceneError, match="'key', 'fill', 'rim'"):
        vd.studio_lights().find("Key")
    with pytest.raises(vd.SceneError, match=r"^name must be a string"):
        vd.Scene().find(None)
    with pytest.raises(AttributeError, match="did you mean 'position'"):
        vd.Scene().add().postion = (0, 0, 0)


def test_importing_needs_nothing_heavier_than_numpy():
    code = "import sys, veduta as vd; vd.Scene().add(vd.box()); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"PIL", "numba", "llvmlite", "scipy", "trimesh"}.isdisjoint(loaded)


@pytest.mark.parametrize("top", [None, BOX])
def test_the_material_of_a_copy_replaces_every_material(top):
    model, clay, scene = vd.Scene(), vd.Lambert(), vd.Scene()
    part = model.add(top)
    part.add(BOX, material=vd.Unlit()).add(BOX)
    scene.add(part, material=clay)
    assert set(materials(scene)) == {clay}


def test_a_node_by_itself_keeps_its_scenes_up_and_its_groups_material():
    scene, near, far = vd.Scene(up="+z"), vd.Unlit(), vd.Unlit()
    node = scene.add(material=far).add(material=near).add(BOX, material=far).add(BOX)
    assert materials(as_scene(node)) == [materials(scene)[1]] == [near]
    assert vd.Camera.framing(node, elevation=0).up == pytest.approx((0, 0, 1))


def test_a_shallow_copy_of_a_node_is_a_free_node_that_shares_its_things():
    scene = vd.Scene()
    node = scene.add(BOX, position=(1, 0, 0))
    twin = copy.copy(node)
    twin.translate((1, 0, 0))
    assert (twin.thing, twin.parent, twin.position[0], node.position[0]) == (BOX, None, 2, 1)


def test_pickled_nodes_are_found_again_after_their_siblings_changed():
    scene = vd.Scene()
    a, b, c, d = (scene.add(name=name) for name in "abcd")
    a.remove(), d.remove(), scene.add(a), scene.add(d)
    b.parent = scene
    twin, *nodes = pickle.loads(pickle.dumps([scene, c, a, d, b]))
    last = twin.add()
    assert [node.name for node in nodes] == list("cadb")
    assert twin.children == (*nodes, last)


def test_ambient_may_be_any_kind_of_single_number():
    assert [vd.Scene(ambient=value).ambient for value in (np.float32(0.5), np.array(0.5))] == [0.5, 0.5]
