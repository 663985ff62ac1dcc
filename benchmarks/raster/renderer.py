"""What the two sides have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.staging import View
from benchmarks.timing import seconds


class Renderer(ABC):
    """Draws one case."""

    @abstractmethod
    def camera(self, view: View) -> Any:
        """The view in the form that `draw` takes. Making it is not timed."""

    @abstractmethod
    def draw(self, camera: Any) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """Colour and depth, as fresh arrays with the top row first."""

    def picture(self, view: View) -> NDArray[np.uint8]:
        """The RGB pixels of one view."""
        return self.draw(self.camera(view))[0][..., :3]

    def time(self, views: Sequence[View]) -> list[float]:
        """Seconds for each view, after an untimed frame that refills the CPU's caches."""
        self.draw(self.camera(views[-1]))
        return [seconds(self.draw, self.camera(view)) for view in views]
