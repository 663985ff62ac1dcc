"""How well to draw: as well as stays fluid while things move, and better once they rest."""

from math import ceil, log2
from typing import NamedTuple


class Quality(NamedTuple):
    scale: float  # of the picture's sides
    samples: int


GOOD, BEST = Quality(1.0, 4), Quality(1.0, 16)

# Each rung takes about half the time of the one before.
_LADDER = (GOOD, Quality(1.0, 1), Quality(0.7, 1), Quality(0.5, 1), Quality(0.35, 1), Quality(0.25, 1))
_TOO_SLOW, _ROOM_TO_SPARE = 1 / 30, 1 / 65  # over a factor of two apart, so that it settles on one rung
_SHORTEST_REST, _LONGEST_REST = 0.2, 0.8
_BEST_IS_AFFORDABLE = 0.15  # seconds for a good frame; input has to wait while the best one is drawn


class Governor:
    """Chooses the quality of moving frames from how long the last ones took."""

    def __init__(self) -> None:
        self._rung = 0
        self._streak = 0  # slow frames in a row, or quick ones if negative

    @property
    def moving(self) -> Quality:
        return _LADDER[self._rung]

    def record(self, seconds: float) -> None:
        """Take the time of a moving frame. One hiccup changes nothing."""
        if seconds > _TOO_SLOW:
            self._streak = max(self._streak, 0) + 1
        else:
            self._streak = min(self._streak, 0) - 1 if seconds < _ROOM_TO_SPARE else 0
        if self._streak >= 2 or self._streak <= -4:
            self._go_to(self._rung + (-1 if self._streak < 0 else _halvings(seconds)))

    def calibrate(self, seconds: float) -> None:
        """Take the time of a `GOOD` frame at rest, so that the next movement is fluid from its start."""
        self._go_to(_halvings(seconds))

    def _go_to(self, rung: int) -> None:
        self._rung, self._streak = min(max(rung, 0), len(_LADDER) - 1), 0


def _halvings(seconds: float) -> int:
    return ceil(log2(seconds / _TOO_SLOW))


def patience(quality: Quality, seconds: float) -> float:
    """How long to wait after a frame before refining it. Input has to wait for a refinement, so a slow one is shy."""
    return min(max(seconds / quality.scale**2, _SHORTEST_REST), _LONGEST_REST)


def after_moving(quality: Quality, seconds: float) -> Quality:
    """The first refinement of a moving frame."""
    return refined(quality, seconds) or GOOD


def refined(quality: Quality, seconds: float) -> Quality | None:
    """What should follow a resting frame that took this long, if anything."""
    return BEST if quality == GOOD and seconds < _BEST_IS_AFFORDABLE else None
