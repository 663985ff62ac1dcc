"""Each demo's controls, in headless Chromium."""

# ruff: noqa: F811
import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

import veduta as vd
from tests.viewer.conftest import chromium, closing, new_tab  # noqa: F401
from tests.viewer.visiting import until
from veduta.demos import arm, box, fly, spheres, triangle


@pytest.fixture
def browse(new_tab, closing):
    def browse(viewer):
        tab = new_tab()
        tab.goto(closing(viewer).url)
        tab.wait_for_selector("canvas[data-count]", timeout=120_000)  # the first frame may have to compile
        return viewer, tab

    return browse


def turns(node, axis, degrees):
    until(lambda: node.rotation == approx(vd.axis_angle(axis, degrees)))


def test_triangle(browse):
    viewer, tab = browse(triangle.viewer(5, (1, 1, 0)))
    for key, degrees in [("a", 15), ("a", 25), ("d", 15)]:
        tab.keyboard.press(key)
        turns(viewer.scene.find("triangle"), (1, 1, 0), degrees)
    until(lambda: tab.get_by_text(f"frame {viewer.frame_count}", exact=True).is_visible())
    tab.keyboard.press("Escape")
    until(viewer._session.closed.is_set)


def test_box(browse):
    viewer, tab = browse(box.viewer())
    tab.get_by_role("slider").fill("3")
    turns(viewer.scene.find("box"), (0, 1, 0), 135)


def test_fly(browse):
    viewer, tab = browse(fly.viewer())
    tab.keyboard.down("s")
    until(lambda: viewer.camera.eye[2] > 3.1)
    tab.keyboard.up("s")
    assert (*viewer.camera.eye[:2], viewer.camera.near, viewer.camera.far) == approx((0, 0, 0.1, 100))
    tab.keyboard.press("Escape")
    until(viewer._session.closed.is_set)


def test_arm(browse):
    viewer, tab = browse(arm.viewer())
    shader = viewer.scene.find("cube").material
    for slider, joint, degrees in zip(tab.get_by_role("slider").all(), ("shoulder", "elbow"), (30, -70), strict=True):
        slider.fill(str(degrees))
        turns(viewer.scene.find(joint), (0, 0, 1), degrees)

    tab.get_by_role("button", name="Stop").click()
    expect(tab.get_by_role("button", name="Rotate")).to_be_visible()
    stopped = shader.uniforms["spin"]
    for menu, choice in zip(tab.get_by_role("combobox").all(), ("flat", "both", "cw"), strict=True):
        menu.select_option(choice)
    until(lambda: (shader.shading, shader.cull, shader.front) == ("flat", "both", "cw"))
    assert shader.uniforms["spin"] is stopped
    tab.get_by_role("button", name="Rotate").click()
    until(lambda: not np.allclose(shader.uniforms["spin"], stopped))


def test_the_arms_cube_turns_ninety_degrees_a_second():
    with arm.viewer() as viewer:
        (spin,) = viewer._stage.frame_callbacks
        for seconds in (0.25, 0.05, 0.7):
            spin(seconds)
        assert vd.transform.apply(viewer.scene.find("cube").material.uniforms["spin"], (0, 0, 1)) == approx((1, 0, 0))


def test_spheres(browse):
    viewer, tab = browse(spheres.viewer(size=(80, 60)))
    material = viewer.scene.flatten().layout.materials[0]
    tab.get_by_role("slider").fill("0")
    for menu, choice in zip(tab.get_by_role("combobox").all(), ("phong", "surface"), strict=True):
        menu.select_option(choice)
    until(lambda: (viewer.options["bounces"], material.highlight, material.mirror) == (0, "phong", "surface"))
