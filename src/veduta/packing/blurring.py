"""A panorama as surfaces of each roughness reflect it, seen head-on (Karis 2013).

The blur is a true sum over the sphere, not a sample, so a small bright sun leaves no blotches. Along each circle of
latitude it is a convolution, which an FFT makes quick.
"""

from math import pi

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]
WIDTHS = (256, 128, 128, 64, 64, 64, 64, 64)  # for roughness 1/8, 2/8 ... 1
_STRIP = 8  # BLAS shares a wider product among its threads, which is twenty times slower when the cores are busy


def blurred_levels(image: Image) -> list[Image]:
    """The last, for roughness 1, is also what a matte surface reflects."""
    small, levels = resized(image, WIDTHS[0]), []
    for number, width in enumerate(WIDTHS, 1):
        if width < small.shape[1]:
            small = _halved(small)
        levels.append(_blur(small, (number / len(WIDTHS)) ** 2))
    return levels


def resized(image: Image, width: int) -> Image:
    """The panorama at `width` by half that, with its light conserved."""
    if image.shape[:2] == (width // 2, width):
        return image
    from PIL import Image as Pillow

    planes = [Pillow.fromarray(image[..., channel]) for channel in range(image.shape[2])]
    return np.dstack([np.asarray(plane.resize((width, width // 2), Pillow.Resampling.BILINEAR)) for plane in planes])


def _halved(image: Image) -> Image:
    """Weights of 1, 3, 3, 1 leave a sun where it is; a plain mean would move it to the middle of its new texel."""
    tall = np.concatenate([image[:1], image, image[-1:]])
    rows = tall[:-2:2] + 3 * (tall[1:-1:2] + tall[2::2]) + tall[3::2]
    wide = np.concatenate([rows[:, -1:], rows, rows[:, :1]], axis=1)
    return np.asarray((wide[:, :-2:2] + 3 * (wide[:, 1:-1:2] + wide[:, 2::2]) + wide[:, 3::2]) / 64)


def polar_angles(height: int) -> NDArray[np.float64]:
    """Of each row's middle, from straight up."""
    return (np.arange(height) + 0.5) * (pi / height)


def _blur(image: Image, alpha: float) -> Image:
    height, width = image.shape[:2]
    sines, cosines = np.sin(polar_angles(height), dtype=np.float32), np.cos(polar_angles(height), dtype=np.float32)
    transform = np.fft.hfft(np.eye(width // 2 + 1), width, axis=0)[: width // 2 + 1].astype(np.float32)
    turns = np.cos(np.arange(len(transform)) * (2 * pi / width), dtype=np.float32)

    # Weigh every row of the source, at every longitude to one side, for each row of the northern half.
    kernel = np.empty((len(turns), height // 2, height), np.float32)
    for row in range(height // 2):
        n_l = np.outer(turns, sines[row] * sines) + cosines[row] * cosines
        spread = n_l * np.float32((alpha**2 - 1) / 2) + np.float32((alpha**2 + 1) / 2)  # GGX at the half vector
        weights = np.maximum(n_l, 0) * sines / (spread * spread)
        strips = weights.reshape(len(turns), -1, _STRIP).transpose(1, 0, 2)
        waves = (transform @ strips).transpose(1, 0, 2).reshape(weights.shape)
        kernel[:, row] = waves / waves[0].sum()

    # The southern half is the northern half of the picture upside down.
    spectrum = np.fft.rfft(np.concatenate([image, image[::-1]], axis=2).transpose(1, 0, 2), axis=0)
    product = kernel @ np.ascontiguousarray(spectrum).view(np.float32)
    halves = np.fft.irfft(product.view(np.complex64), width, axis=0).transpose(1, 0, 2)
    return np.concatenate([halves[..., :3], halves[::-1, :, 3:]]).clip(0)
