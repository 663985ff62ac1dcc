"""Depth, perspective and clipping, against rays that meet planes in double precision."""

import cv2
import numpy as np
import pytest

import veduta as vd
from tests.rigs import card, output, scene_of

SIZE = (96, 72)


def on_plane(camera, normal=(0, 1, 0)):
    """Where each pixel's ray meets a plane through the origin, how far away (negative if behind), and how deep."""
    origins, directions = camera.rays(SIZE)
    distance = -(origins @ normal) / (directions @ normal)
    return origins + distance[..., None] * directions, distance, distance * (directions @ camera.forward)


@pytest.mark.parametrize(("near", "far"), [(None, None), (1e-9, 1e12), (1.5, 6.0)])
def test_a_floor_that_runs_behind_the_camera(near, far):
    camera = vd.Camera.look_at((0.3, 1, 2), (1, 0, -1), (0.2, 1, 0), fov=70, near=near, far=far)
    frame = vd.render(vd.plane(20), camera, size=SIZE, outputs=("depth", "distance", "uv", "position"))
    position, distance, depth = on_plane(camera)
    slack = np.minimum.reduce([10 - abs(position).max(-1), depth - (near or 0), (far or 99) - depth])
    seen = frame.depth > 0
    assert seen[slack > 0.01].all() and not seen[slack < -0.01].any()
    np.testing.assert_allclose(frame.depth[seen], depth[seen], rtol=1e-5)
    np.testing.assert_allclose(frame.distance[seen], distance[seen], rtol=1e-5)
    np.testing.assert_allclose(frame.position[seen], position[seen], atol=1e-4)
    np.testing.assert_allclose(frame.uv[seen], position[seen][:, [0, 2]] / 20 + 0.5, atol=1e-5)


@pytest.mark.parametrize("extent", [1e3, 1e6, 1e9])
def test_a_huge_floor_has_exact_depth_and_does_not_swallow_what_stands_on_it(extent):
    camera = vd.Camera.look_at((0.3, 1, 2), (0, 0, 0), (0.2, 1, 0), fov=30)
    scene = scene_of(vd.plane(extent))
    np.testing.assert_allclose(output("depth", scene, camera, SIZE), on_plane(camera)[2], rtol=1e-5)
    scene.add(vd.plane(20), position=(0, 0.001, 0))
    assert (output("object_id", scene, camera, SIZE) == 2).all()


def test_positions_on_a_huge_floor_are_as_good_as_its_depths():
    camera = vd.Camera.look_at((0.3, 1, 2), (0, 0, 0), fov=30)
    np.testing.assert_allclose(output("position", vd.plane(1e6), camera, SIZE), on_plane(camera)[0], atol=1e-4)


@pytest.mark.parametrize(
    "camera", [vd.Camera.look_at((0, 0, 3), (0, 0, 0)), vd.Camera.orthographic((0, 0, 3), (0, 0, 0), height=2)]
)
def test_an_oblique_near_plane_and_its_opposite_tile_the_picture(camera):
    view, projection = camera.matrices(SIZE)
    plane, wall = np.array([0.8, 0.5, -1, -3.1]), scene_of(vd.Mesh(card().vertices * 9, card().faces))
    height = on_plane(camera, (0, 0, 1))[0] @ view[:3, :3].T @ plane[:3] + view[:, 3] @ plane
    seen = []
    for sign in (1, -1):
        projection[2] = 0.1 * sign * plane - projection[3]  # Lengyel 2005
        depth = output("depth", wall, vd.Camera.from_matrices(view, projection), SIZE)
        seen.append(depth > 0)
        np.testing.assert_allclose(depth[seen[-1]], 3, rtol=1e-5)
        assert seen[-1][sign * height > 1e-3].all()
    assert (seen[0] != seen[1]).all()


def test_orthographic_depth_is_a_true_distance():
    camera = vd.Camera.orthographic((3, 4, 5), (0, 0, 0), height=2)
    frame = vd.render(vd.plane(20), camera, size=SIZE, outputs=("depth", "distance"))
    np.testing.assert_allclose([frame.depth, frame.distance], [on_plane(camera)[1]] * 2, rtol=1e-5)


def test_depth_through_a_37_500_pixel_lens():
    intrinsics = [[37_500, 0, 48], [0, 37_500, 36], [0, 0, 1]]
    pose = np.column_stack([cv2.Rodrigues(np.array([0.7, 0.2, 0.1]))[0], (0, 0, 80)])
    camera = vd.Camera.from_opencv(intrinsics, pose, size=SIZE, near=0.001, far=1e12)
    np.testing.assert_allclose(output("depth", vd.plane(2), camera, SIZE), on_plane(camera)[2], rtol=1e-5)


def test_what_a_pixel_shows_is_where_opencv_projects_it():
    intrinsics, turn, shift = np.array([[150, 0, 30.3], [0, 170, 44.1], [0, 0, 1]]), np.array([0.3, -2, 0.5]), (0, 0, 6)
    camera = vd.Camera.from_opencv(intrinsics, np.column_stack([cv2.Rodrigues(turn)[0], shift]), size=SIZE)

    def project(points):
        return cv2.projectPoints(np.array(points, float), turn, np.array(shift, float), intrinsics, None)[0][:, 0]

    frame = vd.render(vd.torus(), camera, outputs=("position", "depth"))
    rows, columns = np.nonzero(frame.depth)
    np.testing.assert_allclose(project(frame.position[rows, columns]), np.column_stack([columns, rows]), atol=0.01)
    for point in np.random.default_rng(0).uniform(-0.5, 0.5, (20, 1, 3)):
        row, column = np.argwhere(output("object_id", vd.Points(point, size=1), camera, SIZE))[0]
        np.testing.assert_allclose(project(point)[0], (column, row), atol=0.51)


@pytest.mark.parametrize("in_vertices", [False, True])
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e6, 0), (1e-20, 0), (1e20, 0), (1, 1e6), (1e-3, 1e6)])
def test_size_and_place_do_not_change_the_picture(scale, offset, flat, in_vertices):
    model = card() if flat else vd.torus(segments=24)
    plain, scene = vd.Mesh(model.vertices, model.faces), vd.Scene()
    if in_vertices:
        scene.add(vd.Mesh(model.vertices.astype(float) * scale + offset, model.faces))
    else:
        scene.add(plain, scale=scale, position=(offset,) * 3)
    expected, frame = (vd.render(each, size=SIZE, outputs=("color", "depth")) for each in (plain, scene))
    assert (abs(frame.color.astype(int) - expected.color) > 1).mean() < 0.002
    assert np.isclose(frame.depth / scale, expected.depth, rtol=1e-4).mean() > 0.998
    assert frame.depth.any() and not frame.depth[[0, -1]].any() and not frame.depth[:, [0, -1]].any()
