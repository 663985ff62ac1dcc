"""The viewer's thread. It sleeps until something happens, then takes all the input that has come and draws once."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Event, RLock, Thread, current_thread
from time import monotonic
from typing import Any

from veduta.viewer.audience import Audience
from veduta.viewer.clients import Client
from veduta.viewer.navigation import LONGEST_STEP
from veduta.viewer.painting import Picture
from veduta.viewer.protocol import Message, parse
from veduta.viewer.quality import GOOD, Governor, Quality, after_moving, patience, refined
from veduta.viewer.stage import Stage

_SHORTEST_FRAME = 1 / 120
_MOST_WAITING = 10_000  # messages; beyond that the oldest are dropped


class Session:
    """Runs a stage for its pages. Callbacks run in its thread, between frames, and never while it is `held`."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._lock = RLock()
        self.closed = Event()
        self.frame_count = 0
        self._audience = Audience()
        self._governor = Governor()
        self._thread = Thread(target=self._run, name="veduta-viewer", daemon=True)
        self._awake = Event()
        self._endings = ExitStack()
        self._clients: list[Client] = []
        self._inbox: deque[tuple[Client, Message]] = deque(maxlen=_MOST_WAITING)
        self._stale = True
        self._refinement: Quality | None = None
        self._drawn_at = self._refine_at = 0.0
        self._stepped_at: float | None = None
        self._prepared: set[str] = set()
        self._listed: object = None
        self._waiting: list[None] = []  # an entry for each thread that wants the lock
        self._shown_samples = 0
        self._is_cut_short = False
        stage.on_change = self.invalidate

    def start(self) -> None:
        with self.held():
            if self._thread.ident is None:
                self.on_end(self.stage.scene.on_edit(self.invalidate))
                self._thread.start()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep its thread from drawing and calling back. A long refinement gives way."""
        self._waiting.append(None)
        try:
            self._lock.acquire()
        finally:
            self._waiting.pop()
        try:
            yield
        finally:
            self._lock.release()

    def on_end(self, action: Callable[[], object]) -> None:
        self._endings.callback(action)

    def close(self) -> None:
        self.closed.set()
        self.wake()

    def wait(self) -> None:
        """Until the thread has ended, unless it is the one that asks."""
        if self._thread.is_alive() and not self.is_calling:
            self._thread.join()

    @property
    def is_calling(self) -> bool:
        return current_thread() is self._thread

    def wake(self) -> None:
        self._awake.set()

    def invalidate(self) -> None:
        if not self._stale:
            self._stale = True
            self.wake()

    def join(self, client: Client) -> None:
        self._clients.append(client)
        self.wake()

    def leave(self, client: Client) -> None:
        self._clients.remove(client)
        self.wake()

    def receive(self, client: Client, text: Any) -> None:
        """Take a message from a page, or raise `ProtocolError`."""
        message = parse(text)
        if message["type"] == "shown":
            client.frame_shown()
        else:
            self._inbox.append((client, message | {"at": monotonic()}))
        self.wake()

    def _run(self) -> None:
        try:
            while not self.closed.is_set():
                self._awake.clear()
                with self._lock, self._audience.reporting(repeats=False):
                    self._greet()
                    self._read_inbox()
                    self._advance()
                self._awake.wait(self._seconds_to_spare())
        except SystemExit:
            pass  # sys.exit() in a callback ends the viewer
        finally:
            self._endings.close()
            self._audience.announce("closed")
            self.closed.set()

    def _seconds_to_spare(self) -> float | None:
        """How long until there is something to draw, or None if only an event can bring that about."""
        if not self._audience.wants_frame:
            return None
        if self._stale or self.stage.is_animated:
            return max(max(self._drawn_at, self._stepped_at or 0) + _SHORTEST_FRAME - monotonic(), 0)
        return None if self._refinement is None else max(self._refine_at - monotonic(), 0)

    def _greet(self) -> None:
        audience, present = self._audience, self._clients.copy()
        if any(client not in present for client in audience.clients):
            audience.clients = [client for client in audience.clients if client in present]
            if flyer := self.stage.navigation.flying:
                flyer.keys.clear()  # nobody is left to let go of them
            self._stepped_at = None
        for client in present:
            if client not in audience.clients:
                audience.admit(client)
                self._stale = True

    def _read_inbox(self) -> None:
        waiting = [self._inbox.popleft() for _ in range(len(self._inbox))]
        for place, (client, message) in enumerate(waiting, 1):
            if place == len(waiting) or not self.stage.supersedes(waiting[place][1], message):
                with self._audience.reporting():
                    self.stage.handle(client, message)

    def _advance(self) -> None:
        stage, is_due = self.stage, self._seconds_to_spare() == 0
        if not stage.is_animated:
            self._stepped_at = None
        elif is_due:
            self._animate()
        stale = is_due and self._stale
        if stale:
            self._stale = False  # before the scene is read, so that an edit from another thread is never lost
        try:
            self._audience.publish("controls", controls=[control.describe() for control in tuple(stage.controls)])
            self._audience.publish("settings", **stage.settings())
            if stage.outline.is_stale:
                self._audience.publish("tree", **stage.outline.describe())
            if stale:
                self._draw(self._governor.moving, moving=True)
            elif is_due and self._refinement and monotonic() >= self._refine_at:
                self._draw(self._refinement, moving=False)
            elif is_due and stage.is_animated:
                self.frame_count += 1
                self._audience.tick(count=self.frame_count)
        except Exception:
            self._refinement = None
            # Another thread may have edited the scene under the renderer; then the next frame will be right.
            if not (is_due and self._stale):
                raise

    def _animate(self) -> None:
        now = monotonic()
        seconds = 0.0 if self._stepped_at is None else min(now - self._stepped_at, LONGEST_STEP)
        self._stepped_at = now
        if self.stage.navigation.flying:
            self.stage.navigation.fly_until(now)
            self._stale = True
        for callback in (self.stage.playback.advance, *self.stage.frame_callbacks):
            with self._audience.reporting(repeats=False):
                callback(seconds)

    def _describe_scene(self, moving: bool) -> None:
        stage = self.stage
        structure = stage.scene.flatten().layout.nodes_by_id  # the same object until the tree changes
        if structure is not self._listed:
            stage.playback.refresh()
        if structure is not self._listed or not moving:  # a new name can wait for the picture to rest
            self._audience.publish("tree", **stage.outline.describe())
        self._listed = structure
        self._audience.publish("playback", **stage.playback.describe())

    def _draw(self, quality: Quality, *, moving: bool) -> None:
        """Draw and show one frame, and decide what should follow it."""
        stage, options = self.stage, self.stage.options.copy()
        self._describe_scene(moving)
        paint = partial(stage.painter.paint, stage.navigation.camera, options, quality, moving=moving)
        if options.get("engine") == "path" and not moving:
            self._converge(paint, quality)
            return

        started = monotonic()
        with self._preparing() as is_first:
            picture = paint()
        if moving and not is_first:
            self._governor.record(picture.seconds)
        elif not moving and quality == GOOD:
            self._governor.calibrate(picture.seconds)
        self._refinement = (after_moving if moving else refined)(quality, picture.seconds)
        self._drawn_at = started
        self._refine_at = monotonic() + patience(quality, 0.0 if is_first else picture.seconds)
        self.frame_count += moving
        self._show(picture, moving=moving)

    def _converge(self, paint: Callable[..., Picture], quality: Quality) -> None:
        """Let the path engine refine a picture at rest. If it is cut short, it starts again later."""
        self._is_cut_short = False
        with self._preparing():
            picture = paint(watch=self._watch)
        self._refinement = quality if self._is_cut_short and not self.stage.is_animated else None
        self._refine_at = monotonic() + patience(quality, 0.0)
        if picture.samples >= self._shown_samples and not self._stale:
            self._show(picture, moving=False)

    @contextmanager
    def _preparing(self) -> Iterator[bool]:
        """The first frame with some settings may have to compile. Tells whether this is one, and tells the pages."""
        settings = self.stage.settings()
        features = str([settings[name] for name in ("engine", "display", "shadows", "ground", "ambient_occlusion")])
        is_first = features not in self._prepared
        self._audience.publish("preparing", engine=settings["engine"] if is_first else None)
        try:
            yield is_first
        finally:
            self._audience.publish("preparing", engine=None)
        self._prepared.add(features)

    def _show(self, picture: Picture, *, moving: bool) -> None:
        self._shown_samples = picture.samples
        self._audience.publish("warnings", warnings=picture.warnings)
        figures = {"count": self.frame_count, "seconds": picture.seconds, "samples": picture.samples}
        self._audience.announce("frame", picture.data, moving=moving, **figures)

    def _watch(self, samples: int, picture: Callable[[], Picture]) -> bool:
        """Show the path engine's picture each time its samples double, and stop it as soon as anything else waits."""
        is_needed = self._stale or self._inbox or self._waiting or self._clients != self._audience.clients
        self._is_cut_short = bool(is_needed or self.closed.is_set() or self.stage.is_animated)
        if not self._is_cut_short and samples >= 2 * self._shown_samples:
            self._show(picture(), moving=False)
        return self._is_cut_short
