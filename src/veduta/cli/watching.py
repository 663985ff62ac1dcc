"""A long render's progress bar, and its end by Ctrl+C."""

import signal
from contextlib import ExitStack
from types import FrameType
from typing import Any, Self

_STEPS = 1000


class Watch:
    """An `on_progress` for the path engine. Once there is a picture, a first Ctrl+C ends the render and keeps it."""

    def __init__(self) -> None:
        self.was_interrupted = False
        self.samples = 0
        self._bar: Any = None
        self._endings = ExitStack()

    def __call__(self, progress: Any) -> bool:
        if self._bar is None:
            from veduta.movies.progress import ProgressBar

            self._bar = self._endings.enter_context(ProgressBar(_STEPS))
            before = signal.signal(signal.SIGINT, self._interrupt)
            self._endings.callback(signal.signal, signal.SIGINT, before)
        self._bar.update(round(progress.fraction * _STEPS) - self._bar.n)
        self.samples = progress.samples
        return self.was_interrupted

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if self.was_interrupted or not self.samples:
            raise KeyboardInterrupt
        self.was_interrupted = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._endings.close()
