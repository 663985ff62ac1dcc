"""The limit on how much data one model may expand to."""

import os

from veduta.errors import VedutaError

_LIMIT_VARIABLE = "VEDUTA_MAX_EXPANDED_GB"


class Expansion:
    """Counts the bytes that compressed or reused data turns into, since a small file can ask for any amount."""

    def __init__(self) -> None:
        self._size = 0
        try:
            self._limit_gb = float(os.environ.get(_LIMIT_VARIABLE) or 2)
        except ValueError:
            raise VedutaError(f"{_LIMIT_VARIABLE} must be a number, not {os.environ[_LIMIT_VARIABLE]!r}") from None

    def add(self, size: int) -> str | None:
        """Count `size` bytes before allocating them. Past the limit, returns the cause for an error."""
        self._size += size
        if self._size <= self._limit_gb * 1e9:
            return None
        return f"the model expands to over {self._limit_gb:g} GB; set {_LIMIT_VARIABLE} to allow more"
