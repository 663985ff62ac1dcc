"""A renderer keeps its work from frame to frame, and that must never show in a picture."""

import cProfile
import pstats

import numpy as np
import pytest
import trimesh

import veduta.pyrender as p
from tests.pyrender.programs import at, matte
from veduta import transform

Flags = p.RenderFlags


def calls(action):
    profile = cProfile.Profile()
    profile.runcall(action)
    return pstats.Stats(profile).total_calls


def cube(**fields):
    return p.Mesh.from_trimesh(trimesh.creation.box(), matte(p), smooth=False, **fields)


def lit(camera=None):
    scene = p.Scene(ambient_light=0.05, bg_color=[0.0] * 4)
    scene.add(camera or p.PerspectiveCamera(1.0), pose=at(0, 0, 12))
    scene.add(p.DirectionalLight(intensity=2), pose=transform.rotate(transform.axis_angle((1, 1, 0), 40)))
    return scene


def scattered(count):
    rng = np.random.default_rng(count)
    turns, scales = rng.normal(size=(count, 4)), rng.uniform(0.1, 0.6, (count, 3)) * rng.choice([-1, 1], (count, 3))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    return np.array(list(map(transform.compose, rng.uniform(-5, 5, (count, 3)), turns, scales)))


@pytest.mark.parametrize("flags", [Flags.RGBA, Flags.SEG])
def test_moving_one_node_takes_no_python_work_for_the_others(flags):
    def work(count):
        scene, renderer = lit(), p.OffscreenRenderer(16, 16)
        labels = {scene.add(cube(), pose=pose): (1, 2, 3) for pose in scattered(count)}
        renderer.render(scene, flags, labels)
        scene.set_pose(next(iter(labels)), at(0, 0, 6))
        return calls(lambda: renderer.render(scene, flags, labels))

    work(1)
    assert work(400) < work(20) + 100


@pytest.mark.parametrize("camera", [p.PerspectiveCamera(1.0), p.OrthographicCamera(6, 6)])
@pytest.mark.parametrize("flags", [Flags.RGBA, Flags.SHADOWS_DIRECTIONAL, Flags.SEG])
def test_after_any_edits_a_renderer_draws_what_a_new_one_would(camera, flags):
    scene, renderer, rng = lit(camera), p.OffscreenRenderer(40, 40), np.random.default_rng(1)
    mesh, shared_pose = cube(poses=scattered(5) * np.array([[4], [4], [4], [1]])), at(1, 0, 0)
    primitive, plain = mesh.primitives[0], cube()
    primitive.poses[:, :3, 3] /= 4
    primitive.texcoord_0 = primitive.positions[:, :2] * 3
    primitive.material.baseColorTexture = rng.random((4, 4, 3))
    first, second = scene.add(mesh), scene.add(plain, pose=at(0, 0, 7))
    child = scene.add(plain, pose=at(0, 2, 6), parent_node=first)
    lamps = [scene.add(p.PointLight(rng.random(3), 60), pose=at(*rng.uniform(-6, 6, 2), 9)) for _ in range(7)]
    labels = {first: 1, second: (2, 3, 4), child: 5}
    edits = [
        lambda: scene.set_pose(first, shared_pose),
        lambda: np.copyto(shared_pose, at(-3, 1, 0)),
        lambda: np.copyto(primitive.poses[2], at(0, 0, 5)),
        lambda: np.copyto(primitive.material.baseColorFactor, (1, 0, 1, 0.4)),
        lambda: setattr(primitive.material, "alphaMode", "BLEND"),
        lambda: setattr(primitive.material.baseColorTexture.sampler, "wrapS", p.GLTF.CLAMP_TO_EDGE),
        lambda: np.copyto(lamps[0].light.color, (0, 9, 0)),
        lambda: setattr(lamps[1], "translation", (0, 0, 8)),
        lambda: setattr(scene.main_camera_node, "translation", (1, 1, 10)),
        lambda: plain.primitives.append(primitive),
        lambda: labels.pop(second),
        lambda: setattr(primitive, "poses", None),
        lambda: [scene.remove_node(lamp) for lamp in lamps[2:]],
        lambda: setattr(second, "mesh", mesh),
        lambda: scene.remove_node(first),
        lambda: setattr(scene, "ambient_light", 0.5),
    ]
    for edit in edits:
        renderer.render(scene, flags, labels)
        edit()
        kept, fresh = renderer.render(scene, flags, labels), p.OffscreenRenderer(40, 40).render(scene, flags, labels)
        assert all(map(np.array_equal, kept, fresh)), edits.index(edit)


def test_a_frame_that_failed_leaves_nothing_behind():
    scene, renderer, pose = lit(), p.OffscreenRenderer(16, 16), at(0, 0, 8)
    scene.set_pose(scene.add(cube()), pose)
    expected, _ = renderer.render(scene)
    pose[0, 3] = np.nan
    with pytest.raises(ValueError, match="finite"):
        renderer.render(scene)
    pose[0, 3] = 0
    assert np.array_equal(renderer.render(scene)[0], expected)


@pytest.mark.parametrize("mode", [p.GLTF.TRIANGLES, p.GLTF.LINES, p.GLTF.POINTS])
def test_many_poses_are_merged_in_bulk_and_look_like_instances(mode):
    box, poses, renderer = trimesh.creation.box(), scattered(1200), p.OffscreenRenderer(120, 120, point_size=2)
    fields = {"color_0": box.vertices + 0.5, "indices": box.faces, "material": matte(p), "mode": mode}

    def scene_of(*groups):
        scene = lit()
        scene.add(p.Mesh([p.Primitive(box.vertices, box.vertex_normals, poses=each, **fields) for each in groups]))
        return scene

    expected, _ = renderer.render(scene_of(poses[:600], poses[600:]))
    merged, _ = renderer.render(scene_of(poses))
    assert expected.any() and (abs(merged.astype(int) - expected) > 2).mean() < 0.01
    assert calls(lambda: renderer.render(scene_of(np.tile(poses, (10, 1, 1))))) < 12_000


def test_a_bad_pose_among_many_is_named():
    poses = np.tile(np.eye(4), (2000, 1, 1))
    poses[7] = at(1, 2, 3).T
    with pytest.raises(ValueError, match=r"poses\[7\].*transpose"):
        cube(poses=poses)


def test_of_64_lights_each_mesh_gets_its_nearest_four():
    def picture(places):
        scene = lit()
        scene.add(cube(), pose=at(0, 0, 8))
        for place in places:
            scene.add(p.PointLight(intensity=3), pose=at(*place))
        return p.OffscreenRenderer(16, 16).render(scene)[0]

    places = np.random.default_rng(0).uniform((-3, -3, 9), (3, 3, 12), (64, 3))
    nearest = np.sort(np.linalg.norm(places - (0, 0, 8), axis=1).argsort()[:4])
    np.testing.assert_allclose(picture(places), picture(places[nearest]), atol=1)
