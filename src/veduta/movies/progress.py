"""The progress bar of every long job: a movie, a batch, or a path-traced picture."""

from threading import RLock

from tqdm import tqdm


class ProgressBar(tqdm):  # type: ignore[type-arg]
    """A bar on standard error with the time left. With `shown` of None, it appears only on a terminal."""

    # tqdm's own would leave a thread running, and a lock that fixes the start method of the user's `multiprocessing`.
    monitor_interval, _lock = 0, RLock()

    def __init__(self, total: int, unit: str | None = None, *, done: int = 0, shown: bool | None = None) -> None:
        count = f"{{n:,}}/{{total:,}} {unit}, " if unit else ""
        super().__init__(
            total=total,
            initial=done,
            disable=None if shown is None else not shown,
            bar_format="{l_bar}{bar}| " + count + "{remaining} left{postfix}",
            miniters=0,  # redraw by the clock, however uneven the steps are
            smoothing=0.02,  # and average the time left over many of them
        )
