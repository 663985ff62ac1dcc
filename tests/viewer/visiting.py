"""Standing in for a page."""

import json
import time
from io import BytesIO

import numpy as np
from PIL import Image
from websockets.sync import client

import veduta as vd

CAMERA = vd.Camera.look_at((0, 0, 3), (0, 0, 0))
PATIENCE = 30  # seconds, after which something is broken rather than slow
RED, BLUE, CLEAR = [255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]


def connect(url, **options):
    options.setdefault("origin", url.rsplit("/", 2)[0])
    return client.connect(f"ws{url.removeprefix('http')}socket", proxy=None, max_queue=None, **options)


def unpack(packet):
    end = 4 + int.from_bytes(packet[:4], "big")
    return json.loads(packet[4:end]) | {"bytes": packet[end:]}


def decode(data):
    return np.asarray(Image.open(BytesIO(data)))


def middle(pixels):
    return pixels[pixels.shape[0] // 2, pixels.shape[1] // 2].tolist()


def until(condition, pause=time.sleep):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        pause(0.01)


class Visitor:
    def __init__(self, socket):
        self.socket = socket

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def next(self, kind, test=lambda message: True):
        """The next such message. Frames on the way are acknowledged."""
        while True:
            message = unpack(self.socket.recv(PATIENCE))
            if message["type"] == "frame":
                self.send("shown")
            if message["type"] == kind and test(message):
                return message

    def picture(self):
        """The next picture at rest."""
        return decode(self.next("frame", lambda frame: frame.get("moving") is False)["bytes"])

    def saved(self):
        """The picture as it is once everything sent so far has been acted on."""
        self.send("save")
        return decode(self.next("picture")["bytes"])
