"""The ceiling: Embree's packets, called from compiled code.

`rtcIntersect16` falls back to single rays without AVX-512, so the widest packet that the CPU has is used.
The rays come ready sorted into packets and only distances are kept, so nearly all the time is Embree's own.
"""

import ctypes
from collections.abc import Sized
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p, c_size_t, c_uint, c_void_p
from functools import partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from benchmarks.models import Part
from benchmarks.rays.caster import Caster, Rays
from benchmarks.timing import seconds

TILE_WIDTH = 4
PACKETS_PER_JOB = 1024

# From Embree 4's headers.
GEOMETRY_TYPE_TRIANGLE = 0
BUFFER_TYPE_INDEX, BUFFER_TYPE_VERTEX = 0, 1
FORMAT_UINT3, FORMAT_FLOAT3 = 0x5003, 0x9003
FLAG_COHERENT, FEATURE_TRIANGLE = 1 << 16, 1 << 1
NATIVE_PACKET_PROPERTIES = {16: 34, 8: 33, 4: 32}
# A packet (RTCRayHit16 and its kin) is a table with one column for each ray. These are its rows.
ORIGIN, DIRECTION, FAR, MASK, GEOMETRY_ID, ROWS = 0, 4, 8, 9, 18, 21

_SIGNATURES = {
    "rtcNewDevice": (c_void_p, c_char_p),
    "rtcNewScene": (c_void_p, c_void_p),
    "rtcNewGeometry": (c_void_p, c_void_p, c_uint),
    "rtcSetNewGeometryBuffer": (c_void_p, c_void_p, c_uint, c_uint, c_uint, c_size_t, c_size_t),
    "rtcCommitGeometry": (None, c_void_p),
    "rtcAttachGeometry": (c_uint, c_void_p, c_void_p),
    "rtcReleaseGeometry": (None, c_void_p),
    "rtcCommitScene": (None, c_void_p),
    "rtcReleaseScene": (None, c_void_p),
    "rtcGetDeviceProperty": (c_size_t, c_void_p, c_uint),
    **{f"rtcIntersect{lanes}": (None, c_void_p, c_void_p, c_void_p, c_void_p) for lanes in NATIVE_PACKET_PROPERTIES},
}
rtc = ctypes.CDLL("libembree4.so.4")
for name, (result, *parameters) in _SIGNATURES.items():
    getattr(rtc, name).restype, getattr(rtc, name).argtypes = result, parameters


class Embree(Caster):
    """Calls `rtcIntersect16`, or its narrower kin, on a scene of Embree's default quality."""

    def __init__(self, parts: list[Part], threads: int) -> None:
        self.parts, self.pool = parts, ThreadPoolExecutor(threads)
        self.device = rtc.rtcNewDevice(f"threads={threads}".encode())
        self.lanes = max(n for n, key in NATIVE_PACKET_PROPERTIES.items() if rtc.rtcGetDeviceProperty(self.device, key))
        self.scene = self._unbuilt_scene()
        rtc.rtcCommitScene(self.scene)

    def entry_point(self) -> str:
        """The name of the function that traces."""
        return f"rtcIntersect{self.lanes}"

    def aim(self, rays: Rays) -> None:
        self.shape = rays.origins.shape[:-1]
        self.order = np.arange(rays.total)
        coherent = len(self.shape) == 2
        if coherent:  # tiles stay together better than rows do
            tiles = self.order.reshape(-1, self.lanes // TILE_WIDTH, self.shape[1] // TILE_WIDTH, TILE_WIDTH)
            self.order = tiles.swapaxes(1, 2).ravel()
        self.order = np.pad(self.order, (0, -rays.total % self.lanes), "edge").reshape(-1, self.lanes)
        self.packets = np.concatenate(rays, axis=-1).reshape(-1, 6)[self.order].swapaxes(1, 2).copy()
        self.arguments = np.zeros(8, np.uint32)  # RTCIntersectArguments: two sets of flags and three null pointers
        self.arguments[:2] = FLAG_COHERENT * coherent, FEATURE_TRIANGLE

    def cast(self) -> NDArray[np.float32]:
        found = np.empty(self.order.shape, np.float32)
        jobs = [slice(start, start + PACKETS_PER_JOB) for start in range(0, len(found), PACKETS_PER_JOB)]
        trace = partial(_trace, getattr(rtc, self.entry_point()), self.scene, self.arguments)
        list(self.pool.map(lambda job: trace(self.packets[job], found[job]), jobs))
        return found

    def distances(self) -> NDArray[np.float32]:
        distances = np.empty(self.shape, np.float32)
        distances.flat[self.order] = self.cast()
        return distances

    def time_builds(self, repeats: Sized) -> list[float]:
        """Seconds that `rtcCommitScene` takes for each of some new scenes."""
        times = []
        for _ in range(len(repeats)):
            scene = self._unbuilt_scene()
            times.append(seconds(rtc.rtcCommitScene, scene))
            rtc.rtcReleaseScene(scene)
        return times

    def _unbuilt_scene(self) -> int:
        scene = rtc.rtcNewScene(self.device)
        for part in self.parts:
            geometry = rtc.rtcNewGeometry(self.device, GEOMETRY_TYPE_TRIANGLE)
            _fill(geometry, BUFFER_TYPE_VERTEX, FORMAT_FLOAT3, part.vertices)
            _fill(geometry, BUFFER_TYPE_INDEX, FORMAT_UINT3, part.faces)
            rtc.rtcCommitGeometry(geometry)
            rtc.rtcAttachGeometry(scene, geometry)
            rtc.rtcReleaseGeometry(geometry)
        return scene


def _fill(geometry: int, buffer_type: int, format: int, rows: NDArray[Any]) -> None:
    buffer = rtc.rtcSetNewGeometryBuffer(geometry, buffer_type, 0, format, rows[0].nbytes, len(rows))
    ctypes.memmove(buffer, rows.tobytes(), rows.nbytes)


@numba.njit(nogil=True)
def _trace(
    intersect: Any, scene: int, arguments: NDArray[np.uint32], packets: NDArray[np.float32], found: NDArray[np.float32]
) -> None:
    # One more row holds the mask of valid rays, and Embree needs the whole table aligned to 64 bytes.
    lanes = found.shape[1]
    memory = np.zeros((ROWS + 1) * lanes + 16, np.float32)
    skip = -np.int64(memory.ctypes.data) % 64 // 4
    floats = memory[skip : skip + (ROWS + 1) * lanes].reshape(ROWS + 1, lanes)
    integers = floats.view(np.int32)
    integers[MASK] = integers[ROWS] = -1
    for packet in range(len(packets)):
        for axis in range(3):
            for lane in range(lanes):
                floats[ORIGIN + axis, lane] = packets[packet, axis, lane]
                floats[DIRECTION + axis, lane] = packets[packet, 3 + axis, lane]
        for lane in range(lanes):
            floats[FAR, lane], integers[GEOMETRY_ID, lane] = np.inf, -1
        intersect(integers[ROWS].ctypes.data, scene, floats.ctypes.data, arguments.ctypes.data)
        for lane in range(lanes):
            found[packet, lane] = floats[FAR, lane]
