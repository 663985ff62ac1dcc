import threading
from queue import SimpleQueue
from types import SimpleNamespace

from pytest import approx

import veduta as vd
from tests.viewer.visiting import PATIENCE, decode, middle, unpack, until

# What anywidget does for a widget, with the test in place of the kernel.
HOST = """async (source) => {
  const widget = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  const model = { send: (content) => toKernel(content), on: (_, hear) => (window.hear = hear) };
  widget.default.render({ model, el: document.body.appendChild(document.createElement("div")) });
}"""
DELIVER = "([content, bytes]) => hear(content, [new DataView(new Uint8Array(bytes).buffer)])"


def outbox_of(widget):
    outbox = SimpleQueue()
    widget.send = lambda content, buffers: outbox.put((content, *buffers))
    return outbox


def test_the_widget_works_in_a_browser_without_a_port(viewer, new_tab):
    widget, tab = viewer.widget, new_tab()
    outbox = outbox_of(widget)

    def relay(seconds):
        while not outbox.empty():
            content, packet = outbox.get()
            tab.evaluate(DELIVER, [content, list(packet)])
        tab.wait_for_timeout(seconds * 1000)

    tab.expose_function("toKernel", lambda content: widget._handle_custom_msg(content, []))
    tab.add_style_tag(content=widget._css)
    tab.evaluate(HOST, widget._esm)
    until(tab.locator("canvas[data-moving=false]").count, relay)
    assert middle(decode(tab.locator("canvas").screenshot()))[:3] == [255, 0, 0]
    tab.mouse.move(200, 300)
    tab.mouse.wheel(0, 100)
    until(lambda: viewer.camera.eye[2] == approx(3.45), relay)
    assert "veduta-http" not in [thread.name for thread in threading.enumerate()]


def test_edits_show_while_a_running_cell_keeps_the_page_unheard(viewer):
    outbox, counts = outbox_of(viewer.widget), set()
    viewer.widget._handle_custom_msg({"view": "first", "event": "open"}, [])

    def edit_and_count():
        viewer.scene.find("cube").translate((0, 0, -0.001))
        while not outbox.empty():
            counts.add(unpack(outbox.get(timeout=PATIENCE)[1]).get("count"))
        return len(counts) > 6

    until(edit_and_count)


def test_view_in_a_notebook_returns_a_widget_at_once(monkeypatch, closing, capsys):
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=None))
    data, *_ = closing(vd.view(vd.box()))._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert capsys.readouterr().out == ""
