"""Takes the grain out of a plate with Open Image Denoise, guided by albedo and normals."""

from functools import cache
from typing import Any

import numpy as np

from veduta.engines.path.plates import TILE, PlateArrays
from veduta.extras import import_extra


@cache
def denoiser() -> tuple[Any, Any]:
    """The library, and its device for the CPU."""
    library = import_extra("mitsuba_oidn", "denoise=True", "denoise")
    device = library.Device(library.DeviceType.CPU)
    device.commit()
    return library, device


def denoised(plate: PlateArrays) -> PlateArrays:
    """A new plate; the old one can go on collecting samples."""
    (library, device), light, ground = denoiser(), plate.sums["light"].copy(), plate.sums["ground"].copy()
    height, width = light.shape[:2]
    counts = np.maximum(plate.counts, 1).repeat(TILE, axis=0).repeat(TILE, axis=1)[:height, :width, None]

    def clean(sums: Any, *guides: Any) -> Any:
        means = [np.ascontiguousarray(each[..., :3] / counts, np.float32) for each in (sums, *guides)]
        return library.denoise(*means, hdr=True, device=device) * counts

    guides = plate.sums["albedo"], plate.sums["normal"]
    light[..., :3] = clean(light, *guides) * (light[..., 3:] > 0)
    if ground[..., 3].any():  # the alpha of glass has grain too
        ground[..., 3] = clean(ground[..., [3, 3, 3]], *guides)[..., 0] * (ground[..., 3] > 0)
    if ground[..., 2].any():
        darkness = ground[..., :1] / np.maximum(ground[..., 1:2], 1e-30) * counts
        ground[..., 0], ground[..., 1] = clean(darkness.repeat(3, axis=2))[..., 0], counts[..., 0]
    return PlateArrays(plate.counts, plate.sums | {"light": light, "ground": ground})
