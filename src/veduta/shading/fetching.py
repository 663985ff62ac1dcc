"""Reads what the corners of each lane's face carry."""

from typing import NamedTuple

from veduta.packing.shapes import Shape
from veduta.shading.barycentrics import Weights
from veduta.shading.hits import Hits, Surface
from veduta.simd.kernels import inline
from veduta.simd.lanes import Float, Float4, Int, Int4, Vec3, bits, first_bit, mask_of, where
from veduta.simd.memory import Array, gather, lane


class Face(NamedTuple):
    number: Int
    i: Int  # its vertices
    j: Int
    k: Int
    is_shared: bool  # by all lanes, as a large face often is; then nothing need be gathered
    shared: Int4  # its vertices instead


class Row(NamedTuple):
    xyz: Vec3
    w: Float


class Corners(NamedTuple):
    a: Row
    b: Row
    c: Row


@inline
def fetch_face(shape: Shape, hits: Hits, lanes: int) -> Face:
    """Lanes outside `lanes` may hold anything, so they borrow a face that is known to exist."""
    first = lane(hits, first_bit(lanes)).face
    number = where(mask_of(lanes), hits.face, first)
    if not bits(number != first):
        return Face(number, number, number, number, True, shape.faces[first])
    i, j, k, _ = gather(shape.faces, number)
    return Face(number, i, j, k, False, shape.faces[first])


@inline
def carried_weights(surface: Surface, flat: bool) -> Weights:
    """The weights for colours and varyings. A flat face takes all from its last corner, as in OpenGL."""
    return Weights(Float(0.0), Float(1.0)) if flat else Weights(surface.weight_b, surface.weight_c)


@inline
def fetch_row(rows: Array[Float4], index: Int) -> Row:
    x, y, z, w = gather(rows, index)
    return Row(Vec3(x, y, z), w)


@inline
def _spread(row: Float4) -> Row:
    return Row(Vec3(row), Float(row.w))


@inline
def fetch_corners(rows: Array[Float4], face: Face) -> Corners:
    if face.is_shared:
        return Corners(_spread(rows[face.shared.x]), _spread(rows[face.shared.y]), _spread(rows[face.shared.z]))
    return Corners(fetch_row(rows, face.i), fetch_row(rows, face.j), fetch_row(rows, face.k))
