from contextlib import ExitStack
from threading import Thread

import numpy as np
import pytest
from PIL import Image

import veduta as vd
import veduta.pyrender as p
from benchmarks.raster.suite import psnr
from tests.pyrender.programs import at, ball, draw, matte, ring, studio
from tests.viewer.visiting import Visitor, connect, decode, middle, until


@pytest.fixture
def show(monkeypatch):
    """Open a viewer in a thread, and join it as a page would."""
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    draw(p, studio(p, p.Mesh.from_trimesh(ball())))  # compile before anything waits for a frame
    with ExitStack() as stack:

        def show(scene, **options):
            viewer = p.Viewer(scene, run_in_thread=True, **options)
            stack.callback(viewer.close_external)
            visitor = Visitor(stack.enter_context(connect(viewer.url)))
            visitor.send("window", width=80, height=60, ratio=1, backdrop="#ffffff")
            return viewer, visitor

        yield show


def unlit_ball():
    scene = p.Scene(bg_color=(0.0, 0.0, 1.0))
    return scene, scene.add(p.Mesh.from_trimesh(ball(), matte(p, baseColorFactor=(1.0, 0.0, 0.0))))


def test_it_shows_what_the_renderer_draws_from_the_scene_s_camera(show):
    scene = studio(p, p.Mesh.from_trimesh(ring(), matte(p)))
    _, visitor = show(scene, viewport_size=(240, 180))
    assert psnr(visitor.saved()[..., :3], draw(p, scene, 0)[0]) > 35


def test_its_lights_follow_the_camera_and_edits_show(show):
    scene, node = unlit_ball()
    viewer, visitor = show(scene, use_raymond_lighting=True)
    assert middle(visitor.saved())[0] > 200
    viewer.window.camera = vd.Camera.look_at((-2, 0, -2), (0, 0, 0))
    visitor.next("frame", lambda _: viewer.window.scene.find("lights").children[0].matrix[0, 2] < 0)
    assert middle(visitor.saved())[0] > 200
    with viewer.render_lock:
        scene.set_pose(node, at(0, 50, 0))
    visitor.next("frame", lambda frame: frame["bytes"] and middle(decode(frame["bytes"]))[0] < 50)
    assert middle(visitor.saved())[:3] == [0, 0, 255]
    assert scene.nodes == {node}


def test_a_scene_at_rest_is_left_alone(show):
    viewer, visitor = show(unlit_ball()[0], use_direct_lighting=True, show_world_axis=True, show_mesh_axes=True)
    flat = viewer.window.scene.flatten()
    visitor.picture()
    assert viewer.window.scene.flatten() is flat


def test_keys_call_back_and_q_closes(show):
    calls = []
    keys = {"A": lambda viewer: calls.append(viewer), "b": (lambda _, x, y: calls.append(x + y), [1], {"y": 2})}
    viewer, visitor = show(unlit_ball()[0], registered_keys=keys)
    assert viewer.is_active
    for key in "abq":
        visitor.send("key", key=key)
    until(lambda: not viewer.is_active)
    assert calls == [viewer, 3]


def test_it_can_be_closed_while_the_lock_is_held(show):
    viewer, visitor = show(unlit_ball()[0])
    visitor.next("frame")
    with viewer.render_lock:
        viewer.close_external()
    assert not viewer.is_active


def test_a_recorded_turn_is_saved(show, tmp_path):
    scene = studio(p, p.Mesh.from_trimesh(ring(), matte(p)))
    viewer, visitor = show(scene, viewport_size=(40, 30), rotate=True, rotate_axis=(0, 1, 0), record=True)
    visitor.next("frame", lambda _: len(viewer._recording) > 3)
    viewer.close_external()
    eye = viewer.window.camera.eye
    np.testing.assert_allclose([eye[1], np.hypot(eye[0], eye[2])], [1, np.hypot(0.8, 3.2)], atol=1e-5)
    viewer.save_gif(tmp_path / "turn.gif")
    with Image.open(tmp_path / "turn.gif") as gif:
        assert gif.size == (40, 30) and gif.n_frames > 1


def test_without_a_thread_it_returns_once_it_is_closed(monkeypatch):
    urls = []
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr("webbrowser.open", urls.append)
    program = Thread(target=p.Viewer, args=[unlit_ball()[0]], daemon=True)
    program.start()
    until(lambda: urls)
    with connect(urls[0]) as socket:
        assert program.is_alive()
        Visitor(socket).send("key", key="q")
        until(lambda: not program.is_alive())
