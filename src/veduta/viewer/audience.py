"""All the pages that are watching, and what they have been told."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Any

from veduta.viewer.clients import Client
from veduta.viewer.protocol import Message, pack


class Audience:
    """Only the session's thread uses this."""

    def __init__(self) -> None:
        self.clients: list[Client] = []
        self._published: dict[str, Message] = {}
        self._reported: set[str] = set()

    @property
    def wants_frame(self) -> bool:
        """Whether the quickest page is ready for another."""
        return any(client.wants_frame for client in self.clients)

    def admit(self, client: Client) -> None:
        self.clients.append(client)
        self._reported.clear()  # an error that keeps happening is news to this page
        for kind, fields in self._published.items():
            tell(client, kind, **fields)

    def publish(self, kind: str, **fields: Any) -> None:
        """Tell every page, now and when it joins, about a piece of state, unless that is unchanged."""
        if self._published.get(kind) != fields:
            self._published[kind] = fields
            self.announce(kind, **fields)

    def announce(self, kind: str, picture: bytes = b"", **fields: Any) -> None:
        packet = pack({"type": kind, **fields}, picture)
        for client in self.clients:
            client.post(kind, packet)

    def tick(self, **fields: Any) -> None:
        """Send a frame without a picture to the pages that are not waiting for a real one."""
        for client in self.clients:
            if client.wants_frame:
                tell(client, "frame", **fields)

    @contextmanager
    def reporting(self, *, repeats: bool = True) -> Iterator[None]:
        """Show an exception, on the pages and on standard error, and carry on. Without `repeats`, only once."""
        try:
            yield
        except Exception as error:
            trace = _beyond_the_viewer(error.__traceback__)
            details = "".join(traceback.format_exception(None, error, trace))
            place = "".join(traceback.format_tb(trace))
            if repeats or place not in self._reported:
                print(details, end="", file=sys.stderr)
                self.announce("error", summary=f"{type(error).__name__}: {error}", details=details)
            self._reported.add(place)


def _beyond_the_viewer(trace: TracebackType | None) -> TracebackType | None:
    """A traceback from where the viewer called someone else's code."""
    while trace and trace.tb_next and trace.tb_frame.f_globals.get("__package__") == __package__:
        trace = trace.tb_next
    return trace


def tell(client: Client, kind: str, picture: bytes = b"", **fields: Any) -> None:
    client.post(kind, pack({"type": kind, **fields}, picture))
