"""What is dropped is freed at once. The cycle collector counts objects and not bytes, so it would come far too late."""

import gc
import pickle
import tracemalloc
import weakref

import numpy as np
import pytest

import veduta as vd
from tests.formats.gltf.rigs import add_clip, skinned, turn
from tests.rigs import ALL_OUTPUTS
from veduta.engines import shooting


@pytest.fixture(autouse=True)
def _no_collector():
    gc.disable()
    yield
    gc.enable()


def heavy_scene(material):
    """About a megabyte in each of its mesh, its texture and its panorama."""
    random, ball = np.random.default_rng(0), vd.sphere(segments=160)
    scene = vd.Scene(environment=random.random((128, 256, 3)))
    mesh = vd.Mesh(ball.vertices, ball.faces, uv=ball.uv)
    scene.add().add().add(mesh, material=material(texture=random.random((256, 256, 3))))
    scene.add(vd.Points(ball.vertices))
    return scene


def swell(vertex, uniforms):
    vertex.position *= 1.1


def animated_scene():
    model = skinned()
    add_clip(model, 1, "rotation", [0, 1], [turn(0), turn(90)])
    scene = vd.load(model.glb())
    scene.find("knee").add(heavy_scene(vd.Phong))
    scene.animate(0.5)
    return scene


USES = {
    "raster": lambda: vd.render(heavy_scene(vd.Phong), size=(256, 256), outputs=ALL_OUTPUTS, threads=2),
    "ray": lambda: vd.render(heavy_scene(vd.PBR), size=(64, 64), engine="ray", threads=2),
    "shader": lambda: vd.render(heavy_scene(lambda texture: vd.Shader(vertex=swell, texture=texture)), size=(8, 8)),
    "animation": lambda: vd.render(animated_scene(), size=(8, 8)),
    "cast": lambda: vd.cast(heavy_scene(vd.Phong), (0, 0, 5), (0, 0, -1)),
    "masks": lambda: vd.masks(heavy_scene(vd.Phong), size=(32, 32), margin=4),
}


@pytest.mark.parametrize("use", USES)
def test_a_dropped_scene_leaves_no_arrays(use):
    USES[use]()  # kernels and their tables stay
    tracemalloc.start()
    try:
        USES[use]()
        shooting._spare_workspaces.clear()
        arrays = tracemalloc.take_snapshot().filter_traces([tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    kept = arrays.statistics("lineno")
    assert peak > 3e6
    assert sum(each.size for each in kept) < 2e4, kept[:3]


def test_frames_of_one_scene_leave_nothing():
    scene = vd.Scene()
    node = scene.add(vd.torus())

    def objects_after(frames):
        for _ in range(frames):
            node.translate((0.01, 0, 0))
            vd.render(scene, size=(8, 8))
        return len(gc.get_objects())

    assert objects_after(3) + 20 > objects_after(100)


def test_a_node_that_outlives_its_scene_stays_in_its_place():
    scene = vd.Scene()
    arm = scene.add(position=(1, 0, 0)).add(scale=2)
    hand, sibling = arm.add(vd.box(), position=(0, 1, 0)), weakref.ref(arm.add(vd.box()))
    arm.parent.position = 5, 0, 0
    expected = hand.world_from_local
    scene.flatten()
    del scene, arm
    assert sibling() is None and hand.parent is None
    assert expected[:3, 3].tolist() == [5, 2, 0]
    assert (hand.world_from_local == expected).all()
    assert (pickle.loads(pickle.dumps(hand)).world_from_local == expected).all()


def test_a_frame_with_ids_keeps_its_scene():
    scene = vd.Scene()
    scene.add(name="shelf").add(vd.box())
    frame = vd.render(scene, size=(8, 8), outputs="object_id")
    del scene
    for each in (frame, pickle.loads(pickle.dumps(frame))):
        assert each.nodes[1].parent.name == "shelf"


def test_a_deep_tree_is_freed_without_recursion():
    node = scene = vd.Scene()
    for _ in range(50_000):
        node = node.add()
    leaf = weakref.ref(node)
    del node, scene
    assert leaf() is None
