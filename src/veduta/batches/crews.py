"""Worker processes that can be killed one at a time.

A kernel cannot be interrupted, and a crash in a decoder takes its process along. So every model is drawn in a process
that does nothing else, whichever executor asked for it. `ProcessPoolExecutor` will not do: one death breaks all of it,
and it runs the user's main module again.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from threading import Lock, Timer
from typing import Any

from veduta.batches.tasks import Outcome, Task
from veduta.errors import VedutaError

_IDLE_SECONDS = 30  # after which a worker gives its memory back, since nobody tells a cluster that a batch is over
_ENDED = (EOFError, OSError, ValueError, pickle.UnpicklingError)  # the ways in which a dead process's pipes fail


class _Worker:
    """One process that runs `worker.py`."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "veduta.batches.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self.retirement: Timer | None = None
        self._late = False

    def draw(self, task: Task) -> Outcome | OSError:
        assert self.process.stdin and self.process.stdout
        alarm = None
        try:
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
            pickle.load(self.process.stdout)
            alarm = _after(task.timeout, self._time_out) if task.timeout else None
            reply: Outcome | OSError = pickle.load(self.process.stdout)
        except _ENDED:
            self.close()
            return f"it took longer than the time-out of {task.timeout:g} s" if self._late else self._why_it_died()
        finally:
            if alarm:
                alarm.cancel()
                alarm.join()
        if self._late:  # it answered just as its time ran out
            self.close()
        return reply

    def close(self) -> None:
        if self.retirement:
            self.retirement.cancel()
        self.process.kill()
        with suppress(*_ENDED), self.process:  # leaving this closes the pipes
            self.process.wait()

    def _time_out(self) -> None:
        self._late = True
        self.process.kill()

    def _why_it_died(self) -> str:
        status = self.process.returncode
        if status >= 0:
            return f"its worker process ended with status {status}"
        hint = ", perhaps for want of memory; try fewer workers" if -status == signal.SIGKILL else ""
        return f"its worker process died ({signal.strsignal(-status)}){hint}"


class Crew:
    """As many workers as there are threads that call `draw` at once. Each is used again until it dies."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    def draw(self, task: Task) -> Outcome:
        """Draw one model. Only a fault that would hit every model is raised."""
        worker = self._borrow()
        try:
            reply = worker.draw(task)
        finally:
            self._give_back(worker)
        if isinstance(reply, OSError):
            raise reply
        return reply

    def close(self) -> None:
        """End every worker now. Calls to `draw` that are under way return."""
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.process.kill()
            while self._idle:
                self._idle.pop().close()

    def _borrow(self) -> _Worker:
        with self._lock:
            if self._closed:
                raise VedutaError("the batch was stopped")
            while self._idle and self._idle[-1].process.poll() is not None:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else _Worker()
            if worker.retirement:
                worker.retirement.cancel()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if self._closed or worker.process.poll() is not None:
                worker.close()
            else:
                worker.retirement = _after(_IDLE_SECONDS, self._retire, worker)
                self._idle.append(worker)

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if worker in self._idle:
                self._idle.remove(worker)
                worker.close()


def draw_elsewhere(task: Task) -> Outcome:
    """What a user's executor runs, in whatever process and on whatever machine it likes."""
    if not task.drafts.is_dir():
        raise VedutaError(f"a worker cannot see {task.drafts.parents[1]}; every machine needs it at that path")
    return _crew_of(os.getpid()).draw(task)


@cache
def _crew_of(process_id: int) -> Crew:
    """One for each process, because a forked one must not share its parent's pipes."""
    crew = Crew()
    atexit.register(crew.close)
    return crew


def _after(seconds: float, function: Any, *arguments: Any) -> Timer:
    timer = Timer(seconds, function, arguments)
    timer.daemon = True
    timer.start()
    return timer
