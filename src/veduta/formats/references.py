"""Find the files that a model names, without letting it read whatever it likes."""

import os
import unicodedata
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from pathlib import Path

_ASSET_FOLDERS = ("textures", "meshes", "materials")
_DEEPEST_RETRY = 8  # how many trailing parts of a path from another machine are worth trying
_LATIN_1_LETTERS = {0xDC00 + byte: byte for byte in range(128, 256)}  # from how Python escapes such bytes in a name


class References:
    """The places that one model may read: below its folder, in asset folders beside that, and below `root`."""

    def __init__(self, model: Path | None, root: Path | None) -> None:
        self._model = model
        self._root = root
        self._beside: Path | None = None
        self._listings: dict[Path, dict[str, str]] = {}
        self._folders: dict[str, Path | None] = {}
        self._found: dict[tuple[str, Path | None], Path | None] = {}

    @property
    def advice(self) -> str:
        """The cure for a file that was not found."""
        if self._model is None and self._root is None:
            return "a model without a path reads no other file unless root= or --root names a folder"
        return "put such files in the model's folder, or name their folder with root= or --root"

    def starting_at(self, file: Path) -> "References":
        """The same places, for references that are written in another file."""
        moved = copy(self)
        moved._beside = file
        return moved

    def find(self, reference: str, beside: Path | None = None) -> Path | None:
        """The file that `reference` means, when written in the model or in the file `beside`.

        Windows separators and the wrong letter case are accepted. A path that leads nowhere, or somewhere
        forbidden, is tried again by its last parts in the permitted places.
        """
        key = reference, beside or self._beside
        if key not in self._found:
            self._found[key] = None if "\0" in reference else self._search(*key)
        return self._found[key]

    def _search(self, reference: str, beside: Path | None) -> Path | None:
        folders = [beside.parent, *self._homes] if beside else self._homes
        for candidate in self._candidates(reference.replace("\\", "/"), folders):
            try:
                # Check the name before touching it (it could be a network share), and again after following links.
                written, name = os.path.split(os.path.normpath(candidate))
                path = (folder := self._match_case(written)) and folder / self._spelling(folder, name)
                if path and self._permitted_folder(Path(os.path.realpath(path))) and path.is_file():
                    return path
            except (OSError, ValueError):  # not a name that this system can hold
                continue
        return None

    @cached_property
    def _homes(self) -> list[Path]:
        """Where relative references start."""
        folders = [self._model.parent, self._model.resolve().parent] if self._model else []
        return list(dict.fromkeys(folder.resolve() for folder in [*folders, self._root] if folder))

    @cached_property
    def _permitted(self) -> list[Path]:
        if self._model is None:
            return self._homes
        parent = self._homes[0].parent
        return self._homes + [parent / self._spelling(parent, name) for name in _ASSET_FOLDERS]

    def _candidates(self, reference: str, folders: list[Path]) -> Iterator[Path]:
        for folder in folders:
            yield folder / reference
        parts = [part for part in reference.split("/") if part not in ("", ".", "..")]
        below = [home / name for home in self._homes for name in _ASSET_FOLDERS]
        for length in range(min(len(parts), _DEEPEST_RETRY), 0, -1):
            for folder in dict.fromkeys([*folders, *below, *self._permitted]):
                yield folder.joinpath(*parts[-length:])

    def _permitted_folder(self, path: Path) -> Path | None:
        return next((folder for folder in self._permitted if path.is_relative_to(folder)), None)

    def _match_case(self, written: str) -> Path | None:
        """The folder as the disk spells it, or None if it is missing or lies outside the permitted places."""
        if written not in self._folders:
            if found := self._permitted_folder(Path(written)):
                for part in Path(written).relative_to(found).parts:
                    found /= self._spelling(found, part)
            self._folders[written] = found if found and os.path.lexists(found) else None
        return self._folders[written]

    def _spelling(self, folder: Path, name: str) -> str:
        if os.path.lexists(folder / name):
            return name
        if folder not in self._listings:
            try:
                self._listings[folder] = {_folded(entry.name): entry.name for entry in sorted(folder.iterdir())}
            except OSError:
                return name
        return self._listings[folder].get(_folded(name), name)


def _folded(name: str) -> str:
    """What the spellings of a name have in common. macOS, for one, stores accents as separate characters."""
    name = name.encode(errors="surrogateescape").decode(errors="surrogateescape")  # the same in any locale
    return unicodedata.normalize("NFC", name.translate(_LATIN_1_LETTERS)).casefold()
