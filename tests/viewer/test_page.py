"""End to end, in headless Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

import veduta as vd
from tests.viewer.visiting import CAMERA, RED, decode, middle, until
from veduta.viewer.outline import MOST_ROWS

X, Y = 260, 340  # near the middle of the picture
MARKUP = "<img src=x onerror='window.ran = true'>"
KEEP_SOCKET = "WebSocket = class extends WebSocket { constructor(url) { super(url); window.socket = this; } }"


@pytest.fixture
def browse(new_tab):
    def browse(viewer, **options):
        tab = new_tab(**options)
        tab.add_init_script(KEEP_SOCKET)
        tab.goto(viewer.url)
        tab.wait_for_selector("canvas[data-moving=false]")
        return tab

    return browse


def on_screen(tab):
    return decode(tab.screenshot(clip={"x": X, "y": Y, "width": 1, "height": 1}))[0, 0, :3].tolist()


def drag(tab, dx, dy, button="left"):
    tab.mouse.move(X, Y)
    tab.mouse.down(button=button)
    tab.mouse.move(X + dx, Y + dy, steps=3)
    tab.mouse.up(button=button)


def arrives(viewer, eye):
    until(lambda: viewer.camera.eye == approx(eye, abs=1e-3))


def test_drag_wheel_pan_and_frame_all(viewer, browse):
    tab = browse(viewer)
    assert on_screen(tab) == [255, 0, 0]
    drag(tab, 225, 0)
    arrives(viewer, (-3, 0, 0))
    tab.mouse.wheel(0, 200)
    arrives(viewer, (-3 * 1.15**2, 0, 0))
    drag(tab, 0, 200, "right")
    until(lambda: on_screen(tab) != [255, 0, 0])
    assert viewer.camera.eye[1] > 1
    tab.keyboard.press("f")
    until(lambda: on_screen(tab) == [255, 0, 0])
    expect(tab.get_by_text("Click a surface")).to_be_visible()  # no drag was taken for a click


def test_one_finger_orbits_and_two_zoom(viewer, browse):
    tab = browse(viewer, has_touch=True)
    session = tab.context.new_cdp_session(tab)

    def swipe(starts, ends):
        for kind, places in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
            points = [{"x": x, "y": Y, "id": finger} for finger, x in enumerate(places)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    swipe([100], [325])
    arrives(viewer, (-3, 0, 0))
    swipe([200, 300], [150, 350])
    until(lambda: viewer.camera.eye[0] == approx(-1.5))


def test_flying_with_keys_a_locked_pointer_and_the_wheel(scene, closing, browse):
    viewer = closing(vd.Viewer(scene, CAMERA, controls="fly", speed=1))
    tab = browse(viewer)
    for key in "sd":
        tab.keyboard.down(key)
    until(lambda: viewer.camera.eye[0] > 0.1 and viewer.camera.eye[2] > 3.1)
    for key in "sd":
        tab.keyboard.up(key)
    tab.wait_for_selector("canvas[data-moving=false]")
    tab.mouse.move(X, Y)
    tab.mouse.wheel(0, -500)
    until(lambda: viewer.camera.matrices()[1][1, 1] == approx(1 / np.tan(np.radians(20))))

    tab.mouse.click(X, Y)
    tab.wait_for_selector(".vd-locked")
    tab.mouse.move(X + 50, Y)  # the first event must not turn the camera
    tab.mouse.move(X + 250, Y)
    until(lambda: viewer.camera.forward == approx([np.sin(np.radians(10)), 0, -np.cos(np.radians(10))]))


def test_the_programs_controls_and_keys(viewer, browse):
    heard = []
    slider = viewer.slider("Angle", -90, 90, 0, heard.append, step=5)
    viewer.checkbox("Smooth", True, heard.append)
    viewer.choice("Faces", ["front", "back"], "front", heard.append)
    button = viewer.button("Rotate", lambda: setattr(button, "label", "Stop"))
    viewer.text("Triangles", 12)
    viewer.on_key("a", lambda: heard.append("a"))
    tab = browse(viewer)

    tab.keyboard.press("a")
    tab.get_by_label("Angle").press("ArrowRight")
    tab.get_by_label("Smooth").click()
    tab.get_by_role("combobox").select_option("back")
    tab.get_by_role("button", name="Rotate").click()
    expect(tab.get_by_role("button", name="Stop")).to_be_visible()
    assert heard == ["a", 5, False, "back"]

    box = tab.get_by_label("Angle").bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10)
    tab.mouse.down()
    tab.mouse.move(box["x"] - 50, box["y"], steps=5)
    tab.mouse.up()
    until(lambda: slider.value == -90)
    slider.value = 45
    expect(tab.get_by_label("Angle")).to_have_value("45")
    expect(tab.locator(".vd-panel .vd-value")).to_have_text(["45", "12"])


def test_picking_hiding_and_folding(viewer, browse):
    viewer.scene.find("cube").parent = viewer.scene.add(name="shelf")
    tab = browse(viewer)
    tab.get_by_label("Fold shelf").click()
    expect(tab.get_by_role("treeitem")).to_have_count(1)
    tab.mouse.click(X, Y)
    expect(tab.get_by_role("treeitem", selected=True)).to_contain_text("cube")
    expect(tab.locator(".vd-picked")).to_contain_text(", 0.5")
    tab.mouse.dblclick(X + 50, Y)
    until(lambda: viewer.camera.eye[0] > 0.1)
    tab.get_by_label("Hide shelf").click()
    until(lambda: on_screen(tab) != [255, 0, 0])
    assert not viewer.scene.find("shelf").visible


@pytest.mark.parametrize("others", [100, MOST_ROWS + 100])
def test_a_pick_scrolls_a_long_tree_and_not_the_panel(viewer, browse, others):
    for _ in range(others):
        viewer.scene.add()
    viewer.scene.find("cube").parent = viewer.scene  # now it is the last
    tab = browse(viewer)
    tab.mouse.click(X, Y)
    tab.wait_for_selector("[aria-selected=true]")  # a failed try of `expect` would describe all the rows, slowly
    expect(tab.locator("[aria-selected=true]")).to_be_in_viewport()
    expect(tab.locator(".vd-picked")).to_be_in_viewport()


def test_saving_and_copying_the_camera(scene, closing, browse):
    tab = browse(closing(vd.Viewer(scene, CAMERA, title="cube.glb", size=(64, 48))), permissions=["clipboard-read"])
    with tab.expect_download() as download:
        tab.get_by_label("Save a picture").click()
    pixels = decode(download.value.path().read_bytes())
    assert (download.value.suggested_filename, pixels.shape, middle(pixels)) == ("cube.png", (48, 64, 4), RED)
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.get_by_label("Copy the camera").click()
    tab.get_by_text("Copied").wait_for()
    assert eval(tab.evaluate("navigator.clipboard.readText()"), {"vd": vd}).eye == approx([0, 0, 3])


def test_the_picture_follows_the_window_its_pixel_ratio_and_its_theme(viewer, browse):
    viewer.scene.find("cube").position = (1, 0, 0)
    tab = browse(viewer, device_scale_factor=2, color_scheme="dark")
    expect(tab.locator("canvas")).to_have_attribute("width", "1040")
    tab.get_by_label("Show or hide the panel").click()
    tab.set_viewport_size({"width": 700, "height": 500})
    expect(tab.locator("canvas")).to_have_attribute("width", "1400")
    assert max(on_screen(tab)) < 50
    tab.get_by_label("Switch between light and dark").click()
    until(lambda: min(on_screen(tab)) > 200)


def test_text_stays_text(scene, closing, browse):
    def fail():
        raise ValueError(MARKUP)

    scene.find("cube").name = MARKUP
    viewer = closing(vd.Viewer(scene, CAMERA, title=MARKUP))
    viewer.choice(MARKUP, [MARKUP], MARKUP, print)
    viewer.text("Text", MARKUP)
    viewer.on_key("x", fail)
    tab = browse(viewer)
    tab.mouse.click(X, Y)
    tab.keyboard.press("x")
    for place in (".vd-title", ".vd-node", ".vd-picked", ".vd-error", ".vd-panel .vd-menu"):
        expect(tab.locator(place)).to_contain_text(MARKUP)
    assert (tab.title(), tab.locator("img").count(), tab.evaluate("window.ran")) == (MARKUP, 0, None)


def test_a_page_reconnects_catches_up_and_notices_the_end(viewer, browse):
    viewer.slider("X", 0, 1, 0, print)
    tab = browse(viewer)
    with tab.expect_websocket():
        tab.evaluate("socket.close()")
        viewer.scene.find("cube").material.color = "blue"
    until(lambda: on_screen(tab) == [0, 0, 255])
    drag(tab, 225, 0)
    arrives(viewer, (-3, 0, 0))
    expect(tab.get_by_role("slider")).to_have_count(1)
    viewer.close()
    expect(tab.get_by_role("status")).to_have_text("The viewer has closed")
