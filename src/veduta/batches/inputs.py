"""From files, folders and glob patterns to a list of models."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from veduta.arguments import refusal
from veduta.errors import SceneError
from veduta.formats.detection import FORMAT_BY_SUFFIX

Input = str | os.PathLike[str]
_WILDCARD = re.compile(r"[*?[]")


def find_models(inputs: Input | Iterable[Input]) -> dict[Path, Path]:
    """Each model's absolute path, once, with its path from the folder or the pattern that led to it.

    A file that is missing stays in the list, so that one gap in a long list costs that model alone.
    """
    listed = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    models: dict[Path, Path] = {}
    for entry in listed:
        if not isinstance(entry, str | os.PathLike) or not os.fspath(entry) or "\0" in str(entry):
            raise refusal("inputs", "files, folders or glob patterns", entry)
        base, files = _expand(Path(entry))
        if not files:
            raise SceneError(f"there is no model in {os.fspath(entry)!r}; they end in {', '.join(FORMAT_BY_SUFFIX)}")
        for file in files:
            # A link keeps its own name, which may be all that tells its format.
            models.setdefault(Path(os.path.realpath(file.parent), file.name), file.relative_to(base))
    if not any(map(os.path.exists, models)):
        raise SceneError(f"there is no file or folder {str(listed[0])!r}" if listed else "inputs names no model")
    return models


def _expand(path: Path) -> tuple[Path, list[Path]]:
    if os.path.isdir(path):  # noqa: PTH112 (Path's own raises for a name that is too long)
        return path, list(_models_at(path))
    if os.path.lexists(path) or not _WILDCARD.search(str(path)):
        return path.parent, [path]
    base = Path(*takewhile(lambda part: not _WILDCARD.search(part), path.parts))
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 (Path's own takes no absolute pattern)
    return base, [file for match in matches for file in _models_at(Path(match))]


def _models_at(path: Path) -> Iterator[Path]:
    """A file if it is a model, or the models below a folder. Hidden ones and linked folders are passed over."""
    if not path.is_dir():
        if path.suffix[1:].lower() in FORMAT_BY_SUFFIX:
            yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and not (child.is_symlink() and child.is_dir()):
            yield from _models_at(child)
