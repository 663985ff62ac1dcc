"""What is drawn."""

from typing import NamedTuple

from benchmarks.staging import View, camera_path


class Case(NamedTuple):
    """One model at one size and sample count."""

    model: str
    size: tuple[int, int]
    samples: int

    @property
    def name(self) -> str:
        """Such as "raster-bunny-256-x4" or "raster-sponza-1080p-x1"."""
        width, height = self.size
        return f"raster-{self.model}-{height}{'' if width == height else 'p'}-x{self.samples}"

    def views(self, count: int = 30) -> list[View]:
        """The moving camera's positions."""
        return camera_path(self.model, count)


_FULL_HD = (1920, 1080)
_SIZES = {
    "box": [(256, 256), (1024, 1024)],
    "bunny": [(256, 256), (1024, 1024)],
    "igea": [(1024, 1024)],
    "dense": [_FULL_HD],  # the bunny subdivided twice
    "helmet": [(512, 512), _FULL_HD],
    "sponza": [_FULL_HD],
}
_CASES = [Case(model, size, samples) for model, sizes in _SIZES.items() for size in sizes for samples in (1, 4)]
CASES = {case.name: case for case in _CASES}
