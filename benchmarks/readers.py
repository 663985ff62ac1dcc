"""Reading OBJ, STL and PLY beside trimesh, and how time and memory grow up to ten million triangles."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np

import veduta as vd
from benchmarks.remote import Remote
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.timing import seconds, take_turns

KINDS = ("obj", "mapped-obj", "text-stl", "binary-stl", "text-ply", "binary-ply")
SIZES = {"1k": 1_000, "100k": 100_000, "1M": 1_000_000}
NAMES = [f"read-{kind}-{size}" for kind in KINDS for size in SIZES]
SLOW_NAMES = [f"growth-{kind}" for kind in KINDS]  # these write up to 2 GB, so they run only when named
NAMES += SLOW_NAMES
_SMALL, _LARGE = 1_000_000, 10_000_000
_ROWS_AT_ONCE = 1 << 16
_FACET = "facet normal 0 0 1\n outer loop\n" + "  vertex %e %e %e\n" * 3 + " endloop\nendfacet\n"


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases."""
    headings = ["case", "ms", "trimesh ms", "speed-up"]
    report = Report("Reading a file, with imports done; trimesh does no processing", headings)
    for name in names:
        job, _, case = name.partition("-")
        with TemporaryDirectory() as folder:
            if job == "read":
                kind, _, size = case.rpartition("-")
                path = write_terrain(Path(folder), kind, SIZES[size])
                report.row(name, *_race(report, path, SIZES[size], settings))
            else:
                report.row(name, *_growth(report, Path(folder), case))
    return report


def _race(report: Report, path: Path, triangles: int, settings: Settings) -> list[str]:
    readers: list[Callable[[Path], object]] = [vd.load]
    if settings.peers:
        import trimesh

        readers.append(partial(trimesh.load, process=False))

    def timer(read: Callable[[Path], object]) -> Callable[[Sequence[Path]], list[float]]:
        read(path)
        return lambda paths: [seconds(read, each) for each in paths]

    repeats = min(settings.frames, max(3, 1_000_000 // triangles))
    ours, *theirs = take_turns([timer(read) for read in readers], [path] * repeats)
    if not theirs:
        return [f"{ours * 1000:.2f}"]
    ratio = theirs[0] / ours
    return [f"{ours * 1000:.2f}", f"{theirs[0] * 1000:.2f}", f"{ratio:.2f}x", report.at_least(1, ratio, "x")]


def _growth(report: Report, folder: Path, kind: str) -> list[str]:
    """The cost of a triangle in the large file, over that in the small one. Linear growth gives 1."""
    costs = []
    for triangles in (_SMALL, _LARGE):
        with Remote({}, "benchmarks.readers:Meter", write_terrain(folder, kind, 2)) as meter:
            costs.append(np.array(meter.read(write_terrain(folder, kind, triangles))))
    (spent, peak), (time_growth, memory_growth) = costs[1], costs[1] / costs[0] * _SMALL / _LARGE
    time_remark = f"time per triangle {time_growth:.2f}x {report.at_most(1.5, time_growth, 'x')}"
    memory_remark = f"{peak / 1e6:,.0f} MB, per triangle {memory_growth:.2f}x {report.at_most(1.2, memory_growth, 'x')}"
    return [f"{spent * 1000:.0f}", "", "", time_remark, memory_remark]


class Meter:
    """Lives in a new process, so that its peak of memory is one file's."""

    def __init__(self, tiny: Path) -> None:
        vd.load(tiny)

    def read(self, path: Path) -> tuple[float, int]:
        """The seconds and the bytes that reading takes."""
        before = peak_bytes()
        return seconds(vd.load, path), peak_bytes() - before


def peak_bytes() -> int:
    """The most memory that this process has held. `getrusage` would count the parent's peak too."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def terrain(triangles: int) -> tuple[Any, Any]:
    """The vertices and faces of a square of rough ground with about so many triangles."""
    side = isqrt(triangles // 2) + 1
    grid = np.indices((side, side)).reshape(2, -1).T / side
    vertices = np.column_stack((grid - 0.5, np.random.default_rng(0).random(len(grid)) / side)).astype(np.float32)
    cells = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
    return vertices, (cells + np.array([(0, side, 1), (1, side, side + 1)], np.int32)).reshape(-1, 3)


def write_terrain(folder: Path, kind: str, triangles: int) -> Path:
    """The same, as exporters write it."""
    vertices, faces = terrain(triangles)
    path = folder / f"terrain.{kind[-3:]}"
    with path.open("wb") as file:
        if kind == "obj":
            _write_lines(file, "v %f %f %f\n", vertices)
            _write_lines(file, "f %d %d %d\n", faces + 1)
        elif kind == "mapped-obj":
            _write_lines(file, "v %f %f %f\n", vertices)
            _write_lines(file, "vt %f %f\n", vertices[:, :2] + 0.5)
            _write_lines(file, "vn %.4f %.4f 1.0000\n", vertices[:, :2])
            _write_lines(file, "f" + " %d/%d/%d" * 3 + "\n", (faces + 1).repeat(3, axis=1))
        elif kind == "text-stl":
            file.write(b"solid terrain\n")
            _write_lines(file, _FACET, vertices[faces].reshape(-1, 9))
            file.write(b"endsolid terrain\n")
        elif kind == "binary-stl":
            facets = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
            facets["corners"] = vertices[faces]
            file.write(bytes(80) + len(faces).to_bytes(4, "little") + facets.tobytes())
        else:
            _write_ply(file, vertices, faces, is_text=kind == "text-ply")
    return path


def _write_ply(file: IO[bytes], vertices: Any, faces: Any, *, is_text: bool) -> None:
    header = ["ply", f"format {'ascii' if is_text else f'binary_{sys.byteorder}_endian'} 1.0"]
    header += [f"element vertex {len(vertices)}", *(f"property float {axis}" for axis in "xyz")]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header\n"]
    file.write("\n".join(header).encode())
    if is_text:
        _write_lines(file, "%g %g %g\n", vertices)
        _write_lines(file, "3 %d %d %d\n", faces)
    else:
        rows = np.empty(len(faces), [("size", "u1"), ("corners", "i4", 3)])
        rows["size"], rows["corners"] = 3, faces
        file.write(vertices.tobytes() + rows.tobytes())


def _write_lines(file: IO[bytes], form: str, rows: Any) -> None:
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[first : first + _ROWS_AT_ONCE]
        file.write((form * len(batch) % tuple(batch.ravel().tolist())).encode())
