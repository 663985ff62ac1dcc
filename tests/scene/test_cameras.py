import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import veduta as vd
from veduta import transform as tf
from veduta.scene.graph import as_scene

SIZE = (64, 48)
K = np.array([[70.0, 0, 25.3], [0, 80, 29.1], [0, 0, 1]])
POSE = tf.compose((0.1, -0.2, 6), vd.euler((20, 30, 40), "xyz"))
POINTS = np.random.default_rng(1).uniform(-1, 1, (50, 3))
VIEW = tf.look_at((1, 2, 5), (0, 0, 0))
CAMERAS = {
    "look_at": vd.Camera.look_at((1, 2, 5), (0, 0, 0)),
    "far apart": vd.Camera.look_at((1, 2, 5), (0, 0, 0), near=0.001, far=1e12),
    "straight down": vd.Camera.look_at((0, 5, 0), (0, 0, 0)),
    "framing": vd.Camera.framing(vd.Points(POINTS)),
    "opencv": vd.Camera.from_opencv(K, POSE, size=SIZE),
    "frustum": vd.Camera.from_matrices(VIEW, tf.frustum(-1, 2, -1, 0.5, 2, 20)),
    "orthographic": vd.Camera.orthographic((1, 2, 5), (0, 0, 0), height=3),
    "off-centre box": vd.Camera.from_matrices(VIEW, tf.orthographic(-1, 2, -3, 1, 0, 9)),
}


def by_opencv(points, intrinsics, pose):
    return cv2.projectPoints(points, cv2.Rodrigues(pose[:3, :3])[0], pose[:3, 3], intrinsics, None)[0][:, 0]


def to_ndc(camera, points, size):
    view, projection = camera.matrices(size)
    return tf.apply(projection, tf.apply(view, points))


def test_the_classic_triangle():
    camera = vd.Camera.look_at((0, 0, 5), (0, 0, 0), near=0.1, far=50)
    corners = camera.project([(2, 0, -2), (0, 2, -2), (-2, 0, -2)], (700, 700), pixel_center=0.5)
    assert_allclose(corners, [(591.4, 350), (350, 108.6), (108.6, 350)], atol=0.05)
    assert_allclose(camera.matrices((700, 700))[1], tf.perspective(45, 1, 0.1, 50))


@pytest.mark.parametrize("center", [0, 0.5])
def test_points_land_where_opencv_puts_them(center):
    camera = vd.Camera.from_opencv(K, POSE[:3], size=SIZE, pixel_center=center)
    expected = by_opencv(POINTS, K, POSE)
    assert_allclose(camera.project(POINTS), expected, atol=1e-6)
    from_corner = (to_ndc(camera, POINTS, None)[:, :2] * (1, -1) + 1) / 2 * SIZE
    assert_allclose(from_corner, expected + 0.5 - center, atol=1e-6)
    assert_allclose(camera.project(POINTS, (128, 96), pixel_center=0.5), 2 * from_corner, atol=1e-6)


def test_to_opencv_undoes_from_opencv_even_with_skew():
    skewed = K + np.diag([3, 0], 1)
    intrinsics, pose = vd.Camera.from_opencv(skewed, POSE, size=SIZE, pixel_center=0.5).to_opencv()
    assert_allclose(intrinsics, skewed, atol=1e-9)
    assert_allclose(pose, POSE, atol=1e-9)


@pytest.mark.parametrize("name", list(CAMERAS)[:6])
def test_any_pinhole_camera_converts_to_opencv(name):
    camera = pickle.loads(pickle.dumps(CAMERAS[name]))
    assert_allclose(camera.project(POINTS, SIZE), by_opencv(POINTS, *camera.to_opencv(SIZE)), atol=1e-6)
    assert np.isnan(camera.project(camera.eye - camera.forward, SIZE)).all()


@pytest.mark.parametrize("name", CAMERAS)
def test_rays_pass_through_the_pixel_centres(name):
    camera = CAMERAS[name]
    origins, directions = camera.rays(SIZE)
    assert origins.shape == directions.shape == (48, 64, 3)
    assert_allclose(np.linalg.norm(directions, axis=2), 1)
    assert_allclose((origins - camera.eye) @ camera.forward, 0, atol=1e-9)
    assert (directions @ camera.forward).min() > 0
    columns_and_rows = np.stack(np.meshgrid(range(64), range(48)), axis=-1)
    assert_allclose(camera.project(origins + 3 * directions, SIZE), columns_and_rows, atol=1e-6)


def test_orthographic_height():
    camera = vd.Camera.orthographic((0, 0, 5), (0, 0, 0), height=3)
    assert_allclose(camera.project([(-2, 1.5, 0), (2, -1.5, -9)], SIZE, pixel_center=0.5), [(0, 0), SIZE], atol=1e-9)


@pytest.mark.parametrize(
    ("projection", "expected"),
    [
        (tf.perspective(45, 1, 0.5, 80), (0.5, 80)),
        (tf.perspective(45, 1, 0.5, np.inf), (0.5, np.inf)),
        (tf.perspective(45, 1, 0.001, 1e12).astype(np.float32), (0.001, np.inf)),
        (tf.orthographic(-1, 1, -1, 1, -2, 7), (-2, 7)),
    ],
)
def test_given_matrices_are_kept(projection, expected):
    camera = vd.Camera.from_matrices(VIEW, projection).resolve(as_scene(vd.box()), SIZE)
    assert (camera.near, camera.far) == pytest.approx(expected)
    assert np.array_equal(camera.matrices(SIZE), (VIEW, projection))


def test_up_is_the_scenes_unless_given():
    scene = vd.Scene(up="+z")
    assert_allclose(vd.Camera.look_at((5, 0, 0), (0, 0, 0)).resolve(scene).up, (0, 0, 1))
    assert_allclose(vd.Camera.look_at((5, 0, 0), (0, 0, 0), (0, 1, 0)).resolve(scene).up, (0, 1, 0))
    assert_allclose(vd.Camera.look_at((0, 0, 5), (0, 0, 0)).resolve(scene).up, (0, 1, 0))


@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_automatic_depth_range(size):
    scene = as_scene(vd.box(size))
    outside = vd.Camera.look_at((0, 0, 3 * size), (0, 0, 0)).resolve(scene)
    assert 0 < outside.near < 2.5 * size < 3.5 * size < outside.far
    inside = vd.Camera.look_at((0, 0, 0), (0, 0, -1)).resolve(scene)
    assert inside.near == pytest.approx(1e-10 * inside.far, abs=0) and inside.far > 0.5 * size
    assert inside.resolve(as_scene(vd.box(100 * size))).far > 50 * size


@pytest.mark.parametrize("limits", [{}, {"near": 50}, {"far": 1e-3}, {"far": 1e12}, {"far": np.inf}])
@pytest.mark.parametrize("scene", [vd.Scene(), as_scene(vd.box()), as_scene(vd.Points([(0, 0, 5)]))])
@pytest.mark.parametrize("ahead", [0, 9])
def test_the_depth_range_is_always_usable(limits, scene, ahead):
    camera = vd.Camera.look_at((0, 0, 5), (0, 0, ahead), **limits).resolve(scene)
    assert 0 < camera.near < camera.far
    assert all(getattr(camera, name) == value for name, value in limits.items())
    assert np.isfinite(camera.matrices()).all()


@given(
    seed=st.integers(0, 999),
    shape=st.sampled_from([(1, 1, 1), (1, 0, 1), (20, 1, 1), (0, 1, 0)]),
    placing=st.sampled_from([(1e-6, 0), (1, 0), (1e6, 0), (1, 1e6)]),
    size=st.sampled_from([(1, 1), (333, 77), (100, 900), (800, 600)]),
    fov=st.sampled_from([1, 35, 90]),
)
def test_framing_is_tight_and_centred(seed, shape, placing, size, fov):
    points = np.random.default_rng(seed).normal(size=(200, 3)) * shape * placing[0] + placing[1]
    scene = as_scene(vd.Points(points))
    ndc = to_ndc(vd.Camera.framing(scene, fov=fov).resolve(scene, size), points, size)
    assert abs(ndc).max() < 1
    if fov < 90:  # a very wide lens can reach the scene before the scene fills the picture
        assert abs(ndc[:, :2]).max() == pytest.approx(0.9, abs=0.01)
    assert_allclose(ndc.min(axis=0)[:2], -ndc.max(axis=0)[:2], atol=0.005)


@pytest.mark.parametrize("points", [[(0, 0, 0)], [(1e6, 2e6, 3)] * 2, [(0, 0, -1), (0, 0, 1)]])
def test_framing_something_without_width(points):
    scene = as_scene(vd.Points(points))
    ndc = to_ndc(vd.Camera.framing(scene, azimuth=0, elevation=0).resolve(scene), points, None)
    assert_allclose(ndc[:, :2], 0, atol=1e-6)
    assert abs(ndc).max() < 1


def test_framing_nothing():
    assert np.isfinite(vd.Camera.framing(vd.Scene()).resolve(vd.Scene()).matrices()).all()


@pytest.mark.parametrize(
    ("up", "azimuth", "elevation", "forward"),
    [("+y", 0, 0, (0, 0, -1)), ("+y", 90, 0, (-1, 0, 0)), ("+y", 0, 90, (0, -1, 0)), ("+z", 0, 0, (0, 1, 0))],
)
def test_framing_angles(up, azimuth, elevation, forward):
    camera = vd.Camera.framing(vd.Scene(up=up), azimuth=azimuth, elevation=elevation)
    assert_allclose(camera.forward, forward, atol=1e-12)


def test_a_framing_camera_stays_where_it_was():
    scene = as_scene(vd.box())
    camera = vd.Camera.framing(scene)
    scene.position = (10, 0, 0)
    assert_allclose(vd.Camera.framing(scene).eye - camera.resolve(scene).eye, (10, 0, 0), atol=1e-9)


def test_cameras_in_a_scene_follow_their_nodes():
    scene = vd.Scene()
    rig = scene.add(rotation=vd.axis_angle((0, 1, 0), 90), scale=2)
    rig.add(vd.Camera.look_at((0, 0, 1), (0, 0, 0), near=0.5), position=(0, 0, 2))
    (camera,) = scene.cameras
    assert_allclose(camera.matrices()[0], tf.look_at((6, 0, 0), (0, 0, 0)), atol=1e-12)
    assert camera.near == 0.5


@pytest.mark.parametrize("size", [SIZE, (10, 90)])
@pytest.mark.parametrize(
    "camera", [CAMERAS["framing"], vd.Camera.from_matrices(tf.scale((-1, 2, 1)) @ VIEW, tf.perspective(45, 1, 1, 9))]
)
def test_a_camera_on_a_node_sees_the_nodes_own_space_as_before(camera, size):
    scene = vd.Scene()
    scene.add(camera, matrix=POSE)
    assert_allclose(scene.cameras[0].project(tf.apply(POSE, POINTS), size), camera.project(POINTS, size), atol=1e-9)


def test_resolve_takes_whatever_render_does():
    assert CAMERAS["look_at"].resolve(vd.box()).far == CAMERAS["look_at"].resolve(as_scene(vd.box())).far


def test_a_camera_in_a_scene_keeps_the_scenes_up_and_survives_a_scale_of_zero():
    scene = vd.Scene(up="+z")
    node = scene.add(vd.Camera.look_at((5, 0, 0), (0, 0, 0)))
    assert_allclose(scene.cameras[0].up, (0, 0, 1), atol=1e-12)
    node.scale = 0
    assert np.isfinite(scene.cameras[0].matrices()).all()


@pytest.mark.parametrize(
    ("call", "culprit"),
    [
        (lambda: vd.Camera.look_at((0, 0), (0, 0, 1)), "eye"),
        (lambda: vd.Camera.look_at((0, 0, 1), (0, 0, 1)), "eye and target"),
        (lambda: vd.Camera.look_at((0, 0, 1), (0, 0, 0), (0, 0, 0)), "up"),
        (lambda: vd.Camera.look_at((0, 0, 1), (0, 0, 0), fov=0), "fov"),
        (lambda: vd.Camera.look_at((0, 0, 1), (0, 0, 0), near=0), "near"),
        (lambda: vd.Camera.look_at((0, 0, 1), (0, 0, 0), near=2, far=1), "far"),
        (lambda: vd.Camera.look_at((0, 0, 1), (0, 0, 0), far=np.ones(2)), "far"),
        (lambda: vd.Camera((0, 0, 1), (0, 0, 0), (0, 1, 0)), "make a camera"),
        (lambda: CAMERAS["look_at"].resolve(SIZE), "scene"),
        (lambda: vd.Camera.orthographic((0, 0, 1), (0, 0, 0), height=0), "height"),
        (lambda: vd.Camera.framing(vd.box(), azimuth=np.nan), "azimuth"),
        (lambda: vd.Camera.from_opencv(K.T, size=SIZE), "K"),
        (lambda: vd.Camera.from_opencv(K, POSE.T, size=SIZE), "camera_from_world"),
        (lambda: vd.Camera.from_opencv(K, np.zeros((3, 4)), size=SIZE), "camera_from_world"),
        (lambda: vd.Camera.from_matrices(VIEW, np.zeros((4, 4))), "projection"),
        (lambda: vd.Camera.from_matrices(VIEW, tf.perspective(45, 1, 0.1, 50).T), "projection"),
        (lambda: CAMERAS["opencv"].matrices((64, 64)), "size"),
        (lambda: CAMERAS["look_at"].matrices((64.0, 48)), "size"),
        (lambda: CAMERAS["look_at"].rays((20_000, 1)), "size"),
        (lambda: CAMERAS["look_at"].project([(1, 2)]), "points"),
        (lambda: CAMERAS["orthographic"].to_opencv(), "to_opencv"),
    ],
)
def test_errors_name_the_argument(call, culprit):
    with pytest.raises(vd.SceneError, match=f"^{culprit} "):
        call()
