"""OpenCV is the reference throughout."""

import pickle

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

import veduta as vd
from tests.rigs import ALL_OUTPUTS, busy_scene, card

SIZE = (320, 240)
K = np.array([[210.0, 0, 163.2], [0, 205, 116.7], [0, 0, 1]])
FISHEYE_K = np.array([[95.0, 0.8, 163.2], [0, 96, 116.7], [0, 0, 1]])  # its corners are beyond a right angle
RATIONAL = (5.2, 3.3, 4e-4, -2e-4, 0.17, 5.5, 5.0, 0.9)
LENSES = {
    "barrel": (K, (-0.28, 0.09, 0.001, -0.002), False),
    "pincushion": (K, (0.2, -0.05, 0.003, 0.001, 0.02), False),
    "rational": (K, RATIONAL, False),
    "prism": (K, (*RATIONAL, 0.004, -0.001, -0.003, 0.002), False),
    "folding": (K, (-0.4, 0, 0.002, 0.001), False),
    "fisheye": (FISHEYE_K, (-0.02, 0.03, -0.02, 0.004), True),
}
TURN, SHIFT = np.array([0.2, -0.3, 0.1]), np.array([0.1, -0.2, 0.5])
POSE = np.column_stack([cv2.Rodrigues(TURN)[0], SHIFT])
PIXELS = np.stack(np.meshgrid(*map(np.arange, SIZE)), axis=-1)
each_lens = pytest.mark.parametrize("lens", LENSES)


def camera_for(lens):
    intrinsics, coefficients, fisheye = LENSES[lens]
    return vd.Camera.from_opencv(intrinsics, POSE, size=SIZE, distortion=coefficients, fisheye=fisheye)


def by_opencv(lens, points):
    intrinsics, coefficients, fisheye = LENSES[lens]
    arguments = np.array(points, float).reshape(-1, 1, 3), TURN, SHIFT, intrinsics, np.array(coefficients, float)
    if fisheye:
        return cv2.fisheye.projectPoints(*arguments, alpha=intrinsics[0, 1] / intrinsics[0, 0])[0][:, 0]
    return cv2.projectPoints(*arguments)[0][:, 0]


def to_world(in_camera):
    return (np.asarray(in_camera, float) - SHIFT) @ POSE[:, :3]


def seen_points(lens, count):
    """Points all over the picture, at different distances."""
    origins, directions = (part.reshape(-1, 3) for part in camera_for(lens).rays())
    random = np.random.default_rng(0)
    chosen = random.choice(np.flatnonzero(np.isfinite(directions[:, 0])), count)
    return origins[chosen] + (directions[chosen] + random.normal(0, 1e-3, (count, 3))) * random.uniform(
        1, 3, (count, 1)
    )


@each_lens
def test_project_and_rays_agree_with_opencv(lens):
    camera = camera_for(lens)
    origins, directions = camera.rays()
    seen = np.isfinite(directions[..., 0])
    points = (origins + 2 * directions)[seen]
    assert seen.all() == (lens not in ("folding", "fisheye"))
    assert abs(by_opencv(lens, points) - PIXELS[seen]).max() < 1e-6
    assert abs(camera.project(points) - PIXELS[seen]).max() < 1e-6
    assert abs(camera.project(points, (640, 480)) - (2 * PIXELS[seen] + 0.5)).max() < 1e-6
    assert np.allclose(camera.to_opencv()[0], LENSES[lens][0])
    assert pickle.loads(pickle.dumps(camera)).distortion == LENSES[lens][1:]


@each_lens
@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_every_pixel_shows_the_point_that_opencv_puts_there(lens, engine):
    camera = camera_for(lens)
    frame = vd.render(vd.box((5, 6, 7)), camera, engine=engine, outputs=ALL_OUTPUTS)
    seen = frame.object_id > 0
    assert (seen != np.isfinite(camera.rays()[1][..., 0])).sum() <= 8
    points = frame.position[seen]
    assert abs(by_opencv(lens, points) - PIXELS[seen]).max() < 0.01
    in_camera = points @ POSE[:, :3].T + SHIFT
    assert np.allclose(frame.depth[seen], in_camera[:, 2], atol=1e-4)
    assert np.allclose(frame.distance[seen], np.linalg.norm(in_camera, axis=1), atol=1e-4)
    assert np.isfinite(frame.radiance).all()


def test_nothing_shows_where_the_model_folds_back():
    # r - 0.4 r³ is greatest at r² = 1 / 1.2, where it is two thirds of r.
    camera = vd.Camera.from_opencv(K, size=SIZE, distortion=(-0.4, 0, 0, 0))
    scene = vd.Scene(environment=vd.Environment(np.ones((4, 8, 3)), background=True))
    scene.add(vd.Points([(1.3, 0, 1)], colors="red", size=5))
    radius = np.linalg.norm((PIXELS - K[:2, 2]) / K.diagonal()[:2], axis=-1) / (2 / 3 / 1.2**0.5)
    frame = vd.render(scene, camera, outputs=("color", "object_id"))
    assert (frame.color[radius < 0.999, 3] == 255).all()
    assert not frame.color[radius > 1.001, 3].any()
    assert not frame.object_id.any()
    assert np.isnan(camera.project((1.3, 0, 1))).all()


def test_skew_applies_after_distortion():
    skewed = np.array([[200, 7, 160], [0, 200, 120], [0, 0, 1]])
    camera = vd.Camera.from_opencv(skewed, size=SIZE, distortion=(0.1, 0, 0, 0))
    x, y = np.array([0.3, 0.4]) * (1 + 0.1 * 0.25)
    assert np.allclose(camera.project((0.3, 0.4, 1)), (200 * x + 7 * y + 160, 200 * y + 120))
    position = vd.render(vd.box(4), camera, outputs="position").position
    assert abs(camera.project(position) - PIXELS).max() < 0.01


@each_lens
def test_points_land_where_opencv_puts_them(lens):
    points = seen_points(lens, 600)
    face = vd.render(vd.Points(points, size=3), camera_for(lens), outputs="face_id").face_id
    expected = by_opencv(lens, points)
    assert abs(PIXELS[face >= 0] - expected[face[face >= 0]]).max() < 1.5 + 0.05
    x, y = expected[np.isfinite(camera_for(lens).project(points)[:, 0])].round().astype(int).clip(0, (319, 239)).T
    assert (face[y, x] >= 0).all()


@each_lens
@pytest.mark.parametrize("width", [1, 5])
def test_lines_follow_the_curve_without_gaps(lens, width):
    ends = to_world([(-40, -0.9, 2), (40, 0.1, 1), (0.5, -9, 1), (0.3, 9, 1.5), (-0.4, 0.4, -3), (-0.5, 0.5, 9)])
    camera = camera_for(lens)
    for start, end in ends.reshape(-1, 2, 3):
        frame = vd.render(vd.Lines([start, end], width=width), camera, outputs=("face_id", "depth"))
        points = start + (end - start) * np.linspace(0, 1, 200_000)[:, None]
        points = points[np.isfinite(camera.project(points)[:, 0])]
        curve = by_opencv(lens, points)
        distance, nearest = KDTree(curve).query(PIXELS, distance_upper_bound=4)
        drawn = frame.face_id >= 0
        away_from_ends = (np.linalg.norm(PIXELS[:, :, None] - curve[[0, -1]], axis=-1) > 4).all(axis=-1)
        assert distance[drawn & away_from_ends].max() < width / 2 + 0.05
        assert drawn[away_from_ends & (distance < (0.3 if width == 1 else width / 2 - 0.05))].all()
        on_curve = drawn & away_from_ends & (distance < 0.1)
        depth = points[nearest[on_curve]] @ POSE[2, :3] + SHIFT[2]
        assert np.median(abs(frame.depth[on_curve] / depth - 1)) < (0.03 if width == 1 else 0.005)


def test_a_slight_distortion_changes_next_to_nothing():
    straight = vd.Camera.look_at((1, 1, 3), (0, 0, 0)).to_opencv((160, 120))
    a, b = (
        vd.render(busy_scene(), vd.Camera.from_opencv(*straight, size=(160, 120), distortion=(k1, 0, 0, 0))).color
        for k1 in (0, 1e-9)
    )
    assert (abs(a.astype(int) - b).max(axis=-1) > 2).mean() < 0.1  # the coplanar cards may swap


def test_textures_are_filtered_for_the_bent_pixel():
    """Toward a fisheye's rim, a pixel covers many times what it does in the middle."""
    stripes = np.tile([0.0, 0, 1, 1], (512, 128))
    scene = vd.Scene()
    scene.add(card(vd.Unlit(texture=stripes)), position=(0, 0, 1), scale=6)
    camera = vd.Camera.from_opencv([[100, 0, 160], [0, 100, 120], [0, 0, 1]], size=SIZE, fisheye=True)
    row = vd.render(scene, camera, outputs="albedo").albedo[120, :, 0]
    assert np.ptp(row[150:170]) > 0.9
    assert np.ptp(row[292:299]) < 0.25


def test_zeros_are_no_distortion():
    assert vd.Camera.from_opencv(K, size=SIZE, distortion=np.zeros((1, 5))).distortion is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distortion": (0.1, 0.2)}, "k1, k2, p1, p2"),
        ({"distortion": (np.nan, 0, 0, 0)}, "finite"),
        ({"distortion": [0.1] * 5, "fisheye": True}, "for a fisheye"),
        ({"distortion": [0.1] * 14}, "tilted sensor"),
        ({"distortion": (-1e9, 0, 0, 0)}, "very centre"),
    ],
)
def test_bad_coefficients_are_refused(options, message):
    with pytest.raises(vd.SceneError, match=message):
        vd.Camera.from_opencv(K, size=SIZE, **options)
