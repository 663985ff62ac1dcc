"""Each model's name, which is its folder in the batch and seeds its random views. No two share one."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from veduta.batches.manifest import Result
from veduta.batches.stamps import stamp_of

# A dot that would hide a folder, or give it the name of one of the batch's files.
_MISLEADING_DOT = re.compile(r"^\.|\.(?=(?:png|jpg|webp|tiff|exr|npy|json|html)$)", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=.)\.[^.]+$")  # `Path.stem` differs between versions of Python, and names must not


def name_models(models: Mapping[Path, Path], earlier: Mapping[str, Result]) -> dict[str, Path]:
    """Name what `find_models` found. A model that an earlier run named keeps that name, even if it has moved."""
    names = {Path(result.source): name for name, result in earlier.items()}
    names |= _moved([model for model in models if model not in names], earlier)

    rivals = defaultdict(list)
    for model, name in names.items():
        rivals[_folded(name)].append(model)
    plain = {model: _as_name(relative) for model, relative in models.items() if model not in names}
    for model, name in plain.items():
        rivals[_folded(name)].append(model)
    shared = {name: os.path.commonpath(group) for name, group in rivals.items() if len(group) > 1}

    taken = set(map(_folded, earlier))
    for model, name in sorted(plain.items(), key=lambda item: (_folded(item[1]) in shared, item[0])):
        if _folded(name) in shared and Path(shared[_folded(name)]) != model.parent:
            name = _as_name(model.relative_to(shared[_folded(name)]))  # as many folders as tell the rivals apart
        names[model] = next(each for each in _variations(name, model) if _folded(each) not in taken)
        taken.add(_folded(names[model]))
    return {names[model]: model for model in models}


def _moved(models: list[Path], earlier: Mapping[str, Result]) -> dict[Path, str]:
    """The models that have the file name and the content of an earlier one that is gone."""
    file_names = {model.name for model in models}
    gone: dict[tuple[str, str | None], dict[str, None]] = defaultdict(dict)  # ordered sets of names
    for name, result in earlier.items():
        source = Path(result.source)
        if source.name in file_names and not os.path.lexists(source):
            gone[source.name, result.stamp.sha256 if result.stamp else None][name] = None
    moved, gone_file_names = {}, {file_name for file_name, _ in gone}
    for model in models:
        stamp = stamp_of(model) if model.name in gone_file_names else None
        # A name without a stamp has no pictures, so nothing is lost by handing it on.
        if stamp and (names := gone[model.name, stamp.sha256] or gone[model.name, None]):
            # Among equal files, each takes the name that its own path ends in.
            parts = _as_name(model).split("/")
            endings = ("/".join(parts[start:]) for start in range(len(parts)))
            moved[model] = next((ending for ending in endings if ending in names), None) or names.popitem()[0]
            names.pop(moved[model], None)
    return moved


def _as_name(path: Path) -> str:
    return "/".join(_MISLEADING_DOT.sub("_", part) for part in (*path.parent.parts, _SUFFIX.sub("", path.name)))


def _variations(name: str, model: Path) -> Iterator[str]:
    yield name
    if model.suffix:
        yield f"{name}-{model.suffix[1:].lower()}"
    yield from (f"{name}-{number}" for number in count(2))


def _folded(name: str) -> str:
    """What a disk that ignores letter case and the spelling of accents would see."""
    return unicodedata.normalize("NFC", name).casefold()
