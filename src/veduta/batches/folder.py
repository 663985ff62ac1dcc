"""The output folder. One process holds it and makes every change; workers only leave drafts for it to move in."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock, Timeout

from veduta.batches.gallery import SIGNATURE, gallery_page
from veduta.batches.manifest import Result, read_manifest
from veduta.batches.stamps import stamp_of
from veduta.errors import SceneError, VedutaError

MANIFEST, GALLERY, PRIVATE = "manifest.json", "index.html", ".veduta-batch"


class InTheWay(VedutaError):
    """A model's files cannot be put in place without harming something that the batch did not write."""


@contextmanager
def open_folder(path: Path) -> Iterator["Folder"]:
    """Hold a folder for one run. However the run ends, the manifest and the gallery say how far it got."""
    if os.path.lexists(path) and not path.is_dir():
        raise SceneError(f"{path} is a file; give the name of a folder")
    _check_gallery(path / GALLERY)
    (path / PRIVATE).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / PRIVATE / "lock").acquire(blocking=False)  # the system frees it if this process dies
    except Timeout:
        raise VedutaError(f"another batch is writing to {path}; let it finish, or choose another folder") from None
    with lock:
        folder = Folder(path)
        try:
            yield folder
        except BaseException:
            with suppress(OSError, VedutaError):  # on a full disk, the journal still has it all
                folder.close()
            raise
        folder.close()


class Folder:
    """A folder that is held. Each change is noted before it is made, so any moment is a safe one to be killed at."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._private = path / PRIVATE
        self._journal = self._private / "journal.jsonl"
        self.manifest = read_manifest(path / MANIFEST, self._journal)
        self._clear_drafts()
        # A new name for each run keeps out the workers of an earlier one, which a cluster may still be running.
        self.drafts = self._private / f"drafts-{os.urandom(8).hex()}"
        self.drafts.mkdir()

    def holds(self, result: Result) -> bool:
        """Whether all of a model's files are there. A power cut can leave empty ones, which do not count."""
        try:
            return all((self.path / result.name / file).stat().st_size for file in result.files)
        except OSError:
            return False

    def note(self, result: Result) -> None:
        """Record a result. Rewriting the manifest each time would take quadratic time, so it goes in a journal."""
        with self._journal.open("ab") as journal:
            journal.write(f"{result.to_json()}\n".encode())
        self.manifest.add([result])

    def move_in(self, result: Result, draft: Path) -> None:
        """Replace a model's earlier files by those in `draft`. transforms.json goes first and comes back last."""
        home, earlier = self.path / result.name, self.manifest.models[result.name]
        for step in (home, *home.parents[: result.name.count("/")]):
            if os.path.lexists(step) and not step.is_dir():
                raise InTheWay(f"{step} is a file, and the model needs a folder there; move it away")
        ours = [file for file, sha256 in earlier.files.items() if _is_as_written(home / file, sha256)]
        in_place = {file for file in result.files.keys() - ours if os.path.lexists(home / file)}
        for file in sorted(in_place):
            if (stamp := stamp_of(home / file)) is None or stamp.sha256 != result.files[file]:
                raise InTheWay(f"{home / file} was not written by this batch, or was edited since; move it away")

        if ours:
            self.note(replace(earlier, status="pending"))
        for file in reversed(ours):
            (home / file).unlink()
        self.note(replace(result, status="pending"))
        home.mkdir(parents=True, exist_ok=True)
        for file in result.files:
            if file not in in_place:
                (draft / file).rename(home / file)
        self.note(result)

    def save(self) -> None:
        """Write the manifest, which makes the journal needless."""
        self._publish(MANIFEST, self.manifest.encode())
        self._journal.unlink(missing_ok=True)

    def close(self) -> None:
        self._clear_drafts()  # first, in case the disk is full
        used = {result.options for result in self.manifest.models.values()}
        self.manifest.options = {key: options for key, options in self.manifest.options.items() if key in used}
        self.save()
        _check_gallery(self.path / GALLERY)
        self._publish(GALLERY, gallery_page(self.path.name, self.manifest.models.values()))

    def _publish(self, name: str, content: bytes) -> None:
        draft = Path(mkdtemp(prefix="drafts-", dir=self._private), name)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # without its manifest, a batch cannot tell which files are its own
            draft.replace(self.path / name)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path / name)) from None
        finally:
            shutil.rmtree(draft.parent)

    def _clear_drafts(self) -> None:
        for drafts in self._private.glob("drafts-*"):
            shutil.rmtree(drafts, ignore_errors=True)  # a worker may still be adding to them


def _is_as_written(path: Path, sha256: str) -> bool:
    stamp = None if path.is_symlink() else stamp_of(path)
    return stamp is not None and (stamp.sha256 == sha256 or stamp.size == 0)


def _check_gallery(path: Path) -> None:
    if os.path.lexists(path) and not (path.is_file() and SIGNATURE in path.read_bytes()):
        raise SceneError(f"{path} is not a batch's gallery and would be lost; move it away, or choose another folder")
