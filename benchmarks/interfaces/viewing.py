"""`veduta view`, with a stand-in for the page that asks for frames as fast as they come."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from websockets.sync.client import ClientConnection, connect

from benchmarks.timing import seconds

_DRAGS = 20


def time_viewer(model: Path, size: tuple[int, int]) -> tuple[float, float, float]:
    """The seconds from process start to the first picture, for a frame while orbiting, and for a click."""
    start, command = time.perf_counter(), [sys.executable, "-m", "veduta", "view", model, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[1] for line in server.stdout if (found := re.search(r"http(://\S+)", line)))
            origin = f"http{address.rsplit('/', 2)[0]}"
            with connect(f"ws{address}socket", origin=origin, proxy=None, max_size=None) as page:
                _ask(page, "frame", type="window", width=size[0], height=size[1], ratio=1, backdrop="#ffffff")
                first = time.perf_counter() - start
                drags = [seconds(lambda: _ask(page, "frame", type="drag", dx=5, dy=0)) for _ in range(_DRAGS)]
                return first, median(drags), seconds(lambda: _ask(page, "picked", type="pick", x=0.5, y=0.5))
        finally:
            server.terminate()


def _ask(page: ClientConnection, answer: str, **message: Any) -> None:
    page.send(json.dumps(message))
    while True:
        packet = page.recv()
        kind = json.loads(packet[4 : 4 + int.from_bytes(packet[:4], "big")])["type"]
        if kind == "frame":
            page.send(json.dumps({"type": "shown"}))
        if kind == answer:
            return
