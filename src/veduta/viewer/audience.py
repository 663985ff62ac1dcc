"""All the pages that are watching, and what they have been told."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from veduta.viewer.clients import Client
from veduta.viewer.protocol import Message, pack


class Audience:
    """Only the session's thread uses this."""

    def __init__(self) -> None:
        self.clients: list[Client] = []
        self._published: dict[str, Message] = {}
        self._last_error = ""

    @property
    def wants_frame(self) -> bool:
        """Whether the quickest page is ready for another."""
        return any(client.wants_frame for client in self.clients)

    def admit(self, client: Client) -> None:
        self.clients.append(client)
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
        """Show an exception, on the pages and on standard error, and carry on."""
        try:
            yield
        except Exception as error:
            details = traceback.format_exc()
            place = "".join(traceback.format_tb(error.__traceback__))
            if repeats or place != self._last_error:
                print(details, end="", file=sys.stderr)
                self.announce("error", summary=f"{type(error).__name__}: {error}", details=details)
            self._last_error = place


def tell(client: Client, kind: str, picture: bytes = b"", **fields: Any) -> None:
    client.post(kind, pack({"type": kind, **fields}, picture))
