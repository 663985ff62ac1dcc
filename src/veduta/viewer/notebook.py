"""The same page as a notebook widget. Its messages travel over the notebook's own connection."""

import re
from contextlib import suppress
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from time import monotonic
from typing import Any

import veduta as vd
from veduta.extras import lacking
from veduta.viewer.clients import Client
from veduta.viewer.protocol import ProtocolError
from veduta.viewer.session import Session

try:
    from anywidget import AnyWidget
except ModuleNotFoundError:
    raise vd.VedutaError(lacking("in a notebook, the viewer", "notebook")) from None

_STATIC = Path(__file__).with_name("static")
_IMPORT = re.compile(r'^import .* from "\./(.*)";\n', re.MULTILINE)
_UNASKED_SECONDS = 0.1


def _script() -> str:
    """The page's modules as one, because a widget has no address from which to import the others."""
    sources = {file.name: file.read_text(encoding="utf-8") for file in _STATIC.glob("*.js") if file.name != "socket.js"}
    order = TopologicalSorter({name: _IMPORT.findall(source) for name, source in sources.items()}).static_order()
    return _IMPORT.sub("", "\n".join(sources[name] for name in order))


class Widget(AnyWidget):
    """Each place in which the widget is displayed is a client of its own."""

    _esm = _script()
    _css = "\n".join(file.read_text(encoding="utf-8") for file in sorted(_STATIC.glob("*.css")))

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._clients: dict[str, Client] = {}
        self._unasked_at = 0.0
        self.on_msg(self._receive)
        session.on_end(session.stage.scene.on_edit(self._keep_up))

    def _receive(self, _widget: object, content: Any, _buffers: object) -> None:
        match content:
            case {"view": str(view), "event": "open"} if view not in self._clients:
                self._clients[view] = Client(partial(self._deliver, view))
                self._session.join(self._clients[view])
            case {"view": str(view), "event": "close"} if view in self._clients:
                self._session.leave(self._clients.pop(view))
            case {"view": str(view), "text": text} if view in self._clients:
                with suppress(ProtocolError):
                    self._session.receive(self._clients[view], text)

    def _deliver(self, view: str) -> None:
        if client := self._clients.get(view):
            for packet in client.take():
                self.send({"view": view}, [packet])

    def _keep_up(self) -> None:
        """While a cell runs, the kernel hears nothing from the page. Its edits must show all the same."""
        if not self._session.is_calling and monotonic() > self._unasked_at + _UNASKED_SECONDS:
            self._unasked_at = monotonic()
            for client in tuple(self._clients.values()):
                client.frame_shown()
            self._session.wake()
