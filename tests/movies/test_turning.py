import numpy as np
import pytest

import veduta as vd


def lopsided(up="+y"):
    scene = vd.Scene(up=up)
    scene.add(vd.box((4, 0.5, 0.3)), position=(10, 20, 30))
    scene.add(vd.sphere(0.6, segments=12), position=(12, 21, 31), id=7)
    return scene


@pytest.mark.parametrize("turn", ["model", "camera"])
@pytest.mark.parametrize(("up", "size"), [("+y", (160, 60)), ("+z", (60, 160)), ("-x", (100, 100))])
def test_the_framing_fits_every_frame_snugly(turn, up, size):
    movie = vd.turntable(lopsided(up), frames=12, turn=turn, size=size, outputs="depth")
    rows, columns = np.any([frame.depth > 0 for frame in movie], axis=0).nonzero()
    low, high = np.array([columns.min(), rows.min()]) / size, (np.array([columns.max(), rows.max()]) + 1) / size
    assert (high - low).max() == pytest.approx(0.9, abs=0.035)
    assert (low + high) / 2 == pytest.approx((0.5, 0.5), abs=0.035)


@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_both_ways_of_turning_show_the_same_shapes(engine):
    options = {"frames": 5, "size": (64, 64), "outputs": "object_id", "engine": engine}
    model, camera = (vd.turntable(lopsided(), turn=turn, **options) for turn in ("model", "camera"))
    for turned, circled in zip(model, camera, strict=True):
        assert (turned.object_id != circled.object_id).sum() <= 2
        assert np.array_equal(turned.camera.eye, model[0].camera.eye)
    assert set(model[0].object_id.flat) == {0, 1, 7}


def test_lights_stay_put_while_the_model_turns_counter_clockwise():
    scene = vd.Scene(ambient=0, linear_light=False)
    colors = np.repeat([(0, 0, 1.0), (1, 0, 0), (0, 0, 0), (0, 0, 0), (0, 1, 0), (0, 0, 0)], 2, axis=0)
    cube = scene.add(vd.Mesh(vd.box().vertices, vd.box().faces, face_colors=colors))
    cube.add(vd.DirectionalLight((0, 0, -1)))
    camera, before = vd.Camera.look_at((0, 0, 4), (0, 0, 0)), scene.flatten()

    def middles(turn):
        movie = vd.turntable(scene, camera, frames=4, turn=turn, size=(9, 9))
        return [movie[index].color[4, 4, :3].tolist() for index in (0, 1, -1)]

    assert middles("model") == [[0, 255, 0], [255, 0, 0], [0, 0, 255]]  # +Z, then -X, and last +X
    assert middles("camera") == [[0, 255, 0], [0, 0, 0], [0, 0, 0]]
    assert scene.flatten() is before


def test_the_axis_goes_through_center():
    camera = vd.Camera.orthographic((0, 0, 9), (0, 0, 0), height=10)
    frame = vd.turntable(vd.box(), camera, frames=2, center=(1.25, 0, 0), size=(10, 10), outputs="position")[1]
    assert frame.position[4, 7, 0] == pytest.approx(2.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": 0}, "frames"),
        ({"turn": "lights"}, "turn"),
        ({"fps": 0}, "fps"),
        ({"size": 5}, "size"),
        ({"camera": "front"}, "camera"),
        ({"camera": vd.Camera.look_at((0, 0, 3), (0, 0, 0)), "fov": 20}, "either a camera, or fov"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(vd.SceneError, match=message):
        vd.turntable(vd.box(), **options)
