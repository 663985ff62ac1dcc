"""Faces with their corners written out, sixteen at a time, as the rasterizer and the ray tracer both read them."""

from veduta.packing.shapes import Shape
from veduta.simd.kernels import inline
from veduta.simd.lanes import Int, Vec3
from veduta.simd.memory import gather
from veduta.simd.records import Record
from veduta.simd.vectors import gather_xyz


class Cluster(Record):
    """640 bytes. Lanes that are left over repeat the last face's corners."""

    a: Vec3
    b: Vec3
    c: Vec3
    face: Int  # -1 in lanes that are left over


@inline
def gather_corners(shape: Shape, face: Int) -> tuple[Vec3, Vec3, Vec3]:
    i, j, k, _ = gather(shape.faces, face)
    return gather_xyz(shape.positions, i), gather_xyz(shape.positions, j), gather_xyz(shape.positions, k)
