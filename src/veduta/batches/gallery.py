"""A batch's index.html. The page gets its models as data, and puts their names in as text."""

import html
import json
import os
from collections.abc import Iterable
from pathlib import Path
from string import Template
from urllib.parse import quote

from veduta.batches.manifest import Result

SIGNATURE = b'<meta name="generator" content="Veduta batch">'


def gallery_page(title: str, results: Iterable[Result]) -> bytes:
    """One page that needs no server, for any number of models."""
    file_lists: dict[tuple[str, ...], int] = {}  # most models have the same one
    models = []
    for result in sorted(results, key=lambda result: result.name):
        files = file_lists.setdefault(tuple(result.files if result.status == "done" else ()), len(file_lists))
        remarks = [result.error] if result.status == "failed" else result.warnings
        models.append([result.name, quote(os.fsencode(result.name)), result.status, remarks, files])
    data = json.dumps({"models": models, "fileLists": list(file_lists)}).replace("<", "\\u003c")  # no </script>
    template = Template(Path(__file__).with_name("gallery.html").read_text(encoding="utf-8"))
    return template.substitute(title=html.escape(title), data=data).encode(errors="replace")
