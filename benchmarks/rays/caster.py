"""What the three sides have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.timing import seconds


class Rays(NamedTuple):
    """Origins and unit directions: (H, W, 3) from a camera, or (n, 3) in no useful order."""

    origins: NDArray[np.float32]
    directions: NDArray[np.float32]

    @property
    def total(self) -> int:
        """How many rays there are."""
        return self.origins.size // 3


class Caster(ABC):
    """Finds the nearest hits in one model."""

    @abstractmethod
    def aim(self, rays: Rays) -> None:
        """Keep the rays, in the form that this side likes best. This is not timed."""

    @abstractmethod
    def cast(self) -> Any:
        """Trace the kept rays."""

    @abstractmethod
    def distances(self) -> NDArray[np.float32]:
        """How far each kept ray gets, in the rays' own shape; infinite for a miss."""

    def time(self, repeats: Sized) -> list[float]:
        """Seconds for each cast, after an untimed one that refills the CPU's caches."""
        self.cast()
        return [seconds(self.cast) for _ in range(len(repeats))]
