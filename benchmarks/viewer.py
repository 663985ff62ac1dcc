"""Frames a second that reach the screen in headless Chromium, which shares the cores, while a model is orbited."""

import shutil

import veduta as vd
from benchmarks.report import Report
from benchmarks.settings import Settings, assets

NAMES = ["viewer-helmet"]
SIZE = (1280, 720)
_TIMED_FRAMES = 5  # times the `--frames` of other cases, since these are counted rather than timed one by one

# Moves the pressed pointer at each of the browser's frames, and counts only those that bring a new picture.
_ORBIT = """async (frames) => {
  const canvas = document.querySelector("canvas");
  let [x, shown, count, start] = [400, -10, null, 0];
  while (shown < frames) {
    const move = { bubbles: true, pointerId: 1, buttons: 1, clientX: (x += 5), clientY: 400 };
    canvas.dispatchEvent(new PointerEvent("pointermove", move));
    await new Promise(requestAnimationFrame);
    if (canvas.dataset.count !== count && ++shown === 0) start = performance.now();
    count = canvas.dataset.count;
  }
  return frames / (performance.now() - start) * 1000;
}"""


def run(names: list[str], settings: Settings) -> Report:
    """Time the one case. The size is fixed, so the viewer cannot gain speed by lowering it."""
    from playwright.sync_api import sync_playwright

    report = Report("The viewer at 1280x720, orbiting", ["case", "frames/s", "samples"])
    scene = vd.load(assets() / "bench/DamagedHelmet.glb")
    with vd.Viewer(scene, size=SIZE) as viewer, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 800})
        page.goto(viewer.url)
        page.wait_for_selector("canvas[data-moving=false]", timeout=0)
        page.mouse.move(400, 400)
        page.mouse.down()
        rate = page.evaluate(_ORBIT, _TIMED_FRAMES * settings.frames)
        samples = page.locator(".vd-figures :text('spp')").inner_text().removesuffix(" spp")
        if settings.pictures:
            page.screenshot(path=settings.pictures / f"{names[0]}.png")
    report.row(names[0], f"{rate:.1f}", samples, report.at_least(30, rate, " a second"))
    return report
