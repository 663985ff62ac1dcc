import warnings

import numpy as np
import pytest

import veduta as vd

CAMERA = vd.Camera.look_at((0, 0, 0), (0, 0, -1), fov=90, near=1, far=3)


def triangle(*corners):
    return vd.Mesh(corners, [(0, 1, 2)])


def test_each_step_by_hand():
    node = vd.Scene().add(position=(0, 0, 3)).add(triangle((0, 0, 0), (0.5, 0, 0), (0, 0.5, 0)), scale=2)
    steps = vd.explain(node, vd.Camera.look_at((0, 0, 5), (0, 0, 0), fov=90, near=1, far=3), (200, 100))
    assert steps.world == pytest.approx(np.array([(0, 0, 3), (1, 0, 3), (0, 1, 3)]))
    assert steps.view == pytest.approx(np.array([(0, 0, -2), (1, 0, -2), (0, 1, -2)]))
    assert steps.clip == pytest.approx(np.array([(0, 0, 1, 2), (0.5, 0, 1, 2), (0, 1, 1, 2)]))
    assert steps.ndc == pytest.approx(np.array([(0, 0, 0.5), (0.25, 0, 0.5), (0, 0.5, 0.5)]))
    assert steps.pixels == pytest.approx(np.array([(100, 50), (125, 50), (100, 25)]))
    assert "nothing is cut off" in str(steps)
    assert str(steps).endswith("Its front shows, and is not culled.")


def test_a_corner_behind_the_eye_is_cut_off():
    steps = vd.explain(triangle((-1, -0.5, -2), (0, -0.5, 2), (1, -0.5, -2)), CAMERA, (100, 100))
    assert steps.clipped_by == ("near",)
    assert steps.pixels == pytest.approx(np.array([(25, 62.5), (12.5, 75), (87.5, 75), (75, 62.5)]))


def test_a_triangle_out_of_view_leaves_nothing():
    steps = vd.explain(triangle((9, 0, -2), (10, 0, -2), (9, 1, -2)), CAMERA)
    assert (steps.clipped_by, steps.pixels.shape) == (("right",), (0, 2))
    assert "    nothing" in str(steps)


@pytest.mark.parametrize("seed", range(24))
def test_it_agrees_with_the_renderer(seed):
    random = np.random.default_rng(seed)
    material = vd.Unlit(cull=("back", "front")[seed % 2], front=("ccw", "cw")[seed // 2 % 2])
    mesh, scene = triangle(*random.uniform(-3, 3, (3, 3))), vd.Scene()
    node = scene.add(mesh, material=material, position=(0, 0, -2), scale=((1, -1)[seed // 4 % 2], 1, 1))
    steps = vd.explain(node, CAMERA, (200, 200))
    with warnings.catch_warnings(action="ignore"):  # some frames show nothing
        covered = np.count_nonzero(vd.render(scene, CAMERA, size=(200, 200), outputs="depth").depth)
    x, y = steps.pixels.T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    assert covered == pytest.approx(0 if steps.is_culled else area, abs=40)


def test_refusals():
    scene = vd.Scene()
    cube, lines = scene.add(vd.box()), scene.add(vd.axes())
    for arguments, message in [((scene,), "shows 2"), ((lines,), "a mesh"), ((cube, None, None, 12), "0 to 11")]:
        with pytest.raises(vd.SceneError, match=message):
            vd.explain(*arguments)
