"""The arguments of `render`, once they are checked and their defaults are filled in."""

from typing import NamedTuple

from veduta.engines.film import Look
from veduta.raster.tiles import MAX_TILE
from veduta.tuples import Vector

MAX_BOUNCES = 32


class Settings(NamedTuple):
    size: tuple[int, int]
    outputs: tuple[str, ...]
    samples: int  # 0 if no output needs light
    threads: int
    look: Look
    engine: str = "raster"
    shadows: bool = False
    bounces: int = 0
    occlusion: bool | float = False  # or how far it reaches
    ground: Vector | None = None  # its upward normal
    seed: int = 0
    has_glass: bool = False
    is_distorted: bool = False
    tile_side: int = MAX_TILE

    @property
    def sees_by_rays(self) -> bool:
        """A distorting lens curves the edges of triangles, so they cannot be rasterized."""
        return self.engine != "raster" or self.is_distorted

    @property
    def needs_rays(self) -> bool:
        for_light = self.shadows or self.occlusion or self.ground or (self.has_glass and self.bounces)
        return self.sees_by_rays or bool(self.samples and for_light)
