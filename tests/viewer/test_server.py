"""Every request here goes to the test's own viewer, on loopback."""

import socket
from contextlib import closing as closed_after
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

import veduta as vd
from tests.viewer.visiting import BLUE, PATIENCE, RED, connect, middle, unpack


def get(viewer, path="{secret}", **headers):
    address = urlsplit(viewer.url)
    with closed_after(HTTPConnection(address.hostname, address.port, timeout=PATIENCE)) as connection:
        connection.request("GET", path.format(secret=address.path), headers=headers)
        response = connection.getresponse()
        response.read()
        return response


def test_each_viewer_has_its_own_port_and_secret_on_loopback(viewer, closing):
    first, second = urlsplit(viewer.url), urlsplit(closing(vd.Viewer(vd.box())).url)
    assert first.hostname == "127.0.0.1"
    assert first.port != second.port and first.path != second.path and len(first.path) > 24


def test_the_page_may_load_only_its_own_files(viewer):
    response = get(viewer)
    assert response.status == 200
    assert "default-src 'self'" in response.headers["content-security-policy"]
    assert response.headers["referrer-policy"] == "no-referrer"


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 403),
        ("/page.js", {}, 403),
        ("/" + "x" * 24 + "/", {}, 403),
        ("{secret}", {"Host": "other.example"}, 403),
        ("{secret}", {"Host": "localhost.other.example:80"}, 403),
        ("{secret}", {"Origin": "http://other.example"}, 403),
        ("{secret}../server.py", {}, 404),
        ("{secret}%2e%2e/server.py", {}, 404),
        ("{secret}", {"Host": "localhost:9000"}, 200),  # as through a tunnel
    ],
)
def test_requests_need_the_secret_and_the_viewers_own_names(viewer, path, headers, status):
    assert get(viewer, path, **headers).status == status


@pytest.mark.parametrize("origin", [None, "null", "http://other.example", "http://127.0.0.1:1"])
def test_a_socket_needs_the_pages_own_origin(viewer, origin):
    with pytest.raises(InvalidStatus, match="403"), connect(viewer.url, origin=origin):
        pass


def test_a_socket_needs_the_secret(viewer):
    with pytest.raises(InvalidStatus, match="403"), connect(viewer.url.rsplit("/", 2)[0] + "/wrong/"):
        pass


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("x" * 5000, 1009),
        (b"binary", 1008),
        ("not json", 1008),
        ("[" * 4000, 1008),
        ('{"type": ["save"]}', 1008),
        ('{"type": "unheard of"}', 1008),
        ('{"type": "save", "path": "out.png"}', 1008),
        ('{"type": "drag", "dx": NaN, "dy": 0}', 1008),
        ('{"type": "control", "index": -1, "value": 0}', 1008),
        ('{"type": "window", "width": 1e9, "height": 1, "ratio": 1, "backdrop": "#ffffff"}', 1008),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_message_ends_only_its_own_connection(viewer, visit, message, code):
    good, bad = visit(viewer), visit(viewer)
    bad.socket.send(message)
    with pytest.raises(ConnectionClosedError) as closed:
        while True:
            bad.socket.recv(PATIENCE)
    assert closed.value.rcvd.code == code
    assert middle(good.saved()) == RED


def test_a_stalled_page_holds_nobody_up_and_is_sent_only_the_newest_frame(viewer, visit):
    stalled, lively, cube = visit(viewer), visit(viewer), viewer.scene.find("cube")
    for step in range(20):
        count = viewer.frame_count
        cube.position = (0, 0, -step / 100)
        lively.next("frame", lambda frame, count=count: frame["count"] > count)
    cube.material = vd.Unlit("blue")
    while middle(lively.picture()) != BLUE:
        pass
    stalled.send("save")
    kinds = iter(lambda: unpack(stalled.socket.recv(PATIENCE))["type"], "picture")
    assert list(kinds).count("frame") == 2
    stalled.send("shown")
    assert stalled.next("frame")["count"] == viewer.frame_count


def test_closing_tells_the_pages_and_frees_the_port(viewer, visit, closing):
    page, port = visit(viewer), urlsplit(viewer.url).port
    page.saved()
    viewer.close()
    assert "closed" in [unpack(packet)["type"] for packet in until_closed(page.socket)]
    assert urlsplit(closing(vd.Viewer(vd.box(), port=port)).url).port == port


def test_closing_just_as_a_page_leaves_is_quiet(scene, monkeypatch):
    failures = []
    monkeypatch.setattr("threading.excepthook", failures.append)
    for _ in range(10):
        with vd.Viewer(scene) as viewer, connect(viewer.url) as page:
            page.recv(PATIENCE)
            with viewer.paused():  # so that it returns at once
                viewer.close()
    assert failures == []


def until_closed(connection):
    with pytest.raises(ConnectionClosedError):
        while True:
            yield connection.recv(PATIENCE)


def test_a_busy_port_is_named(closing):
    port = closing(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    with pytest.raises(vd.VedutaError, match=f"cannot listen on 127.0.0.1:{port}"):
        closing(vd.Viewer(vd.box(), port=port)).show(block=False, open_browser=False)
