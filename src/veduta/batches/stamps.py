"""Knowing whether a model, or any file that it uses, has changed since it was drawn."""

import hashlib
import os
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from veduta.formats.loading import read_model
from veduta.formats.references import References
from veduta.scene.graph import Scene


class Stamp(NamedTuple):
    """A file's content. The size and the time only save reading it again."""

    sha256: str
    size: int
    changed_ns: int


class Lookup(NamedTuple):
    """A file that a model asked for, and what it got. One that was missing may turn up later."""

    reference: str
    beside: str | None  # the file that holds the reference, from the model's folder, unless that is the model
    stamp: Stamp | None


def stamp_of(path: Path | None, known: Stamp | None = None) -> Stamp | None:
    """The stamp of a file as it is now, or None if there is no such file to read."""
    try:
        if path is None or not S_ISREG((status := path.stat()).st_mode):
            return None
        changed = max(status.st_mtime_ns, status.st_ctime_ns)  # `cp -p` and archives put the first one back
        if known and (known.size, known.changed_ns) == (status.st_size, changed):
            return known
        with path.open("rb") as file:
            return Stamp(hashlib.file_digest(file, "sha256").hexdigest(), status.st_size, changed)
    except OSError:
        return None


def look_again(model: Path, root: Path | None, lookups: list[Lookup]) -> list[Lookup]:
    """What the model would get if it asked for the same files now."""
    references, again = References(model, root), []
    for reference, beside, stamp in lookups:
        found = references.find(reference, None if beside is None else model.parent / beside)
        again.append(Lookup(reference, beside, stamp_of(found, stamp)))
    return again


def contents(stamp: Stamp | None, lookups: list[Lookup]) -> list[str | None]:
    """What matters in a model's stamps: touching or copying a file changes nothing."""
    return [each.sha256 if each else None for each in (stamp, *(lookup.stamp for lookup in lookups))]


def load_watched(model: Path, root: Path | None, *, lights: bool) -> tuple[Scene, list[Lookup]]:
    """As `load`, and also every file that the model asked for."""
    references = _Watched(model, root)
    scene = read_model(model, references, None, lights)
    return scene, [Lookup(*question, stamp) for question, stamp in references.answers.items()]


class _Watched(References):
    """Stamps each file before it is read, so that an edit during the run is noticed by the next one."""

    def __init__(self, model: Path, root: Path | None) -> None:
        super().__init__(model, root)
        self._folder = model.parent
        self.answers: dict[tuple[str, str | None], Stamp | None] = {}

    def find(self, reference: str, beside: Path | None = None) -> Path | None:
        found, beside = super().find(reference, beside), beside or self._beside
        question = reference, None if beside is None else os.path.relpath(beside, self._folder)
        if question not in self.answers:
            self.answers[question] = stamp_of(found)
        return found
