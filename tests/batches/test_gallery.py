"""A batch's index.html, in headless Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import veduta as vd
from tests.batches.rigs import write_box
from tests.viewer.conftest import chromium, closing, new_tab  # noqa: F401
from veduta.batches.gallery import gallery_page
from veduta.batches.manifest import Result

ODD = "<!--<script><img src=x onerror=oops()> #1 50% $data?"
ALL_LOADED = "[...document.images].every(image => image.naturalWidth === 32)"


def test_names_stay_text_and_every_picture_loads(batch, new_tab):  # noqa: F811
    write_box(f"models/{ODD}.obj")
    Path("models/<").mkdir()
    Path("models/</script><b>junk.glb").write_text("junk")
    with pytest.warns(vd.VedutaWarning):
        done = batch("models", "<i>out", outputs=("color", "normal", "depth"))
    tab = new_tab()
    tab.goto(done.gallery.resolve().as_uri())
    expect(tab.locator("h1")).to_have_text("<i>out")
    expect(tab.locator("#counts")).to_have_text("4 rendered, 1 failed")
    expect(tab.locator(".card > span")).to_have_text([ODD, "</script><b>junkFailed", "a", "b", "c"])
    tab.wait_for_function(ALL_LOADED)

    tab.locator(".card img").first.hover(position={"x": 150, "y": 50})
    assert tab.locator(".card img").first.get_attribute("src").endswith("/001.png")
    tab.locator(".card").first.click()
    expect(tab.locator("#pictures small")).to_have_text(["000.png", "000_normal.png", "001.png", "001_normal.png"])
    tab.wait_for_function(ALL_LOADED)
    tab.keyboard.press("Escape")
    tab.get_by_label("Show").select_option("failed")
    expect(tab.locator(".card")).to_contain_text("the JSON is not valid")


def test_a_batch_without_colour_shows_previews(batch, new_tab):  # noqa: F811
    tab = new_tab()
    tab.goto(batch("models", "out", outputs="depth").gallery.resolve().as_uri())
    expect(tab.locator(".card img")).to_have_count(3)
    tab.wait_for_function(ALL_LOADED)


def test_a_large_batch_is_shown_in_parts_and_can_be_searched(tmp_path, new_tab):  # noqa: F811
    (tmp_path / "index.html").write_bytes(gallery_page("large", [Result(f"m{n:05}", "") for n in range(20_000)]))
    tab = new_tab()
    tab.goto((tmp_path / "index.html").as_uri())
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator(".card")).to_have_count(400)
    tab.get_by_label("Find by name").fill("M1999")
    expect(tab.locator(".card")).to_have_count(10)
