"""A program's side of the viewer, with a bare socket for the page."""

import sys
import threading
import time

import numpy as np
import pytest
from pytest import approx

import veduta as vd
from tests.viewer.visiting import BLUE, CAMERA, CLEAR, PATIENCE, RED, middle, until


def test_the_picture_at_rest_is_exactly_what_render_gives(scene, closing, visit):
    scene.add(vd.sphere(), position=(0.5, 0, 0))
    page = visit(closing(vd.Viewer(scene, CAMERA, size=(64, 48), samples=4, exposure=0.5)))
    assert np.array_equal(page.picture(), vd.render(scene, CAMERA, size=(64, 48), exposure=0.5).color)


@pytest.mark.parametrize(
    ("edit", "color"),
    [
        (lambda cube: setattr(cube.material, "color", "blue"), BLUE),
        (lambda cube: cube.add(vd.sphere(0.3), position=(0, 0, 1), material=vd.Unlit("blue")), BLUE),
        (lambda cube: setattr(cube, "position", (1, 0, 0)), CLEAR),
        (lambda cube: setattr(cube.thing, "vertices", cube.thing.vertices + 1), CLEAR),
        (lambda cube: cube.remove(), CLEAR),
    ],
)
def test_edits_show_unasked(viewer, visit, edit, color):
    page = visit(viewer)
    assert middle(page.picture()) == RED
    edit(viewer.scene.find("cube"))
    until(lambda: middle(page.picture()) == color)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the processor clocks of threads")
def test_an_idle_viewer_uses_no_processor_time(viewer, visit):
    page = visit(viewer)
    page.next("frame", lambda frame: frame["samples"] == 16)
    threads = [thread for thread in threading.enumerate() if thread.name.startswith("veduta")]
    clocks = [time.pthread_getcpuclockid(thread.ident) for thread in threads]

    def all_sleep():
        before = [*map(time.clock_gettime_ns, clocks)]
        time.sleep(0.3)
        return before == [*map(time.clock_gettime_ns, clocks)]

    assert len(threads) >= 3
    until(all_sleep)


def test_controls_call_back_with_pythons_own_values(viewer, visit):
    heard, options = [], [None, ("a", "tuple")]
    handles = [
        viewer.slider("Count", 0, 10, 3, heard.append, step=1),
        viewer.checkbox("On", False, heard.append),
        viewer.choice("Which", options, None, heard.append),
        viewer.button("Go", lambda: heard.append("go")),
    ]
    page = visit(viewer)
    for index, value in [(0, 7.0), (1, True), (2, 1), (3, True), (3, True), (99, True)]:
        page.send("control", index=index, value=value)
    page.saved()
    assert repr(heard) == "[7, True, ('a', 'tuple'), 'go', 'go']"
    assert [handle.value for handle in handles[:3]] == heard[:3]


def test_assigning_to_a_handle_updates_the_page_and_calls_nothing(viewer, visit):
    heard = []
    slider, page = viewer.slider("Old", 0, 1, 0, heard.append), visit(viewer)
    with viewer.paused():
        slider.label, slider.value = "New", 0.5
    (shown,) = page.next("controls", lambda message: message["controls"][0]["label"] == "New")["controls"]
    assert (shown["value"], heard) == (0.5, [])


def test_a_slow_callback_skips_to_the_newest_value(viewer, visit):
    heard, page = [], visit(viewer)
    viewer.slider("X", 0, 100, 0, lambda value: (heard.append(value), time.sleep(0.1)))
    for value in range(101):
        page.send("control", index=0, value=value)
    until(lambda: heard[-1:] == [100])
    assert len(heard) < 50


def test_an_exception_is_shown_from_the_users_own_line_and_the_viewer_lives_on(viewer, visit, capsys):
    viewer.on_key("x", lambda: 1 / 0)
    page = visit(viewer)
    page.send("key", key="x")
    error = page.next("error")
    assert error["summary"] == "ZeroDivisionError: division by zero"
    assert __file__ in error["details"].splitlines()[1]
    assert middle(page.saved()) == RED
    assert capsys.readouterr().err == error["details"]


def test_an_exception_in_every_frame_is_reported_once(viewer, visit, capsys):
    page = visit(viewer)
    page.saved()
    viewer.on_frame(lambda seconds: 1 / 0)
    viewer.on_frame(lambda seconds: [][0])
    page.next("frame", lambda frame: frame["count"] > 10)
    assert capsys.readouterr().err.count("Traceback") == 2


def test_a_bad_option_is_shown_and_can_be_mended(viewer, visit):
    viewer.options["exposure"] = -1
    page = visit(viewer)
    assert "exposure" in page.next("error")["summary"]
    del viewer.options["exposure"]
    assert middle(page.picture()) == RED


def test_frame_callbacks_get_the_time_since_the_last_until_they_are_stopped(viewer, visit):
    steps = []
    stop = viewer.on_frame(lambda seconds: steps.append((seconds, time.monotonic())))
    page = visit(viewer)
    page.next("frame", lambda frame: frame["count"] >= 10)
    with viewer.paused():
        stop()
        stop()
        seconds, times = np.transpose(steps)
    assert seconds[0] == 0 and (seconds[1:] > 0).all() and seconds.sum() == approx(np.ptp(times), abs=0.25)
    page.saved()
    assert len(steps) == len(seconds)


@pytest.mark.parametrize("ending", ["close", "exit"])
def test_a_callback_can_end_a_blocking_viewer(viewer, visit, capsys, ending):
    viewer.on_key("Escape", viewer.close if ending == "close" else sys.exit)
    page = visit(viewer)
    showing = threading.Thread(target=viewer.show, kwargs={"open_browser": False})
    showing.start()
    page.send("key", key="Escape")
    showing.join(PATIENCE)
    assert not showing.is_alive() and viewer.url in capsys.readouterr().out


def test_closing_while_paused_does_not_wait_for_itself(viewer, visit):
    visit(viewer).saved()
    with viewer.paused():
        viewer.scene.background = "blue"
        viewer.close()
    with pytest.raises(vd.VedutaError, match="closed"):
        viewer.widget  # noqa: B018


def test_without_controls_the_camera_stays(scene, closing, visit):
    viewer = closing(vd.Viewer(scene, CAMERA, controls=None))
    page = visit(viewer)
    page.send("mode", value="orbit")
    page.send("drag", dx=50, dy=0)
    page.saved()
    assert viewer.camera is CAMERA


def test_a_page_that_leaves_lets_go_of_its_keys(scene, closing, visit):
    viewer = closing(vd.Viewer(scene, CAMERA, controls="fly"))
    page = visit(viewer)
    page.send("hold", keys="s")
    page.next("frame", lambda frame: frame["count"] > 5)
    page.socket.close()
    assert viewer.camera.eye[2] > 3
    assert middle(visit(viewer).picture()) == RED  # a picture comes to rest only if the camera does


@pytest.mark.parametrize(
    ("mistake", "culprit"),
    [
        (lambda viewer: vd.Viewer("helmet.glb"), "load"),
        (lambda viewer: vd.Viewer(vd.box(), (0, 0, 3)), "camera"),
        (lambda viewer: vd.Viewer(vd.box(), controls="walk"), "controls"),
        (lambda viewer: vd.Viewer(vd.box(), engine="gpu"), "engine"),
        (lambda viewer: vd.Viewer(vd.box(), shadow=True), "shadows"),
        (lambda viewer: vd.Viewer(vd.box(), size=(0, 5)), "size"),
        (lambda viewer: viewer.slider("X", 1, 1, 1, print), "high"),
        (lambda viewer: viewer.slider("X", 0, 1, 2, print), "value"),
        (lambda viewer: viewer.choice("X", ["a"], "b", print), "value"),
        (lambda viewer: viewer.button("X", None), "on_click"),
    ],
)
def test_mistakes_are_refused_at_once(viewer, mistake, culprit):
    with pytest.raises(vd.SceneError, match=culprit):
        mistake(viewer)


@pytest.mark.parametrize("options", [list(np.eye(3)), [1, True, 1.0], ["up", np.ones(3), None]])
def test_a_choice_tells_apart_options_that_cannot_be_compared_or_are_equal(viewer, options):
    heard = []
    choice = viewer.choice("Axis", options, options[2], heard.append)
    choice.operate(1)
    assert heard[0] is options[1] and choice.describe()["value"] == 1


def test_numpy_s_integers_make_a_slider_of_integers(viewer):
    assert type(viewer.slider("Row", np.int64(0), 9, 3, print, step=np.int32(1)).value) is int
