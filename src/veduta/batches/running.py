"""`batch`: finds the models, works out which need drawing, and moves each one's files in as it is finished."""

import errno
import os
import pickle
import shutil
from collections.abc import Iterable
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from veduta.arguments import as_integer, as_number, refusal
from veduta.batches.dispatch import connect, outcomes
from veduta.batches.folder import GALLERY, Folder, InTheWay, open_folder
from veduta.batches.inputs import Input, find_models
from veduta.batches.jobs import Job, as_job
from veduta.batches.manifest import Result
from veduta.batches.names import name_models
from veduta.batches.stamps import contents, look_again, stamp_of
from veduta.batches.tasks import Outcome, Task
from veduta.errors import warn
from veduta.movies.progress import ProgressBar
from veduta.simd.pool import thread_count

_AT_ONCE = 2048  # enough to keep a large cluster busy, and few enough to keep its scheduler quick
_LONGEST_TIMEOUT = 1e6
_FAULTS_OF_ONE_FOLDER = (errno.EACCES, errno.EPERM, errno.EXDEV, errno.ENAMETOOLONG)


@dataclass(frozen=True, repr=False)
class Batch:
    """What became of the models of one call to `batch`. Each list is in the order of the inputs."""

    folder: Path
    rendered: list[Result]
    kept: list[Result]
    """Those that an earlier run had finished."""
    failed: list[Result]

    @property
    def gallery(self) -> Path:
        """The page that shows every model."""
        return self.folder / GALLERY

    def __str__(self) -> str:
        return f"{len(self.rendered):,} rendered, {len(self.kept):,} up to date, {len(self.failed):,} failed"

    def __repr__(self) -> str:
        return f"<Batch in {self.folder}: {self}>"


def batch(
    inputs: Input | Iterable[Input],
    out: str | os.PathLike[str],
    *,
    views: Any = 8,
    normalize: bool = False,
    lights: bool = False,
    format: str = "png",
    executor: Executor | str | None = None,
    workers: int | None = None,
    threads: int | None = None,
    timeout: float | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Batch:
    """Render many models from many views. Calling it again does only what is missing or has changed.

    Each model gets a folder in `out` with its pictures and a transforms.json. `out` also gets manifest.json and a
    gallery, index.html. A model that fails is listed in the result and in one warning, and costs no other.

    Args:
        inputs: A file, a folder or a glob pattern, or a list of them.
        views: A count or "ring:N", "sphere:N" or "random:N", placed by the options `azimuth`, `elevation`, `radius`
            and `fov`. Or a transforms.json, (n, 4, 4) world_from_camera poses or their .npy, or a list of cameras.
        normalize: Centre each model, and scale its longest side to 1.
        lights: Keep the models' own lights, which are left out so that a set is lit alike.
        format: "png", "jpeg", "webp", "tiff", "exr" or "npy". An output that it cannot hold is written as NPY.
        executor: A `concurrent.futures.Executor`, or the address of a Dask scheduler. By default, local processes.
        workers: How many models to draw at once. By default one for each core, or what the executor can take.
        threads: Threads for each model. By default 1, or more if that leaves local cores idle.
        timeout: The seconds that one model may take.
        progress: Whether to show a progress bar. By default, only on a terminal.
        options: Those of `render`; `depth_scale` and `quality` as in `Frame.save`; `background`, `ambient`,
            `environment`, `up` and `variant` as in `Scene`; `root` as in `load`; and `time` and `animation`.
    """
    if not isinstance(out, str | os.PathLike) or not os.fspath(out):
        raise refusal("out", "the name of a folder", out)
    if not isinstance(executor, Executor | str | None):
        raise refusal("executor", "an Executor, such as a Dask client's get_executor(), or an address", executor)
    cores = thread_count(None) if executor is None else 1
    threads = None if threads is None else thread_count(threads)
    if workers is None:
        workers = max(1, cores // (threads or 1)) if executor is None else _AT_ONCE
    workers = as_integer(workers, "workers", 1, 1_000_000)
    if timeout is not None:
        timeout = as_number(timeout, "timeout", 0, _LONGEST_TIMEOUT, exclusive=True)
    models = find_models(inputs)
    job = as_job(views, options | {"normalize": normalize, "lights": lights, "format": format})

    # The folder is touched only once there are workers, and tidied only once they are gone.
    with ExitStack() as outer, connect(executor, workers) as submit:
        folder = outer.enter_context(open_folder(Path(out).resolve()))
        named = name_models(models, folder.manifest.models)
        due = _enrol(folder, job, named)
        threads, pickled = threads or max(1, cores // min(workers, len(due) or 1)), pickle.dumps(job)
        tasks = (Task(name, model, pickled, folder.drafts, threads, timeout) for name, model in due.items())
        at_once = 2 * workers if executor is None else workers  # so that no local worker waits while files are moved
        with closing(outcomes(submit, tasks, at_once)) as ending:
            _settle_all(folder, ending, len(named), len(due), progress)
    return _sum_up(Path(out), [folder.manifest.models[name] for name in named], due)


def _enrol(folder: Folder, job: Job, named: dict[str, Path]) -> dict[str, Path]:
    """Put every model in the manifest, which fixes its name, and return those that need drawing."""
    due, manifest = {}, folder.manifest
    for name, model in named.items():
        result = replace(manifest.models.get(name) or Result(name, ""), source=str(model))
        if current := _if_current(folder, job, result):
            result = current
        else:
            due[name] = model
        manifest.add([result])
    manifest.options[job.key] = job.description
    folder.save()
    return due


def _if_current(folder: Folder, job: Job, result: Result) -> Result | None:
    """The result with fresh stamps, if drawing the model again would change nothing."""
    if result.status != "done" or result.options != job.key or not folder.holds(result):
        return None
    model = Path(result.source)
    stamp, lookups = stamp_of(model, result.stamp), look_again(model, job.root, result.lookups)
    unchanged = contents(stamp, lookups) == contents(result.stamp, result.lookups)
    return replace(result, stamp=stamp, lookups=lookups) if unchanged else None


def _settle_all(
    folder: Folder, ending: Iterable[tuple[Task, Outcome]], total: int, due: int, progress: bool | None
) -> None:
    failures = 0
    with ProgressBar(total, "models", done=total - due, shown=progress) as bar:
        try:
            for task, outcome in ending:
                if not _settle(folder, task, outcome):
                    failures += 1
                    bar.set_postfix_str(f"{failures:,} failed", refresh=False)
                bar.update()
        except OSError as error:
            cure = f"{error.strerror}; once that is mended, the same batch finishes the rest"
            raise OSError(error.errno, cure, str(folder.path)) from error


def _settle(folder: Folder, task: Task, outcome: Outcome) -> bool:
    """Record an outcome, and say whether it was good. A model that fails keeps whatever files it had."""
    if not isinstance(outcome, str):
        result, draft = outcome
        try:
            folder.move_in(result, draft)
            return True
        except InTheWay as error:
            outcome = str(error)
        except OSError as error:
            if error.errno not in _FAULTS_OF_ONE_FOLDER:
                raise
            outcome = f"cannot write in {folder.path / task.name}: {error.strerror}"
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    folder.note(replace(folder.manifest.models[task.name], status="failed", error=outcome, warnings=[]))
    return False


def _sum_up(out: Path, results: list[Result], due: dict[str, Path]) -> Batch:
    failed = [result for result in results if result.status == "failed"]
    rendered = [result for result in results if result.status == "done" and result.name in due]
    if failed:
        warn(f"{len(failed):,} of {len(results):,} models failed, such as {failed[0].name!r}: {failed[0].error}")
    return Batch(out, rendered, [result for result in results if result.name not in due], failed)
