"""The clock, and the way that rivals share it."""

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

TURNS = 3


def seconds(function: Callable[..., object], *arguments: Any) -> float:
    """How long one call takes."""
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def take_turns(timers: Sequence[Callable[[Any], list[float]]], work: Sequence[Any]) -> list[float]:
    """Each timer's median over all the work. They alternate, so a drift in the machine's speed hits all alike."""
    spent: list[list[float]] = [[] for _ in timers]
    for turn in range(min(TURNS, len(work))):
        for timer, times in zip(timers, spent, strict=True):
            times += timer(work[turn::TURNS])
    return [median(times) for times in spent]
