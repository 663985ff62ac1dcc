import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

import veduta as vd
from tests.viewer.visiting import CAMERA, Visitor, connect


@pytest.fixture(scope="package", autouse=True)
def compiled():
    """Compile before anything waits for a frame."""
    vd.render(vd.box(), size=(8, 8), outputs=("color", "depth", "normal", "position"))
    vd.render(vd.box(), size=(8, 8), engine="ray", ground="shadow")


@pytest.fixture
def scene():
    """A red unit cube, which fills the middle of CAMERA's view."""
    scene = vd.Scene()
    scene.add(vd.box(), material=vd.Unlit("red"), name="cube")
    return scene


@pytest.fixture
def closing():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def viewer(scene, closing):
    return closing(vd.Viewer(scene, CAMERA))


@pytest.fixture
def visit(closing):
    """Join a viewer as a page of 80x60 would."""

    def visit(viewer):
        visitor = Visitor(closing(connect(viewer.url)))
        visitor.send("window", width=80, height=60, ratio=1, backdrop="#ffffff")
        return visitor

    return visit


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("VEDUTA_REQUIRE_ALL_TESTS") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_tab(chromium, closing):
    """Make a tab. An error in one of its scripts fails the test."""
    errors = []

    def new_tab(**options):
        tab = closing(chromium.new_context(viewport={"width": 800, "height": 600}, **options)).new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        return tab

    yield new_tab
    assert errors == []
