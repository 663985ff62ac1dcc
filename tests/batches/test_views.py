import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import veduta as vd
from tests.batches.rigs import SIZE, pictures, poses, read_json, write_box


def surface_points(folder, frame):
    """Depth, lifted into the world from nothing but the file, along the rays that nerfstudio would make."""
    document = read_json(f"{folder}/transforms.json")
    lens, path = frame | document, Path(folder, frame["depth_file_path"])
    depth = (np.load(path) if path.suffix == ".npy" else np.array(Image.open(path))) * lens["veduta"]["depth_scale"]
    assert depth.shape == (lens["h"], lens["w"])
    y, x = np.nonzero(depth)
    rays = np.stack([(x + 0.5 - lens["cx"]) / lens["fl_x"], (lens["cy"] - y - 0.5) / lens["fl_y"], -np.ones(len(x))], 1)
    pose = np.array(frame["transform_matrix"])
    return (rays * depth[y, x, None]) @ pose[:3, :3].T + pose[:3, 3]


@pytest.mark.parametrize(
    "options", [{"views": 3}, {"views": "sphere:5", "up": "+z"}, {"views": "random:4", "depth_scale": 1e-4}]
)
def test_depth_and_transforms_lead_back_to_the_models_surface(batch, options):
    write_box("far.obj", 4, centre=(10, 20, 30))
    batch("far.obj", "out", normalize=True, outputs=("color", "depth"), **options)
    document = read_json("out/far/transforms.json")
    facts = document["veduta"]
    assert (facts["scale"], facts["bounds"]) == (0.25, [[-0.125, -0.5, -0.25], [0.125, 0.5, 0.25]])
    for frame in document["frames"]:
        points = vd.transform.apply(np.linalg.inv(facts["world_from_model"]), surface_points("out/far", frame))
        assert len(points) > 10
        assert (abs(points - (10, 20, 30)) / (0.5, 2, 1)).max(axis=1) == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_a_picture_is_what_render_gives(batch, engine):
    options = {"engine": engine, "samples": 16, "exposure": 0.5, "size": SIZE}
    cameras = [vd.Camera.look_at((3, 2, 4), (0, 0, 0))]
    batch("models/a.obj", "out", views=cameras, background="navy", **options)
    scene = vd.load("models/a.obj")
    scene.background = "navy"
    assert Path("out/a/000.png").read_bytes() == vd.render(scene, cameras[0], **options).encode()


def test_a_ring_goes_counter_clockwise_from_the_front(batch):
    batch("models/a.obj", "out", views=4, azimuth=0, elevation=30, radius=10)
    flat = 10 * np.cos(np.radians(30))
    assert poses("out/a")[:, :3, 3] == pytest.approx(
        np.array([(0, 5, flat), (flat, 5, 0), (0, 5, -flat), (-flat, 5, 0)])
    )


def test_a_sphere_is_covered_evenly(batch):
    batch("models/a.obj", "out", views="sphere:60", radius=5)
    directions = poses("out/a")[:, :3, 3] / 5
    nearest = np.degrees(np.arccos(np.sort(directions @ directions.T)[:, -2]))
    assert 22 < nearest.min() < nearest.max() < 28  # 60 equal patches are 26 degrees across
    assert abs(directions.mean(axis=0)).max() < 0.01


def test_by_default_the_model_just_fits(batch):
    batch("models/c.obj", "out", views="sphere:12", size=(100, 60))
    seen = np.any([np.array(Image.open(path))[..., 3] for path in Path("out/c").glob("*.png")], axis=0)
    rows = np.flatnonzero(seen.any(axis=1))
    assert min(rows[0], 59 - rows[-1]) == 3  # a twentieth of the height
    assert np.ptp(np.linalg.norm(poses("out/c")[:, :3, 3], axis=1)) < 1e-9


def test_random_views_depend_on_the_name_and_the_seed_alone(batch):
    options = {"radius": (4, 6), "elevation": (0, 30)}
    batch("models", "all", views="random:20", **options)
    batch("models/b.obj", "one", views="random:5", **options)
    batch("models/b.obj", "other", views="random:5", seed=1, **options)
    assert np.array_equal(poses("one/b"), poses("all/b")[:5])
    assert not np.allclose(poses("other/b"), poses("one/b"))
    assert not np.allclose(poses("all/a"), poses("all/b"))
    eyes = poses("all/a")[:, :3, 3]
    radii = np.linalg.norm(eyes, axis=1)
    assert 4 < radii.min() < 4.5 < 5.5 < radii.max() < 6
    assert 0 < (eyes[:, 1] / radii).min() < (eyes[:, 1] / radii).max() < 0.5


def test_poses_come_back_from_each_kind_of_file(batch):
    batch("models/a.obj", "out", views="random:3", fov=50, outputs="depth")
    document = read_json("out/a/transforms.json")
    np.save("poses.npy", poses("out/a"))
    Path("nerf.json").write_text(json.dumps({key: document[key] for key in ("camera_angle_x", "frames")}))
    kinds = [("out/a/transforms.json", {"size": None}), ("nerf.json", {}), ("poses.npy", {"fov": 50})]
    for index, (views, options) in enumerate([*kinds, (poses("out/a")[:, :3], {"fov": 50})]):
        batch("models/a.obj", f"again{index}", views=views, outputs="depth", **options)
        assert np.load(f"again{index}/a/002_depth.npy") == pytest.approx(np.load("out/a/002_depth.npy"), abs=1e-4)


def test_lenses_that_differ_are_written_with_each_frame(batch):
    pose = np.c_[np.eye(3), (0, 0, 5)]
    cameras = [vd.Camera.from_opencv([[f, 0, 9], [0, 41, 7], [0, 0, 1]], pose, size=(f, 20)) for f in (30, 40)]
    batch("models/a.obj", "out", views=cameras, size=None, outputs="depth")
    document = read_json("out/a/transforms.json")
    assert "fl_x" not in document
    assert [(frame["w"], frame["fl_x"], frame["cx"]) for frame in document["frames"]] == [(30, 30, 9.5), (40, 40, 9.5)]
    assert surface_points("out/a", document["frames"][1])[:, 2] == pytest.approx(-1, abs=1e-5)


@pytest.mark.parametrize(("fisheye", "model", "third"), [(False, "OPENCV", "p1"), (True, "OPENCV_FISHEYE", "k3")])
def test_distortion_is_written_and_read(batch, fisheye, model, third):
    K, pose = [[30, 0, 15], [0, 30, 12], [0, 0, 1]], np.c_[np.eye(3), (0, 0, 3)]
    camera = vd.Camera.from_opencv(K, pose, size=SIZE, distortion=(0.3, 0.02, 0.01, 0.005), fisheye=fisheye)
    batch("models/c.obj", "out", views=[camera])
    document = read_json("out/c/transforms.json")
    assert (document["camera_model"], document["k1"], document[third]) == (model, 0.3, 0.01)
    batch("models/c.obj", "again", views="out/c/transforms.json")
    assert pictures("again") == pictures("out")
    assert batch("models/c.obj", "out", views=[vd.Camera.from_opencv(K, pose, size=SIZE)]).kept == []


def test_each_output_goes_in_a_file_that_can_hold_it(batch):
    batch("models/a.obj", "out", views=1, format="jpg", outputs=("color", "normal", "depth"), depth_scale=0.001)
    assert sorted(pictures("out")) == ["a/000.jpg", "a/000_depth.png", "a/000_normal.npy", "a/transforms.json"]


def test_a_models_lights_are_left_out_unless_asked_for(batch, assets):
    model = assets / "gltf/LightsPunctualLamp"
    camera = vd.Camera.framing(vd.load(path := next(iter(sorted(model.glob("*.gl*"))))))
    for lights in (False, True):
        (result,) = batch(model, "out", views=[camera], lights=lights).rendered
        expected = vd.render(vd.load(path, lights=lights), camera, size=SIZE).encode()
        assert Path("out", result.name, "000.png").read_bytes() == expected


def test_a_posed_model_is_normalized_as_it_stands(batch, assets):
    for time in (0, 0.4):
        batch([assets / "gltf/Fox", "models/a.obj"], f"at{time}", time=time, animation="Run", normalize=True)
        assert np.ptp(read_json(f"at{time}/Fox/transforms.json")["veduta"]["bounds"], axis=0).max() == pytest.approx(1)
    assert pictures("at0")["Fox/000.png"] != pictures("at0.4")["Fox/000.png"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"views": 0}, "number of views"),
        ({"views": "spiral:3"}, "ring:N"),
        ({"views": True}, "ring:N"),
        ({"views": []}, "from 1 to"),
        ({"views": "absent.json"}, "No such file"),
        ({"views": [2 * np.eye(4)[:3]]}, "without scaling"),
        ({"views": [np.eye(4)], "radius": 2}, "leave out radius"),
        ({"views": [vd.Camera.orthographic((0, 0, 1), (0, 0, 0), height=1)]}, "pinhole"),
        ({"elevation": (0, 30)}, "one angle for a ring"),
        ({"radius": -1}, "radius"),
        ({"engine": "gpu"}, "engine"),
        ({"sampels": 4}, "sampels"),
        ({"background": "blurple"}, "blurple"),
        ({"format": "npz"}, "format"),
        ({"depth_scale": 0.001}, "add one to outputs"),
        ({"outputs": "depth", "quality": 50}, "no output is written as one"),
        ({"animation": "Run"}, "needs time"),
        ({"timeout": 0}, "timeout"),
        ({"workers": 0}, "workers"),
        ({"executor": 4}, "executor"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(batch, options, cause):
    with pytest.raises(vd.SceneError, match=cause):
        batch("models", "out", **options)
    assert not Path("out").exists()


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"frames": [3]}', '{"frames": [{}]}', '{"frames": [{"w": 1e999}]}'])
def test_a_bad_file_of_poses_is_named(batch, text):
    Path("poses.json").write_text(text)
    with pytest.raises(vd.SceneError, match=r"poses\.json"):
        batch("models", "out", views="poses.json")
