import os

import pytest

from tests.rigs import printed_by, start_python
from veduta.simd.cache import cache_folder, cached

PROGRAM = """
import sys
from veduta.simd.kernels import inline, kernel
STEP = 1
@inline
def bump(x): return x + STEP
@kernel
def add_up(x: int) -> int: return bump(x)
print(add_up.symbol if sys.argv[1:] else (add_up.run(41), "numba" in sys.modules))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VEDUTA_CACHE_DIR", str(tmp_path / "cache"))
    return cache_folder()


def test_of_two_processes_one_compiles_and_a_later_one_needs_no_numba():
    both = [start_python("-c", PROGRAM) for _ in range(2)]
    assert sorted(map(printed_by, both)) == ["(42, False)", "(42, True)"]
    assert start_python("-c", PROGRAM).communicate() == ("(42, False)\n", "")


def test_any_edit_that_changes_the_code_changes_the_name():
    edits = [("", ""), ("STEP = 1", "STEP = 2"), ("x + STEP", "x - STEP"), ("x: int", "x: float"), ("", "")]
    processes = [start_python("-c", PROGRAM.replace(*edit), "name") for edit in edits]
    names = list(map(printed_by, processes))
    assert names[0] == names[-1] and len(set(names)) == 4


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"])
def test_a_damaged_entry_is_rebuilt(folder, damage):
    assert cached("entry", lambda: b"first") == cached("entry", lambda: b"unused") == b"first"
    (folder / "entry.o").write_bytes(damage((folder / "entry.o").read_bytes()))
    assert cached("entry", lambda: b"second") == cached("entry", lambda: b"unused") == b"second"


def test_with_nowhere_to_write_code_is_built_each_time(tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [cached("entry", lambda code=code: code) for code in (b"first", b"second")] == [b"first", b"second"]


@pytest.mark.skipif(os.name != "posix", reason="this system has no permission bits")
def test_other_users_may_read_the_cache_but_not_change_it(folder):
    before = os.umask(0o022)
    cached("entry", lambda: b"code")
    os.umask(before)
    assert [path.stat().st_mode & 0o077 for path in (folder, folder / "entry.o")] == [0o055, 0o044]


def test_a_failed_write_leaves_no_draft(folder):
    (folder / "entry.o").mkdir(parents=True)
    assert cached("entry", lambda: b"code") == b"code"
    assert {path.suffix for path in folder.iterdir()} <= {".o", ".lock"}


@pytest.mark.parametrize(("setting", "is_checked"), [("1", True), ("0", False), ("", False)])
def test_checked_kernels_are_kept_apart(monkeypatch, setting, is_checked):
    monkeypatch.setenv("VEDUTA_CHECK_BOUNDS", setting)
    assert cache_folder().name.endswith("-checked") == is_checked


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="this system has no pseudo-terminals")
def test_compiling_says_so_on_a_terminal():
    screen, terminal = os.openpty()
    printed_by(start_python("-c", PROGRAM, stderr=terminal))
    os.write(terminal, b"\n")
    assert b"Compiling for this CPU, only this once: add up" in os.read(screen, 999)
    os.close(screen)
    os.close(terminal)
