"""What the three sides share. Each is a process that reads requests, a line each, and answers with its time."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


def read_scene() -> tuple[Path, dict[str, Any], int]:
    """The folder, its scene.json, and the number of threads."""
    folder = Path(sys.argv[1])
    return folder, json.loads((folder / "scene.json").read_text()), int(sys.argv[2])


def serve(render: Callable[[int, int, str], Callable[[], Any]]) -> None:
    """`render(samples, seed, sampler)` is timed. It returns a function that fetches the radiance, which is not."""
    with os.fdopen(int(sys.argv[3]), "w", 1) as answers:
        for line in sys.stdin:
            samples, seed, sampler, path = json.loads(line)
            start = time.perf_counter()
            fetch = render(samples, seed, sampler)
            seconds = time.perf_counter() - start
            np.save(path, fetch())
            print(seconds, file=answers)
