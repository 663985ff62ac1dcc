"""Compiled kernels on disk, from the wheel or from earlier runs. An entry is a checksum and then an object file."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

import llvmlite

from veduta.simd.target import checks_bounds, instruction_set

SHIPPED = Path(__file__).with_name("shipped")  # only a release wheel has it
_CHECKSUM_SIZE = 16


def cached(name: str, build: Callable[[], bytes]) -> bytes:
    """The entry called `name`. A missing or damaged one is built, by one process while the others wait."""
    if code := _find(name):
        return code

    from filelock import FileLock

    path = cache_folder() / f"{name}.o"
    with ExitStack() as held:
        with suppress(OSError):  # with nowhere to write, the code lives in memory alone
            path.parent.mkdir(mode=0o755, parents=True, exist_ok=True)  # an image may run as another user
            held.enter_context(FileLock(path.with_suffix(".lock")))
        if code := _read(path):
            return code
        code = build()
        with suppress(OSError):
            _write(path, code)
        return code


def is_stored(name: str) -> bool:
    """Whether another process would find the entry."""
    return _find(name) is not None


def ship(name: str, code: bytes, root: Path) -> None:
    """Write an entry below `root`, which a wheel then carries as `SHIPPED`."""
    folder = root / _target_name()
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / f"{name}.o", code)


def cache_folder() -> Path:
    """Where the entries for this CPU and this compiler are: below VEDUTA_CACHE_DIR, or the user's own cache."""
    root = os.environ.get("VEDUTA_CACHE_DIR")
    if not root:
        from platformdirs import user_cache_dir

        root = user_cache_dir("veduta", appauthor=False)
    return Path(root) / f"{_libraries_digest()}-{_target_name()}"


def _find(name: str) -> bytes | None:
    # Finished code needs neither Numba nor the LLVM that made it, so a wheel's serves every version of both.
    return _read(SHIPPED / _target_name() / f"{name}.o") or _read(cache_folder() / f"{name}.o")


def _target_name() -> str:
    return f"{sys.platform}-{instruction_set()}-{_compiler_digest()}{'-checked' if checks_bounds() else ''}"


@cache
def _compiler_digest() -> str:
    """Stands for this package, which says what each operation means and how records lie in memory."""
    return _digest(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py"))))


@cache
def _libraries_digest() -> str:
    """Stands for llvmlite and Numba, so that upgrading them mends whatever they compiled badly."""
    numba = find_spec("numba")  # importing it, or asking for its metadata, takes longer than a frame
    numba_version = Path(numba.origin).with_name("_version.py").read_bytes() if numba and numba.origin else b""
    return _digest([llvmlite.__version__.encode(), numba_version])


def _digest(parts: Iterable[bytes]) -> str:
    return _checksum(b"".join(parts)).hex()[:12]


def _checksum(content: bytes) -> bytes:
    return blake2b(content, digest_size=_CHECKSUM_SIZE).digest()


def _write(path: Path, code: bytes) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    try:
        draft.write_bytes(_checksum(code) + code)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _read(path: Path) -> bytes | None:
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, code = entry[:_CHECKSUM_SIZE], entry[_CHECKSUM_SIZE:]
    return code if checksum == _checksum(code) else None
