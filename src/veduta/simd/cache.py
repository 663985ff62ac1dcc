"""Compiled kernels on disk. An entry is a checksum and then an object file."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

import llvmlite

from veduta.simd.target import checks_bounds, instruction_set

_CHECKSUM_SIZE = 16


def cached(name: str, build: Callable[[], bytes]) -> bytes:
    """The entry called `name`. A missing or damaged one is built, by one process while the others wait."""
    path = cache_folder() / f"{name}.o"
    if code := _read(path):
        return code

    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):  # with nowhere to write, the code lives in memory alone
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_suffix(".lock")))
        if code := _read(path):
            return code
        code = build()
        with suppress(OSError):
            _write(path, code)
        return code


def cache_folder() -> Path:
    """Where the entries for this CPU and this compiler are: below VEDUTA_CACHE_DIR, or the user's own cache."""
    root = os.environ.get("VEDUTA_CACHE_DIR")
    if not root:
        from platformdirs import user_cache_dir

        root = user_cache_dir("veduta", appauthor=False)
    return Path(root) / f"{instruction_set()}-{_compiler_digest()}{'-checked' if checks_bounds() else ''}"


@cache
def _compiler_digest() -> str:
    """Stands for everything that turns a kernel into code: this package, llvmlite and Numba."""
    numba = find_spec("numba")  # importing it, or asking for its metadata, takes longer than a frame
    numba_version = Path(numba.origin).with_name("_version.py") if numba and numba.origin else None
    sources = [*sorted(Path(__file__).parent.rglob("*.py")), *filter(None, [numba_version])]
    return _checksum(b"".join([llvmlite.__version__.encode(), *map(Path.read_bytes, sources)])).hex()[:16]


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
