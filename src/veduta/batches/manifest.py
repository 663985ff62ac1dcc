"""The record of a batch, as docs/batches.md describes it. Every later release must read every earlier version."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path, PurePath
from typing import Any, Literal

from veduta.batches.stamps import Lookup, Stamp
from veduta.errors import VedutaError

FORMAT, VERSION = "veduta-batch", 1


@dataclass(frozen=True)
class Result:
    """What became of one model."""

    name: str
    """Its folder in the batch."""
    source: str
    """The model's absolute path."""
    status: Literal["done", "failed", "pending"] = "pending"
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float | None = None
    veduta: str | None = None
    """The version that drew it."""
    options: str | None = None
    """The key of the options that it was drawn with."""
    stamp: Stamp | None = None
    lookups: list[Lookup] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that was written in its folder. Only these may ever be replaced."""

    def to_json(self) -> str:
        """One line."""
        lookups = [each._asdict() | {"stamp": each.stamp and each.stamp._asdict()} for each in self.lookups]
        return json.dumps(vars(self) | {"stamp": self.stamp and self.stamp._asdict(), "lookups": lookups})

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Result":
        """From a parsed line. Keys that this release does not know are passed over."""
        values = {each.name: record[each.name] for each in fields(cls) if each.name in record}
        values["stamp"] = _stamp(record["stamp"])
        values["lookups"] = [Lookup(it["reference"], it["beside"], _stamp(it["stamp"])) for it in record["lookups"]]
        result = cls(**values)
        for path in map(PurePath, [result.name, *result.files.keys()]):
            if path.anchor or not path.parts or ".." in path.parts:
                raise ValueError(f"{str(path)!r} is not inside the batch")
        return result


@dataclass
class Manifest:
    """Every model that any run has put in a folder, and the sets of options that they were drawn with."""

    options: dict[str, Any] = field(default_factory=dict)
    models: dict[str, Result] = field(default_factory=dict)

    def add(self, results: Iterable[Result]) -> None:
        self.models.update((result.name, result) for result in results)

    def encode(self) -> bytes:
        """JSON with a line for each model, so that grep and diff work on it."""
        head = json.dumps({"format": FORMAT, "version": VERSION, "options": self.options})
        lines = ",\n".join(self.models[name].to_json() for name in sorted(self.models))
        return f'{head[:-1]}, "models": [\n{lines}\n]}}\n'.encode()


def read_manifest(path: Path, journal: Path) -> Manifest:
    """The manifest, with the later results that a run which was killed left in its journal."""
    if not path.exists():
        return Manifest()
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}")
        if document["version"] > VERSION:
            raise VedutaError(f"{path} has format version {document['version']}; upgrade Veduta to add to this batch")
        manifest = Manifest(dict(document["options"]))
        manifest.add(map(Result.from_json, document["models"]))
        if journal.exists():
            *lines, _unfinished = journal.read_bytes().split(b"\n")
            manifest.add(Result.from_json(json.loads(line)) for line in lines)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise VedutaError(
            f"{path} is not a batch's manifest, or is damaged ({type(error).__name__}: {error}); "
            "move it away, or choose another folder"
        ) from None
    return manifest


def _stamp(record: dict[str, Any] | None) -> Stamp | None:
    return None if record is None else Stamp(*(record[name] for name in Stamp._fields))
