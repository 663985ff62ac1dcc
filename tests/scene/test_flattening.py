import copy
import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import veduta as vd
from veduta.scene import extents


@pytest.fixture
def scene():
    scene = vd.Scene()
    scene.add(name="group").add(vd.box(material=vd.Phong()), name="box")
    scene.add(vd.PointLight(), name="lamp")
    return scene


@pytest.mark.parametrize(
    ("owner", "field", "value", "keeps_layout"),
    [
        (lambda s: s, "background", "red", True),
        (lambda s: s, "scale", 2, True),
        (lambda s: s.find("group"), "rotation", (0, 1, 0, 0), True),
        (lambda s: s.find("box"), "matrix", np.eye(4), True),
        (lambda s: s.find("box").thing, "vertices", np.ones((24, 3)), True),
        (lambda s: s.find("box").thing.material, "color", "red", True),
        (lambda s: s.find("lamp").thing, "intensity", 2, True),
        (lambda s: s.find("box").thing, "material", None, False),
        (lambda s: s.find("box"), "thing", vd.sphere(), False),
        (lambda s: s.find("group"), "material", vd.Unlit(), False),
        (lambda s: s.find("group"), "id", 4, False),
        (lambda s: s.find("lamp"), "visible", False, False),
    ],
)
def test_every_change_is_noticed(scene, owner, field, value, keeps_layout):
    before = scene.flatten()
    setattr(owner(scene), field, value)
    after = scene.flatten()
    assert after is not before
    assert after is scene.flatten()
    assert (after.layout is before.layout) == keeps_layout


def test_only_the_scenes_that_use_a_thing_are_disturbed(scene):
    mesh, other = scene.find("box").thing, vd.Scene()
    other.add(mesh)
    flat, other_flat = scene.flatten(), other.flatten()
    scene.find("lamp").thing.intensity = 3
    assert other.flatten() is other_flat
    mesh.vertices = mesh.vertices * 4
    assert scene.bounds[1, 0] == other.bounds[1, 0] == 2
    assert flat.extent.bounds[1, 0] == 0.5


def test_a_shared_thing_does_not_keep_a_scene_alive():
    mesh, scene = vd.box(), vd.Scene()
    scene.add(mesh)
    flat = weakref.ref(scene.flatten())
    del scene
    gc.collect()
    assert flat() is None
    mesh.crease_angle = 0


def test_lights_follow_their_nodes(scene):
    scene.flatten()
    scene.position, scene.find("lamp").position = (1, 0, 0), (0, 2, 0)
    assert scene.flatten().world_from_light[:, :3, 3].tolist() == [[1, 2, 0]]


@given(st.integers(0, 2**32))
def test_an_edited_scene_equals_a_new_one(seed):
    rng = np.random.default_rng(seed)
    things = [None, vd.Points(rng.normal(size=(9, 3))), vd.Points([]), vd.box()]
    nodes = [scene := vd.Scene()]
    nodes.append(scene.add(things[1]))
    for _ in range(20):
        parent = nodes[rng.integers(max(len(nodes) - 4, 0), len(nodes))]
        nodes.append(parent.add(things[rng.integers(4)], rotation=rng.normal(size=4), scale=rng.uniform(-2, 2, 3)))
    for _ in range(4):
        scene.flatten()
        nodes[rng.integers(len(nodes))].position = rng.normal(size=3)
    flat = scene.flatten()
    assert np.array_equal(flat.world_from_local, copy.copy(scene).flatten().world_from_local)
    assert_allclose(flat.world_from_local, [node.world_from_local for node in flat.layout.nodes], atol=1e-9)
    points = np.vstack([vd.transform.apply(node.world_from_local, node.thing.vertices) for node in flat.layout.nodes])
    assert_allclose(scene.bounds, [points.min(axis=0), points.max(axis=0)], atol=1e-9)
    assert ((flat.loose_bounds - scene.bounds) * [[-1], [1]]).min() > -1e-9


def test_exact_bounds_of_a_large_cloud():
    points = np.random.default_rng(0).normal(size=(60_000, 3)).astype(np.float32)
    scene = vd.Scene()
    scene.add(vd.Points(points))
    assert np.array_equal(scene.bounds, [points.min(axis=0), points.max(axis=0)])


def test_an_overflow_is_reported_and_can_be_mended(scene):
    scene.flatten()
    scene.scale = scene.find("box").scale = 1e200
    for _ in range(2):
        with pytest.raises(vd.SceneError, match="too large"):
            scene.flatten()
    scene.scale = 1e-200
    assert scene.bounds[1, 0] == pytest.approx(0.5)


def test_threads_get_the_same_object(scene):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: scene.flatten(), range(16)))) == 1


def test_lights_and_backdrops_change_the_picture_and_leave_the_contents_alone(scene):
    def corner_and_middle():
        return vd.render(scene, size=(16, 16), outputs="radiance").radiance[[0, 8], [0, 8], 0].tolist()

    scene.find("lamp").position, scene.environment = (2, 2, 2), vd.Environment(np.ones((2, 4, 3)), intensity=0)
    revision, (_, lit) = scene.flatten().contents_revision, corner_and_middle()
    scene.find("lamp").thing.intensity = 2
    assert corner_and_middle() == [0, pytest.approx(2 * lit, rel=1e-3)]
    scene.background = "white"
    assert corner_and_middle()[0] == 1
    scene.environment.intensity = 1
    assert corner_and_middle()[1] > 2 * lit + 0.5
    assert scene.flatten().contents_revision == revision
    scene.linear_light = False
    assert scene.flatten().contents_revision > revision


@pytest.mark.parametrize("axis", [(0, 1, 0), (1, 2, 3)])
def test_exact_bounds_of_a_forest(axis, monkeypatch):
    rng, scene, searched = np.random.default_rng(0), vd.Scene(), []
    tree = vd.Points(rng.uniform((-1, 0, -1), (1, 3, 1), (600, 3)).clip((-1, 0.5, -1)) - (0, 0.5, 0))
    for step in range(400):
        turn = vd.axis_angle(axis, rng.uniform(0, 360))
        scene.add(tree, position=(step % 20, 0, step // 20), rotation=turn, scale=rng.uniform(0.1, 0.2))
    search = extents._search
    monkeypatch.setattr(extents, "_BLOCK", 1 << 30)
    monkeypatch.setattr(extents, "_search", lambda points, ways: searched.append(len(ways)) or search(points, ways))
    points = np.vstack([vd.transform.apply(node.matrix, tree.vertices) for node in scene.children])
    assert_allclose(scene.bounds, [points.min(axis=0), points.max(axis=0)], atol=1e-12)
    assert axis != (0, 1, 0) or sum(searched) < 200  # all touch the floor, but one search answers for them
