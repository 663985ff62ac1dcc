"""H.264 in MP4, through PyAV, in the form that browsers and phones play."""

from fractions import Fraction
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from veduta.extras import import_extra

_DEFAULT_QUALITY = 80
_FRAMES_AHEAD = 10  # x264 holds these to plan with; its default of 40 doubles the memory, for the same picture
# The code points of ITU-T H.273. Without them, players guess, and colours shift.
_BT709, _SRGB_CURVE, _LIMITED_RANGE = 1, 13, 1


class Mp4Encoder:
    KEEPS_ALPHA = False
    MAX_FPS = 1000

    def __init__(self, file: BinaryIO, fps: float, quality: int | None) -> None:
        av = import_extra("av", "MP4, unlike GIF and WebP,", "video")
        rate_factor = 51 - 0.42 * (quality or _DEFAULT_QUALITY)  # 0 would be lossless, which few players decode
        self._container = av.open(file, "w", format="mp4")
        options = {"crf": f"{rate_factor:.1f}", "rc-lookahead": str(_FRAMES_AHEAD)}
        self._stream = self._container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = self._stream.codec_context
        codec.pix_fmt, codec.color_range = "yuv420p", _LIMITED_RANGE
        codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB_CURVE

    def add(self, pixels: NDArray[np.uint8], index: int) -> None:
        import av

        height, width = pixels.shape[:2]
        even = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")  # four pixels share their chroma
        if index == 0:
            codec = self._stream.codec_context
            codec.height, codec.width = even.shape[:2]
        frame = av.VideoFrame.from_ndarray(even, format="rgb24").reformat(format="yuv420p", dst_colorspace="ITU709")
        frame.pts = index
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))

    def close(self) -> None:
        self._container.close()
