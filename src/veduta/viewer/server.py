"""The web server: the page's files and its WebSocket, for those who know the secret address."""

import asyncio
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

import veduta as vd
from veduta.viewer.clients import Client
from veduta.viewer.protocol import MAX_MESSAGE_BYTES, ProtocolError
from veduta.viewer.session import Session

_POLICY_VIOLATION = 1008
_SAFETY_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Guard:
    """Lets a request through only if its path starts with the token, and its Host and Origin are the viewer's own."""

    def __init__(self, app: ASGIApp, token: str, host: str) -> None:
        self._app, self._prefix = app, f"/{token}".encode()
        self._hosts = {"localhost", "127.0.0.1", "[::1]", host}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        if self._admits(scope):
            await self._app(scope, receive, send_safely)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close(_POLICY_VIOLATION)
        else:
            await PlainTextResponse("Open the whole address that the viewer printed.", 403)(scope, receive, send_safely)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # The name stops DNS rebinding. The port is left free, because a tunnel or a container changes it.
        name = host.rstrip("0123456789").removesuffix(":") if ":" in host else host
        # Browsers state the origin of every WebSocket, but not of a page that is opened.
        origins = (f"http://{host}",) if scope["type"] == "websocket" else (f"http://{host}", None)
        has_token = secrets.compare_digest(scope["raw_path"][: len(self._prefix)], self._prefix)
        return has_token and name in self._hosts and headers.get("origin") in origins


class _Uvicorn(uvicorn.Server):
    """Sleeps until its session ends, where uvicorn would wake ten times a second to look."""

    def __init__(self, config: uvicorn.Config, session: Session) -> None:
        super().__init__(config)
        self._session = session

    async def main_loop(self) -> None:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def watch() -> None:
            self._session.wait()
            loop.call_soon_threadsafe(ended.set)

        Thread(target=watch, name="veduta-watch", daemon=True).start()
        await ended.wait()
        # uvicorn fails if it says goodbye to a page that is leaving at that moment, so those go first.
        while leaving := [each.transport for each in self.server_state.connections if each.transport.is_closing()]:
            for transport in leaving:
                transport.abort()
            await asyncio.sleep(0)


class Server:
    """Serves a session, which must have started, from a thread of its own until that session ends."""

    def __init__(self, session: Session, host: str, port: int) -> None:
        self._session = session
        try:
            listener = socket.create_server((host, port))
        except OSError as error:
            raise vd.VedutaError(
                f"cannot listen on {host}:{port} ({error.strerror}); port 0 takes a free one"
            ) from None
        token = secrets.token_urlsafe(18)
        self.url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{listener.getsockname()[1]}/{token}/"
        files = StaticFiles(directory=Path(__file__).with_name("static"), html=True)
        routes = [WebSocketRoute(f"/{token}/socket", self._converse), Mount(f"/{token}", files)]
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), token, host),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # pictures are compressed already
            ws_ping_interval=None,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._thread = Thread(target=_Uvicorn(config, session).run, args=([listener],), name="veduta-http", daemon=True)
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    async def _converse(self, page: WebSocket) -> None:
        await page.accept()
        loop, has_mail = asyncio.get_running_loop(), asyncio.Event()
        client = Client(lambda: loop.call_soon_threadsafe(has_mail.set))
        delivery = asyncio.create_task(self._deliver(page, client, has_mail))
        self._session.join(client)
        try:
            while (event := await page.receive())["type"] == "websocket.receive":
                self._session.receive(client, event.get("text"))
        except ProtocolError as error:
            delivery.cancel()
            await page.close(_POLICY_VIOLATION, str(error))
        finally:
            delivery.cancel()
            self._session.leave(client)

    async def _deliver(self, page: WebSocket, client: Client, has_mail: asyncio.Event) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the page went away in mid-send
            while await has_mail.wait():
                has_mail.clear()
                for packet in client.take():
                    await page.send_bytes(packet)
