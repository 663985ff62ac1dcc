"""The bounding volume hierarchy (BVH): a tree of boxes with sixteen children to a node, so one step tests them all."""

from veduta.simd.kernels import inline
from veduta.simd.lanes import Float4, Int, Vec3
from veduta.simd.records import Record

MAX_DEPTH = 24
NO_CHILD = 0  # the root is nobody's child


class Node(Record):
    """448 bytes. The box of an unused lane is at infinity."""

    low: Vec3
    high: Vec3
    child: Int  # a node's number, which is always higher than its parent's; or ~ a leaf's number


@inline
def half_area(low: Float4, high: Float4) -> float:
    """The chance that a random ray meets a box goes with its area."""
    size = high - low
    return size.x * size.y + size.y * size.z + size.z * size.x
