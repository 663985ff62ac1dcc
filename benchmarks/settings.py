"""What every suite needs to know about a run."""

import os
from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    """The command line's options."""

    peers: bool
    prefix: Path | None
    threads: int
    frames: int
    pictures: Path | None

    def library_environment(self) -> dict[str, str]:
        """The variables that make a new process prefer the conda prefix's libraries to the system's."""
        return {"LD_LIBRARY_PATH": str(self.prefix / "lib")} if self.prefix else {}


def assets() -> Path:
    """The folder of public test models."""
    return Path(os.environ.get("VEDUTA_ASSETS", Path(__file__).parents[2] / "shared" / "assets"))
