"""One watching page, whatever carries its messages."""

from collections.abc import Callable
from threading import Lock

_MOST_UNSHOWN = 2  # one frame can travel while the one before it is being drawn


class Client:
    """A mailbox in which the newest packet of each kind replaces the one before, so a slow page never falls behind.

    `on_mail` is called, from any thread, when `take` may have something.
    """

    def __init__(self, on_mail: Callable[[], object]) -> None:
        self._on_mail = on_mail
        self._lock = Lock()
        self._packets: dict[str, bytes] = {}
        self._unshown = 0

    @property
    def wants_frame(self) -> bool:
        return self._unshown < _MOST_UNSHOWN and "frame" not in self._packets

    def post(self, kind: str, packet: bytes) -> None:
        with self._lock:
            self._packets[kind] = packet
        self._on_mail()

    def take(self) -> list[bytes]:
        """What should be sent now. A frame stays behind until the page has shown the earlier ones."""
        with self._lock:
            kinds = [kind for kind in self._packets if kind != "frame" or self._unshown < _MOST_UNSHOWN]
            self._unshown += "frame" in kinds
            return [self._packets.pop(kind) for kind in kinds]

    def frame_shown(self) -> None:
        with self._lock:
            self._unshown = max(self._unshown - 1, 0)
        self._on_mail()
