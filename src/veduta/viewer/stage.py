"""What a viewer shows, and what each message from a page does to it."""

from collections.abc import Callable
from math import floor, log10
from typing import Any

import veduta as vd
from veduta.engines.rendering import ENGINES
from veduta.viewer.audience import tell
from veduta.viewer.clients import Client
from veduta.viewer.controllers import FlyController
from veduta.viewer.controls import Button, Control
from veduta.viewer.navigation import MODES, Navigation, Size
from veduta.viewer.options import Options, switches
from veduta.viewer.outline import Outline, caption
from veduta.viewer.painting import DISPLAYS, Painter
from veduta.viewer.playback import Playback
from veduta.viewer.protocol import Message
from veduta.viewer.quality import BEST

_STEERING = ("drag", "pan", "wheel", "look", "release", "hold", "frame_all", "pivot", "mode")


class Stage:
    """The state behind every page of one viewer. It has no thread or socket of its own."""

    def __init__(self, scene: vd.Scene, title: str, navigation: Navigation, size: Size | None) -> None:
        self.scene, self.title, self.navigation = scene, title, navigation
        self.on_change: Callable[[], object] = lambda: None
        """Called when the picture is out of date."""
        self.options = Options({}, lambda: self.on_change())
        self.painter = Painter(scene, size)
        self.outline = Outline(scene)
        self.playback = Playback(scene)
        self.controls: list[Control] = []
        self.key_handlers: dict[str, list[Callable[..., object]]] = {}
        self.frame_callbacks: list[Callable[..., object]] = []

    @property
    def is_animated(self) -> bool:
        return bool(self.frame_callbacks or self.navigation.flying or self.playback.is_playing)

    def settings(self) -> dict[str, Any]:
        """How the page's own controls stand."""
        return switches(self.options.copy()) | {
            "title": self.title,
            "engines": ENGINES,
            "displays": list(DISPLAYS),
            "display": self.painter.display,
            "cull": self.painter.cull,
            "modes": MODES,
            "mode": self.navigation.mode,
            "size": self.painter.fixed_size(self.navigation.camera),
            "keys": list(self.key_handlers),
        }

    def supersedes(self, later: Message, earlier: Message) -> bool:
        """Whether only the later of two messages in a row matters, as with a slider that is being dragged."""
        if not (later["type"] == earlier["type"] == "control" and later["index"] == earlier["index"]):
            return bool(later["type"] == earlier["type"] == "seek")
        return not isinstance(self._control(later["index"]), Button)

    def handle(self, client: Client, message: Message) -> None:
        """Act on a message that `protocol.parse` has passed, with the time that it came "at"."""
        kind, value = message["type"], message.get("value")
        if kind in _STEERING:
            if self.navigation.mode is not None:
                self._steer(message)
                if kind != "release":
                    self.on_change()
        elif kind == "window":
            ratio = message["ratio"]
            if self.painter.fit(message["width"] * ratio, message["height"] * ratio, message["backdrop"]):
                self.on_change()
        elif kind in ("pick", "save", "copy_camera"):
            self._answer(client, message)
        elif kind == "key":
            for handler in tuple(self.key_handlers.get(message["key"], ())):
                handler()
        elif kind == "control":
            if control := self._control(message["index"]):
                control.operate(value)
        elif kind == "visible":
            if node := self.outline.find(message["node"]):
                node.visible = value
        else:
            self._adjust(message)
            self.on_change()

    def _control(self, index: int) -> Control | None:
        return self.controls[index] if index < len(self.controls) else None

    def _adjust(self, message: Message) -> None:
        match message:
            case {"type": "display", "value": display}:
                self.painter.display = display
            case {"type": "play", "value": on}:
                self.playback.play(on)
            case {"type": "seek", "value": seconds}:
                self.playback.seek(seconds)
            case {"type": "clip", "value": index}:
                self.playback.choose(index)
            case {"type": "engine", "value": engine}:
                self.options["engine"] = engine
            case {"name": "cull", "value": on}:
                self.painter.cull = on
            case {"name": "ground", "value": on}:
                self.options["ground"] = "shadow" if on else None
            case {"name": name, "value": on}:
                self.options[name] = on

    def _steer(self, message: Message) -> None:
        navigation = self.navigation
        size = self.painter.size(navigation.camera)
        match message["type"]:
            case "mode":
                navigation.switch(message["value"])
            case "frame_all":
                navigation.frame_all(size)
            case "pivot":
                if hit := self.painter.pick(navigation.camera, message["x"], message["y"]):
                    navigation.pivot(hit.position, size)
            case "drag":
                navigation.controller(size).drag(message["dx"], message["dy"])
            case "pan":
                navigation.controller(size).pan(message["dx"], message["dy"], message["height"])
            case "wheel":
                navigation.controller(size).wheel(message["notches"])
            case kind if navigation.mode == "fly" and isinstance(flyer := navigation.controller(size), FlyController):
                if kind == "look":
                    flyer.look(message["x"], message["y"])
                elif kind == "hold":
                    navigation.fly_until(message["at"])
                    flyer.keys = set(message["keys"])
                else:
                    flyer.release()

    def _answer(self, client: Client, message: Message) -> None:
        camera = self.navigation.camera
        if message["type"] == "copy_camera":
            tell(client, "camera", code=self.navigation.as_python(self.painter.size(camera)))
        elif message["type"] == "save":
            tell(client, "picture", self.painter.paint(camera, self.options.copy(), BEST, moving=False).data)
        elif hit := self.painter.pick(camera, message["x"], message["y"]):
            node, face, position = hit.node, hit.face, _legible(hit.position)
            found = {"node": self.outline.reveal(node), "face": face, "position": position, **caption(node)}
            tell(client, "picked", hit=found)
        else:
            tell(client, "picked", hit=None)


def _legible(position: list[float]) -> list[float]:
    """Five digits of the largest coordinate, so that rounding noise in the others reads as 0."""
    decimals = 4 - floor(log10(max(map(abs, position)) or 1))
    return [round(coordinate, decimals) + 0.0 for coordinate in position]
