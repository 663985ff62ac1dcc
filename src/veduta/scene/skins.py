"""Linear blend skinning: each vertex moves by a weighted sum of its joints' matrices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from veduta.scene.graph import Node

_LONGEST_RUN, _SHORTEST_RUN = 4096, 32  # vertices; the matrices of the longest run stay in cache
_MOST_JOINTS_IN_A_RUN = 64


class Skin(NamedTuple):
    """The nodes that a mesh follows."""

    joints: tuple[Node, ...]
    joint_from_mesh: NDArray[np.float64]  # (j, 4, 4), in the pose in which the mesh was bound

    def by_row(self, owner: Node, rows: Mapping[Any, int]) -> SkinRows:
        """The skin of `owner` within a list of nodes. A joint that is not in it holds still, as it is now."""
        matrices = self.joint_from_mesh.copy()
        for number, joint in enumerate(self.joints):
            if joint not in rows:
                matrices[number] = _inverse(owner.world_from_local) @ joint.world_from_local @ matrices[number]
        return SkinRows(np.array([rows.get(joint, rows[owner]) for joint in self.joints], np.intp), matrices)


class SkinRows(NamedTuple):
    """A skin whose joints are rows in a list of nodes, which is how it is copied, pickled and posed."""

    joints: NDArray[np.intp]
    joint_from_mesh: NDArray[np.float64]

    def on(self, nodes: Sequence[Node]) -> Skin:
        return Skin(tuple(nodes[row] for row in self.joints), self.joint_from_mesh)

    def matrices(self, world_from_row: NDArray[np.float64], owner_row: int) -> NDArray[np.float64]:
        """What each joint does to the mesh, in its owner's space. So the owner's own transform cancels out."""
        return _inverse(world_from_row[owner_row]) @ world_from_row[self.joints] @ self.joint_from_mesh


def _inverse(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """The inverse of an affine matrix, as far as a scale of zero leaves one."""
    inverse = np.eye(4)
    inverse[:3, :3] = np.linalg.pinv(np.nan_to_num(matrix[:3, :3]))
    inverse[:3, 3] = -inverse[:3, :3] @ matrix[:3, 3]
    return inverse


class _Run(NamedTuple):
    vertices: slice
    joints: NDArray[np.intp]  # (k,)
    weights: NDArray[np.float32]  # (k, vertices)


class Influences:
    """How much each joint pulls each vertex, from two (n, m) arrays. A vertex that nothing pulls stays where it is.

    Neighbouring vertices share a few joints, so the weights of a run of them make a small dense table. Blending their
    matrices is then one matrix product, which is several times as fast as gathering a matrix for each weight.
    """

    def __init__(self, joints: NDArray[np.integer[Any]], weights: NDArray[np.float32]) -> None:
        self._runs: list[_Run] = []
        pending = [(start, min(start + _LONGEST_RUN, len(joints))) for start in range(0, len(joints), _LONGEST_RUN)]
        while pending:
            start, end = pending.pop()
            vertex, slot = np.nonzero(weights[start:end] > 0)
            used, row = np.unique(joints[start + vertex, slot], return_inverse=True)
            if len(used) > _MOST_JOINTS_IN_A_RUN and end - start > _SHORTEST_RUN:
                pending += (start, (start + end) // 2), ((start + end) // 2, end)
                continue
            count = end - start
            table = np.bincount(row * count + vertex, weights[start + vertex, slot], (len(used) + 1) * count)
            table = table.reshape(-1, count)
            table[-1] = ~table.any(axis=0)  # joint -1 stands still
            self._runs.append(_Run(slice(start, end), np.append(used.astype(np.intp), -1), _shares(table)))
        self.joint_count = 1 + max((int(run.joints.max()) for run in self._runs), default=-1)
        self.nbytes = sum(run.weights.nbytes for run in self._runs)

    def applied(self, matrices: NDArray[np.float64], arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """New "vertices", and any "normals" and "tangents", moved by a (4, 4) matrix for each joint."""
        rows = np.concatenate([matrices, np.eye(4)[None]])[:, :3]
        moves = rows.astype(np.float32)
        turns = _for_normals(rows[:, :, :3]) if "normals" in arrays else None
        results = {name: array.copy() for name, array in arrays.items()}
        for run in self._runs:
            blended = _blend(moves, run)
            for name, result in results.items():
                part = result[run.vertices]
                linear = _blend(turns, run) if name == "normals" and turns is not None else blended[:, :3]
                # With the vertices along the rows, NumPy works on long runs of numbers instead of on threes.
                moved = np.einsum("ijn,jn->in", linear, part[:, :3].T.copy())
                if name == "vertices":
                    moved += blended[:, 3]
                else:
                    moved /= np.sqrt(np.einsum("in,in->n", moved, moved)) + np.float32(1e-30)
                for axis in range(3):
                    part[:, axis] = moved[axis]
        return results


def _shares(table: NDArray[Any]) -> NDArray[np.float32]:
    return np.asarray(table / table.sum(axis=0), np.float32)


def _blend(matrices: NDArray[np.float32], run: _Run) -> NDArray[np.float32]:
    """(3, columns, vertices): a matrix for each vertex of the run."""
    return (matrices[run.joints].reshape(len(run.joints), -1).T @ run.weights).reshape(*matrices.shape[1:], -1)


def _for_normals(linear: NDArray[np.float64]) -> NDArray[np.float32] | None:
    """The matrices that carry normals, or None if no joint stretches unevenly, so that their own will do."""
    gram = linear.mT @ linear
    size = gram[:, :1, :1]
    if (abs(gram - size * np.eye(3)) <= 1e-3 * size).all():
        return None
    cofactors = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]])
    cofactors *= np.copysign(1, np.linalg.det(linear))[:, None, None]
    return np.asarray(cofactors / abs(cofactors).max(axis=(1, 2), keepdims=True, initial=1e-300), np.float32)
