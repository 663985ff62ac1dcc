"""`Viewer` and `view`: what a program sees of the viewer."""

from __future__ import annotations

import atexit
import os
import sys
import webbrowser
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import contextmanager, suppress
from threading import get_ident
from typing import TYPE_CHECKING, Any, Self

import veduta as vd
from veduta.arguments import as_integer, as_size, as_text
from veduta.scene.graph import as_scene
from veduta.viewer.controls import Button, Checkbox, Choice, Control, Slider, Text, as_callback
from veduta.viewer.navigation import Navigation
from veduta.viewer.session import Session
from veduta.viewer.stage import Stage

if TYPE_CHECKING:
    from veduta.viewer.notebook import Widget
    from veduta.viewer.server import Server


class Viewer:
    """Shows a scene in a browser or a notebook, and shows every edit to it at once.

    `controls` is "orbit", "fly" (at `speed` units a second), or None to leave the camera as it is given.
    `size` fixes the picture's (width, height), which otherwise follows the window. Port 0 is any free one.
    Other keywords go to `render`. Callbacks run one at a time, between frames, in the viewer's own thread.
    """

    def __init__(
        self,
        scene: Any,
        camera: vd.Camera | None = None,
        *,
        title: str | None = None,
        controls: str | None = "orbit",
        speed: float | None = None,
        size: tuple[int, int] | None = None,
        host: str = "127.0.0.1",
        port: int = 0,
        **render_options: Any,
    ) -> None:
        scene, title = as_scene(scene), "Veduta" if title is None else as_text(title, "title")
        navigation = Navigation(scene, camera, controls, speed)
        self._stage = Stage(scene, title, navigation, None if size is None else as_size(size))
        self._stage.options.update(render_options)
        self._address = as_text(host, "host"), as_integer(port, "port", 0, 65535)
        self._session = Session(self._stage)
        self._server: Server | None = None
        self._widget: Widget | None = None
        self._pauser: int | None = None

    @property
    def scene(self) -> vd.Scene:
        """What is shown."""
        return self._stage.scene

    @property
    def camera(self) -> vd.Camera:
        """The camera as it is now. Assign one to go there, or None to frame the scene."""
        with self._session.held():
            return self._stage.navigation.camera

    @camera.setter
    def camera(self, camera: vd.Camera | None) -> None:
        with self._session.held():
            self._stage.navigation.place(camera)
        self._session.invalidate()

    @property
    def options(self) -> MutableMapping[str, Any]:
        """The options for `render`. A change shows at once."""
        return self._stage.options

    @property
    def frame_count(self) -> int:
        """The frames so far, not counting the refinement of a picture at rest."""
        return self._session.frame_count

    @property
    def url(self) -> str:
        """The page's address, secret included. Asking for it starts the server."""
        if self._server is None:
            from veduta.viewer.server import Server

            self._start()
            self._server = Server(self._session, *self._address)
        return self._server.url

    def slider(
        self,
        label: str,
        low: float,
        high: float,
        value: float,
        on_change: Callable[[Any], object],
        *,
        step: float | None = None,
    ) -> Control:
        """Add a slider. Its values are integers if `low` and `step` are."""
        return self._add(Slider(label, low, high, value, on_change, step))

    def button(self, label: str, on_click: Callable[[], object]) -> Control:
        """Add a button to the panel."""
        return self._add(Button(label, on_click))

    def checkbox(self, label: str, value: bool, on_change: Callable[[bool], object]) -> Control:
        """Add a checkbox to the panel."""
        return self._add(Checkbox(label, value, on_change))

    def choice(self, label: str, options: Iterable[Any], value: Any, on_change: Callable[[Any], object]) -> Control:
        """Add a menu. The options are shown as `str` gives them, and passed to `on_change` as they are."""
        return self._add(Choice(label, options, value, on_change))

    def text(self, label: str, value: Any) -> Control:
        """Add a read-only line."""
        return self._add(Text(label, value))

    def on_key(self, key: str, handler: Callable[[], object]) -> None:
        """Call `handler` when a key is pressed. Keys have the browser's names: "a", "Escape", "ArrowLeft", " "."""
        self._stage.key_handlers.setdefault(as_text(key, "key"), []).append(as_callback(handler, "handler"))
        self._session.wake()

    def on_frame(self, callback: Callable[[float], object]) -> Callable[[], None]:
        """Call `callback` before each frame, with the seconds since the last. Returns a function that ends this."""
        callbacks = self._stage.frame_callbacks
        callbacks.append(as_callback(callback, "callback"))
        self._session.wake()
        return lambda: callbacks.remove(callback) if callback in callbacks else None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold frames and callbacks back, so that several edits from another thread appear together."""
        with self._session.held():
            before, self._pauser = self._pauser, get_ident()
            try:
                yield
            finally:
                self._pauser = before

    def show(self, block: bool = True, open_browser: bool = True) -> Self:
        """Serve the page and print its address. With `block`, return only after `close` or Ctrl+C."""
        print(f"Veduta is showing at {self.url}{' (Ctrl+C stops it)' if block else ''}", flush=True)
        if open_browser:
            _open_browser(self.url)
        if block:
            with self, suppress(KeyboardInterrupt):
                self._session.closed.wait()
        return self

    def close(self) -> None:
        """Stop for good, and free the port. A callback may call this."""
        self._session.close()
        if self._session.is_calling or self._pauser == get_ident():
            return  # the viewer's thread cannot end before the caller has finished
        atexit.unregister(self.close)
        self._session.wait()
        if self._server is not None:
            self._server.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def widget(self) -> Widget:
        """The page as an ipywidget, for use in a layout."""
        if self._widget is None:
            from veduta.viewer.notebook import Widget

            self._start()
            self._widget = Widget(self._session)
        return self._widget

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)

    def _start(self) -> None:
        if self._session.closed.is_set():
            raise vd.VedutaError("this viewer is closed; make a new one")
        self._session.start()
        atexit.register(self.close)  # Python must not free the kernels under a frame that is being drawn

    def _add(self, control: Control) -> Control:
        control.on_assign = self._session.wake
        self._stage.controls.append(control)
        self._session.wake()
        return control


def view(
    scene: Any, camera: vd.Camera | None = None, *, block: bool = True, open_browser: bool = True, **options: Any
) -> Viewer:
    """Look at a scene: in a browser until Ctrl+C, or as a widget in a notebook. The options are those of `Viewer`."""
    viewer = Viewer(scene, camera, **options)
    return viewer if _in_notebook() else viewer.show(block, open_browser)


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _open_browser(url: str) -> None:
    # Without a screen, as over SSH, Python would start a text browser in the terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(url)
