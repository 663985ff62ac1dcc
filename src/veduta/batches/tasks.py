"""What is sent to a worker, and what comes back."""

from pathlib import Path
from typing import NamedTuple

from veduta.batches.manifest import Result


class Task(NamedTuple):
    """One model to draw."""

    name: str
    model: Path
    job: bytes  # pickled once, and unpickled once in each process, so an environment is prepared only once
    drafts: Path
    threads: int
    timeout: float | None


class Drawn(NamedTuple):
    """A model whose files wait in the folder `draft`."""

    result: Result
    draft: Path


Outcome = Drawn | str
"""The model's files, or why it has none."""
