"""`explain`: one triangle's way through the pipeline, in plain NumPy, for people who are learning it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from veduta.arguments import as_integer, refusal
from veduta.engines.viewpoints import as_viewpoint
from veduta.errors import SceneError
from veduta.scene.cameras import Camera
from veduta.scene.geometry import Mesh
from veduta.scene.graph import Node, Scene, as_scene
from veduta.transform import Floats

# A point (x, y, z, w) of clip space is in view where its product with each of these is at least 0.
_PLANES = {
    "near": (0, 0, 1, 1),
    "far": (0, 0, -1, 1),
    "left": (1, 0, 0, 1),
    "right": (-1, 0, 0, 1),
    "bottom": (0, 1, 0, 1),
    "top": (0, -1, 0, 1),
}


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """A triangle at each step, with a row for each corner, and the matrices between the steps. Print it."""

    local: Floats
    """(3, 3) in the mesh's own space, after any vertex shader."""
    world_from_local: Floats
    world: Floats
    """(3, 3)"""
    view_from_world: Floats
    view: Floats
    """(3, 3) with the eye at the origin, looking along -Z."""
    clip_from_view: Floats
    clip: Floats
    """(3, 4) as x, y, z, w."""
    clipped_by: tuple[str, ...]
    """The planes that cut something off."""
    clipped: Floats
    """(n, 4) the polygon that is left inside the frustum. It may have no corners."""
    ndc: Floats
    """(n, 3) that polygon divided by w: from -1 to 1, with +Y up."""
    pixels: Floats
    """(n, 2) from the picture's top-left corner, with +Y down. The first pixel's centre is (0.5, 0.5)."""
    is_front: bool
    """Whether the camera sees the side that the material calls the front."""
    is_culled: bool

    def __repr__(self) -> str:
        cut = f"cut by these planes: {', '.join(self.clipped_by)}" if self.clipped_by else "nothing is cut off"
        steps = [
            ("Local: the mesh's own vertices", self.local),
            ("World = world_from_local @ local (the model matrix)", self.world),
            ("View = view_from_world @ world: the eye is at the origin and looks along -Z", self.view),
            ("Clip = clip_from_view @ view (the projection), as x, y, z, w", self.clip),
            (f"Clipped to -w <= x, y, z <= w: {cut}", self.clipped),
            ("NDC = x, y, z divided by w", self.ndc),
            ("Pixels, from the top-left corner", self.pixels),
        ]
        side, fate = "front" if self.is_front else "back", "culled" if self.is_culled else "not culled"
        return "\n".join([*(f"{title}\n{_table(rows)}" for title, rows in steps), f"Its {side} shows, and is {fate}."])


def explain(node: Any, camera: Camera | None = None, size: tuple[int, int] | None = None, face: int = 0) -> Explanation:
    """Follow one face of a node's mesh to the picture. `camera` and `size` are as in `render`.

    `node` may also be a mesh, or a scene or group that holds just one.
    """
    scene, instance = _locate(node)
    (camera, size), flat = as_viewpoint(scene, camera, size), scene.flatten()
    mesh = flat.layout.geometries[flat.layout.geometry_index[instance]]
    material = flat.layout.materials[flat.layout.material_index[instance]]
    if not isinstance(mesh, Mesh) or not len(mesh.faces):
        raise refusal("node", "a mesh with faces", mesh)
    local = mesh.vertices[mesh.faces[as_integer(face, "face", 0, len(mesh.faces) - 1)]].astype(np.float64)
    if not np.isfinite(local).all():
        raise SceneError(f"face {face} has a corner that is NaN or infinite, so it is never drawn")

    world_from_local = flat.world_from_local[instance].copy()
    view_from_world, clip_from_view = camera.matrices(size)
    world = np.column_stack((local, np.ones(3))) @ world_from_local.T
    view = world @ view_from_world.T
    clip = view @ clip_from_view.T
    clipped, clipped_by = _clip_to_frustum(clip)
    ndc = clipped[:, :3] / clipped[:, 3:]
    pixels = (ndc[:, :2] * (1, -1) + 1) / 2 * size

    # This determinant has the sign of the area on the screen, and keeps its meaning with corners behind the eye.
    is_counter_clockwise = np.linalg.det(clip[:, [0, 1, 3]]) > 0
    is_mirrored = np.linalg.det(world_from_local) < 0  # a mirrored node keeps its front, as in glTF
    is_front = bool(is_counter_clockwise ^ is_mirrored ^ (material.front == "cw"))
    is_culled = material.cull in ("both", "front" if is_front else "back")
    return Explanation(
        local, world_from_local, world[:, :3], view_from_world, view[:, :3], clip_from_view, clip,
        clipped_by, clipped, ndc, pixels, is_front, is_culled,
    )  # fmt: skip


def _locate(node: Any) -> tuple[Scene, int]:
    """The scene that a node is drawn in, and which of its instances the node is."""
    root = node
    while isinstance(root, Node) and root.parent is not None:
        root = root.parent
    if not isinstance(root, Scene):
        node = root = as_scene(node)
    drawn = {each: instance for instance, each in enumerate(root.flatten().layout.nodes)}
    found = [drawn[node]] if node in drawn else [drawn[each] for each in node.walk() if each in drawn]
    if len(found) != 1:
        raise SceneError(f"node must show one mesh, but {node!r} shows {len(found):,}; pass what add() or find() gives")
    return root, found[0]


def _clip_to_frustum(polygon: Floats) -> tuple[Floats, tuple[str, ...]]:
    """Cut by each plane in turn (Sutherland and Hodgman 1974). Also gives the names of the planes that cut."""
    names = []
    for name, plane in _PLANES.items():
        heights = polygon @ plane
        if (heights >= 0).all():
            continue
        names.append(name)
        kept = []
        for start, end in enumerate(np.roll(range(len(polygon)), -1)):
            if heights[start] >= 0:
                kept.append(polygon[start])
            if np.sign(heights[start]) * np.sign(heights[end]) < 0:
                fraction = heights[start] / (heights[start] - heights[end])
                kept.append(polygon[start] + fraction * (polygon[end] - polygon[start]))
        polygon = np.array(kept).reshape(-1, 4)
    return polygon, tuple(names)


def _table(rows: Floats) -> str:
    return "\n".join("".join(f" {value:11.5g}" for value in row) for row in rows.round(12) + 0.0) or "    nothing"
