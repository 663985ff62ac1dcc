"""Writing a file so that it appears whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_writable(path: Path) -> None:
    """Raise the `OSError` that writing to `path` would meet, as far as that can be known beforehand."""
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "This is a folder; give the name of a file", str(path))
    if not folder.is_dir():
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist; create that first", str(path))
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise PermissionError(errno.EACCES, "There is no permission to write here", str(path))


def write_whole(path: Path, data: bytes) -> None:
    """Write a file that appears whole or not at all."""
    with open_whole(path) as file:
        file.write(data)


@contextmanager
def open_whole(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename: a failure leaves the old file, and a reader never sees half of the new."""
    check_writable(path)
    if path.exists() and not path.is_file():
        with path.open("wb") as file:  # a pipe or a device must be fed, not replaced
            yield file
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".veduta-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # the draft's name would mean nothing
    finally:
        draft.unlink(missing_ok=True)
