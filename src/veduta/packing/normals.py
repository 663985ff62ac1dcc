"""Normals for a mesh that has none: smooth, except across creases.

A corner's normal is the mean of the normals of the faces round it, each weighted by its angle there (Thürmer and
Wüthrich 1998), leaving out faces that turn away from its own by more than the crease angle. Vertices at one position
count as one, so that triangle soups and texture seams come out smooth too.
"""

from math import cos, pi, radians

import numpy as np
from numpy.typing import NDArray

from veduta.simd.kernels import inline, kernel
from veduta.simd.lanes import WIDTH, Float, Float4, Int4, Vec3, lane_index, maximum, minimum, sqrt
from veduta.simd.memory import Array, Byte, Int32, gather, lane, local
from veduta.simd.records import Record
from veduta.simd.series import atan2
from veduta.simd.vectors import TINY, cross, dot, dot4, gather_xyz, length

_MOST_NEIGHBOURS = 256  # bounds the work at the tip of a finely divided cone
_NONE = -1


class _Work(Record):
    """Corners are numbered 4 * face + 0, 1 or 2. A vertex's site is the first vertex at its position."""

    positions: Array[Float4]
    faces: Array[Int4]
    corners: Array[Int32]  # the faces again, as the vertex of each corner
    face_normals: Array[Float4]
    angles: Array[float]  # by corner
    sites: Array[Int32]  # by vertex
    normals: Array[Float4]  # by vertex
    creased: Array[Byte]  # by site
    last_corner: Array[Int32]  # by site: the head of a list of its corners
    earlier_corner: Array[Int32]  # by corner: the rest of that list


class _Faces(Record):
    normal: Vec3
    angle_a: Float
    angle_b: Float


def smooth_normals(
    positions: NDArray[np.float32], faces: NDArray[np.int32], crease_angle: float
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """The normal of each vertex, and the vertices that must be copied onto the end of the list.

    Each corner on a crease gets such a copy to itself, and `faces` is changed to use it.
    """
    count = len(positions)
    sites, normals = np.empty(count, np.int32), np.zeros((count, 4), np.float32)
    work = _Work(
        positions=positions,
        faces=faces,
        corners=faces,
        face_normals=np.empty(faces.shape, np.float32),
        angles=np.empty(faces.shape, np.float32),
        sites=sites,
        normals=normals,
        creased=np.zeros(count, np.uint8),
        last_corner=np.full(count, _NONE, np.int32),
        earlier_corner=np.empty(faces.shape, np.int32),
    )
    _weld.run(positions.view(np.int32), np.full(2 << count.bit_length(), _NONE, np.int32), sites)
    _average_normals.run(work)
    # Where every face is within half the angle of the mean, no two can differ by the whole angle.
    extra = _list_creased_corners.run(work, cos(radians(crease_angle / 2)))
    copied, copies_normals = np.empty(extra, np.int32), np.empty((extra, 4), np.float32)
    if extra:
        _split_creases.run(work, cos(radians(crease_angle)), copied, copies_normals)
        normals = np.concatenate([normals, copies_normals])
    return normals, copied


@kernel
def _weld(positions: Array[Int4], table: Array[Int32], sites: Array[Int32]) -> None:
    """Find equal positions by their bits, in an open hash table whose size is a power of two."""
    for vertex in range(len(positions)):
        p = positions[vertex]
        slot = ((p.x * 0x5851F42D4C957F2D + p.y) * 0x5851F42D4C957F2D + p.z) * 0x5851F42D4C957F2D >> 32
        while True:
            slot = (slot + 1) & (len(table) - 1)
            if table[slot] == _NONE:
                table[slot] = vertex
            q = positions[table[slot]]
            if (p.x == q.x) & (p.y == q.y) & (p.z == q.z):
                break
        sites[vertex] = table[slot]


@inline
def _unit(v: Float4) -> Float4:
    return v * (1.0 / sqrt(maximum(dot4(v, v), TINY)))


@kernel
def _average_normals(work: _Work) -> None:
    batch = local(_Faces)
    for first in range(0, len(work.faces), WIDTH):
        # Sixteen faces' normals and angles.
        i, j, k, _ = gather(work.faces, minimum(first + lane_index(), len(work.faces) - 1))
        a, b, c = gather_xyz(work.positions, i), gather_xyz(work.positions, j), gather_xyz(work.positions, k)
        normal = cross(b - a, c - a)
        area = length(normal)
        batch.normal = normal * (1.0 / maximum(area, TINY))
        batch.angle_a, batch.angle_b = atan2(area, dot(b - a, c - a)), atan2(area, dot(a - b, c - b))

        # Each adds to the sums at its corners.
        for face in range(first, minimum(first + WIDTH, len(work.faces))):
            one = lane(batch, face - first)
            work.face_normals[face] = one.normal
            work.angles[4 * face], work.angles[4 * face + 1] = one.angle_a, one.angle_b
            work.angles[4 * face + 2] = pi - one.angle_a - one.angle_b
            for corner in range(4 * face, 4 * face + 3):
                work.normals[work.sites[work.corners[corner]]] += one.normal * work.angles[corner]

    for vertex in range(len(work.sites)):
        work.normals[vertex] = _unit(work.normals[work.sites[vertex]])


@kernel
def _list_creased_corners(work: _Work, least_cosine: float) -> int:
    any_creased = False
    for face in range(len(work.faces)):
        normal = work.face_normals[face]
        for corner in range(4 * face, 4 * face + 3):
            vertex = work.corners[corner]
            if dot4(normal, work.normals[vertex]) < least_cosine and dot4(normal, normal) > 0.0:
                work.creased[work.sites[vertex]] = 1
                any_creased = True

    count = 0
    for face in range(len(work.faces) * any_creased):
        for corner in range(4 * face, 4 * face + 3):
            site = work.sites[work.corners[corner]]
            if work.creased[site]:
                work.earlier_corner[corner], work.last_corner[site] = work.last_corner[site], corner
                count += 1
    return count


@kernel
def _split_creases(work: _Work, least_cosine: float, copied: Array[Int32], normals: Array[Float4]) -> None:
    count = 0
    for site in range(len(work.sites)):
        corner = work.last_corner[site]
        while corner != _NONE:
            own = work.face_normals[corner >> 2]
            total, other, seen = own * work.angles[corner], work.last_corner[site], 0
            while other != _NONE and seen < _MOST_NEIGHBOURS:
                theirs = work.face_normals[other >> 2]
                total += theirs * (work.angles[other] * ((other != corner) & (dot4(own, theirs) >= least_cosine)))
                other, seen = work.earlier_corner[other], seen + 1
            copied[count], normals[count] = work.corners[corner], _unit(total)
            work.corners[corner] = len(work.sites) + count
            corner, count = work.earlier_corner[corner], count + 1
