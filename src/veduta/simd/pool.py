"""Threads that run kernels side by side. Kernels release the GIL and share out their work with `take_next`."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from math import ceil
from numbers import Integral
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from veduta.errors import SceneError

T = TypeVar("T")
MAX_THREADS = 1024
_RUNS_FOR_A_THREAD = 4  # so that none waits long for the last


class _Helper:
    """A sleeping thread that runs one job at a time for whoever borrowed it."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[tuple[Callable[[], object], SimpleQueue[BaseException | None]]] = SimpleQueue()
        Thread(target=self._serve, name="veduta", daemon=True).start()

    def _serve(self) -> None:
        while True:
            job, outcomes = self.jobs.get()
            outcome = None
            try:
                job()
            except BaseException as error:
                outcome = error
            del job  # it may hold a whole scene
            _idle.append(self)
            outcomes.put(outcome)


_idle: list[_Helper] = []
if hasattr(os, "register_at_fork"):  # threads do not survive a fork
    os.register_at_fork(after_in_child=_idle.clear)


def take_spare(spares: list[T]) -> T | None:
    """Take one from a list that threads share. Looking first and taking afterwards would be a race."""
    try:
        return spares.pop()
    except IndexError:
        return None


def side_by_side(work: Callable[[int], object], threads: int) -> None:
    """Call `work(0)` ... `work(threads - 1)` at once, the first on this thread, and wait for them all."""
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()
    for index in range(1, threads):
        helper = take_spare(_idle) or _Helper()
        helper.jobs.put((lambda index=index: work(index), outcomes))  # type: ignore[misc]
    try:
        work(0)
    finally:  # the helpers may be using memory that the caller is about to free
        errors = [outcomes.get() for _ in range(1, threads)]
    for error in filter(None, errors):
        raise error


def for_each(work: Callable[[T], object], items: Sequence[T], threads: int) -> None:
    """Call `work` on every item, on up to `threads` threads."""
    waiting = iter(list(items))  # a list's iterator gives each item to just one thread

    def drain(_: int) -> None:
        for item in waiting:
            work(item)

    side_by_side(drain, min(threads, len(items)))


def for_ranges(work: Callable[[int, int], object], count: int, least: int, threads: int) -> None:
    """Call `work(start, end)` on runs of at least `least` that together make `range(count)`."""
    step = max(count // (_RUNS_FOR_A_THREAD * threads), least)
    if count <= step:
        work(0, count)
    else:
        for_each(lambda start: work(start, min(start + step, count)), range(0, count, step), threads)


def new_counter() -> NDArray[np.int64]:
    """A counter for `take_next`."""
    return np.zeros(1, np.int64)


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument. The default is VEDUTA_THREADS, else 1 in a worker process, else every usable core."""
    if threads is None:
        setting = os.environ.get("VEDUTA_THREADS")
        if not setting:
            return 1 if _in_worker_process() else _usable_cores()
        if not setting.isdecimal() or not 1 <= int(setting) <= MAX_THREADS:
            raise SceneError(f"VEDUTA_THREADS must be a whole number from 1 to {MAX_THREADS}, not {setting!r}")
        return int(setting)
    if isinstance(threads, bool) or not isinstance(threads, Integral) or not 1 <= threads <= MAX_THREADS:
        raise SceneError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {threads!r}")
    return int(threads)


def _in_worker_process() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")  # a worker has imported it
    return multiprocessing is not None and multiprocessing.parent_process() is not None


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _container_quota())


@cache
def _container_quota() -> int:
    """The cores' worth of time that a container may use, under either version of Linux's cgroups."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files).split())
            if quota > 0:
                return ceil(quota / period)
    return MAX_THREADS
