import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from veduta.formats.pictures.files import write_whole

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links and pipes")


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.png"
    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(OSError, match=r"No space.*out\.png"):
        write_whole(path, b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_rival_writers_leave_one_whole_file(tmp_path):
    path, contents = tmp_path / "out.png", [bytes([value]) * 100_000 for value in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: write_whole(path, data), contents))
    assert path.read_bytes() in contents
    assert list(tmp_path.iterdir()) == [path]


def test_folders_are_neither_made_nor_replaced(tmp_path):
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        write_whole(tmp_path / "absent" / "out.png", b"")
    with pytest.raises(IsADirectoryError, match="is a folder"):
        write_whole(tmp_path, b"")


@posix
def test_a_link_and_its_target_s_mode_survive(tmp_path):
    target, link = tmp_path / "target.png", tmp_path / "link.png"
    target.touch(0o600)
    link.symlink_to(target)
    write_whole(link, b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


@posix
def test_a_pipe_is_fed(tmp_path):
    pipe = tmp_path / "pipe.png"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"data")
        assert reader.read() == b"data"
