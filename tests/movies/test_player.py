"""A folder's index.html, in headless Chromium."""

from playwright.sync_api import expect

import veduta as vd
from tests.viewer.conftest import chromium, closing, new_tab  # noqa: F401


def test_it_plays_and_can_be_dragged(tmp_path, new_tab):  # noqa: F811
    vd.turntable(vd.box(), size=(400, 300), fps=2).save(tmp_path)
    tab = new_tab(reduced_motion="reduce")  # so that it waits to be started
    tab.goto((tmp_path / "index.html").as_uri())
    shown = tab.locator("img:visible")
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [400] * 8

    tab.mouse.move(400, 250)
    tab.mouse.down()
    tab.mouse.move(300, 250)  # a quarter of its width
    tab.mouse.up()
    tab.mouse.move(500, 250)
    expect(shown).to_have_attribute("src", "frame06.png")
    tab.keyboard.press("ArrowRight")
    expect(shown).to_have_attribute("src", "frame07.png")

    tab.get_by_role("button", name="Play").click()
    tab.wait_for_function("document.querySelector('.shown').src.endsWith('frame01.png')")
