"""Handing tasks to an executor: local threads that each drive a process, a Dask cluster, or the user's own."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from queue import SimpleQueue

from veduta.batches.crews import Crew, draw_elsewhere
from veduta.batches.tasks import Outcome, Task
from veduta.errors import VedutaError
from veduta.extras import import_extra

Submit = Callable[[Task], Future[Outcome]]
_CONNECT_SECONDS = 10


@contextmanager
def connect(executor: Executor | str | None, workers: int) -> Iterator[Submit]:
    """A way to start a task. A string is the address of a Dask scheduler, and None means local processes."""
    if executor is None:
        crew = Crew()
        with ThreadPoolExecutor(workers, "veduta-batch") as threads:
            try:
                yield lambda task: threads.submit(crew.draw, task)
            finally:
                crew.close()
    elif isinstance(executor, str):
        distributed = import_extra("distributed", "a batch on a cluster", "dask")
        try:
            client = distributed.Client(executor, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise VedutaError(f"cannot reach a Dask scheduler at {executor!r}: {error}") from None
        with client:
            yield partial(client.get_executor(pure=False).submit, draw_elsewhere)
    else:
        yield lambda task: executor.submit(draw_elsewhere, task)


def outcomes(submit: Submit, tasks: Iterable[Task], at_once: int) -> Generator[tuple[Task, Outcome]]:
    """Each task as it ends. Only `at_once` are out at a time, and closing the generator cancels them."""
    waiting = iter(tasks)
    started: dict[Future[Outcome], Task] = {}
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
    try:
        while True:
            for task in islice(waiting, at_once - len(started)):
                future = submit(task)
                started[future] = task
                future.add_done_callback(ended.put)
            if not started:
                return
            future = ended.get()
            yield started.pop(future), _outcome(future)
    except (BrokenExecutor, CancelledError) as error:
        raise VedutaError(f"the executor has stopped ({error!r}); run the same batch again to finish it") from None
    finally:
        for future in started:
            future.cancel()


def _outcome(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except (OSError, VedutaError, BrokenExecutor, CancelledError):
        raise
    except Exception as error:  # such as Dask's KilledWorker, once it has given up on a task
        return f"its worker failed ({type(error).__name__}: {error})"
