"""The program in a worker process: pickled tasks come in on standard input, and replies go out on standard output.

Each task gets two replies: None when the clock may start, and then an `Outcome`, or the `OSError` that ends the run.
"""

import os
import pickle
import shutil
import sys
from functools import cache, lru_cache
from queue import SimpleQueue
from threading import Thread

from veduta.batches.drawing import draw_model
from veduta.batches.tasks import Drawn, Outcome, Task
from veduta.engines.warming import warm_up
from veduta.errors import VedutaError

_unpickle = lru_cache(maxsize=1)(pickle.loads)
_warm_up_once = cache(warm_up)


def serve() -> None:
    """Draw models until standard input ends."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the replies
    tasks: SimpleQueue[Task] = SimpleQueue()
    Thread(target=_listen, args=(tasks,), daemon=True).start()

    def reply(message: Outcome | OSError | None) -> None:
        try:
            pickle.dump(message, replies)
            replies.flush()
        except BrokenPipeError:  # the parent was killed, and `_listen` has not noticed yet
            os._exit(0)

    while True:
        task = tasks.get()
        if task.timeout is not None:
            _warm_up_once()  # compiling, or waiting for another process to, is not the model's time
        reply(None)
        reply(_attempt(task))


def _listen(tasks: SimpleQueue[Task]) -> None:
    """The input ends when the parent does, however it died, and then so does this process, even in mid-model."""
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _attempt(task: Task) -> Outcome | OSError:
    draft = task.drafts / os.urandom(8).hex()  # a cluster may run one task twice
    try:
        draft.mkdir()
        return Drawn(draw_model(_unpickle(task.job), task.name, task.model, draft, task.threads), draft)
    except Exception as error:
        shutil.rmtree(draft, ignore_errors=True)
        if isinstance(error, OSError) and str(error.filename or draft).startswith(str(draft)):
            return OSError(error.errno, error.strerror)
        if isinstance(error, MemoryError):
            return "there is not enough memory for this model"
        return str(error) if isinstance(error, VedutaError) else f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    serve()
