import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, card, output, scene_of


@pytest.mark.filterwarnings("ignore:the frame shows nothing")
@pytest.mark.parametrize("camera", [FRONT, vd.Camera.look_at((0.2, 0.1, 3), (0, 0, 0), fov=25)])
def test_a_crowded_scene_shows_the_nearest_of_its_parts_drawn_alone(camera):
    random, scene, size = np.random.default_rng(1), vd.Scene(), (150, 130)
    for shape in [card(), card(), vd.sphere(0.5, segments=40), vd.torus(0.5, 0.2)] * 8:
        turn = vd.axis_angle(random.normal(size=3), 25)
        scene.add(shape, position=random.uniform(-0.6, 0.6, 3), rotation=turn, scale=random.uniform(0.5, 2))
    depths = np.array([output("depth", node, camera, size) for node in scene.children])
    depths[depths == 0] = np.inf
    frame = vd.render(scene, camera, size=size, outputs=("depth", "object_id"))
    np.testing.assert_allclose(frame.depth, depths.min(axis=0), rtol=1e-6)
    np.testing.assert_array_equal(frame.object_id, depths.argmin(axis=0) + 1)


@pytest.mark.parametrize("camera", [FRONT, vd.Camera.look_at((0, 0, 2), (0, 0, 0))])
def test_marks_and_glass_on_a_wall_that_fills_the_tile_are_not_culled(camera):
    line, dot = vd.Lines([(-1, 0.3, 0), (1, 0.3, 0)]), vd.Points([(0, -0.3, 0)])
    glass = vd.Mesh(card(z=1e-5).vertices * (0.1, 0.1, 1), card().faces, material=vd.Unlit(opacity=0.6))
    ids = output("object_id", scene_of(*[card()] * 9, line, dot, glass), camera, (64, 64))
    assert np.unique(ids).tolist() == [1, 10, 11, 12]


@pytest.mark.parametrize("camera", [FRONT, vd.Camera.look_at((0.2, 0.1, 3), (0, 0, 0), fov=15)])
def test_a_dense_cloud_shows_the_nearest_of_its_parts_drawn_alone(camera):
    parts = np.random.default_rng(2).uniform(-1, 1, (60, 1000, 3))
    depths = np.array([output("depth", vd.Points(part, size=3), camera, (64, 64)) for part in parts])
    depths[depths == 0] = np.inf
    whole = output("depth", vd.Points(parts.reshape(-1, 3), size=3), camera, (64, 64))
    np.testing.assert_allclose(whole, depths.min(axis=0), rtol=1e-6)
