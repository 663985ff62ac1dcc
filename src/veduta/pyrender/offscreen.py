"""Draws a scene into arrays that hold what pyrender's framebuffer would."""

import os
from collections.abc import Mapping
from operator import attrgetter
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import veduta as vd
from veduta.arguments import MAX_SIDE, as_array, as_number, as_positive, refusal
from veduta.color import Color
from veduta.errors import collect_warnings, warn
from veduta.packing.caching import Derived
from veduta.pyrender.constants import RenderFlags
from veduta.pyrender.fields import Checked, Floats
from veduta.pyrender.finishes import alpha_material, color_material, solid_material
from veduta.pyrender.lamps import casts_shadows
from veduta.pyrender.node import Node
from veduta.pyrender.planning import Library, Plan, Planner
from veduta.pyrender.scene import Scene
from veduta.pyrender.sight import camera_at, main_view
from veduta.pyrender.staging import Aspect, Materials, Stage
from veduta.scene.tracking import Field

Bytes = NDArray[np.uint8]

# OpenGL's rows run upward. Drawing them that way too puts the samples, and the ties on edges, where it has them.
_UPSIDE_DOWN = np.array([[1.0], [-1.0], [1.0], [1.0]])
_FIRST_SAMPLE = (-0.125, -0.375)  # from the pixel's centre, in those rows; pyrender's depth is that of this sample


def _as_side(value: Any, name: str) -> int:
    return int(as_number(value, name, 1, MAX_SIDE))


class _Kept(NamedTuple):
    """What outlasts a frame of one scene with one set of flags."""

    planner: Planner
    materials: Materials
    stages: dict[Aspect, Stage]


class OffscreenRenderer(Checked):
    """Needs no OpenGL, display or context, so it is cheap to make and works in any thread or process."""

    viewport_width = Field(_as_side)
    viewport_height = Field(_as_side)
    point_size = Field(as_positive)

    def __init__(self, viewport_width: int, viewport_height: int, point_size: float = 1.0) -> None:
        self.viewport_width, self.viewport_height, self.point_size = viewport_width, viewport_height, point_size
        self._lock = Lock()  # frames edit the scenes that are kept
        self.delete()

    def render(
        self, scene: Scene, flags: int = RenderFlags.NONE, seg_node_map: Mapping[Node, Any] | None = None
    ) -> Any:
        """(H, W, 3) uint8 colour and (H, W) float32 depth, 0 where empty. See `RenderFlags` for RGBA, or depth alone.

        With `SEG`, only the nodes in `seg_node_map` are drawn, each in its label: one number to 255, or three.
        """
        size, wants_alpha = (self.viewport_width, self.viewport_height), bool(flags & RenderFlags.RGBA)
        pose, projection = main_view(scene, size)
        labels = (seg_node_map or {}) if flags & RenderFlags.SEG else None
        with self._lock, collect_warnings() as warnings:
            kept = self._kept_for(scene, flags)
            kept.materials.look_from(None if projection[3, :3].any() else tuple(pose[:3, 3].tolist()))
            shot = _Shot(kept, kept.planner.plan(scene, labels, []), size, pose, projection * _UPSIDE_DOWN)
            if labels is None:
                color = None if flags & RenderFlags.DEPTH_ONLY else shot.color(scene, flags)
                depth = shot.depth(color is not None, at_centers=os.environ.get("PYOPENGL_PLATFORM") == "osmesa")
            else:
                color, depth = shot.labels(labels)
            # Many programs make a new scene for each frame. Holding these lets it reuse their materials.
            self._latest = [stage.scene for stage in kept.stages.values()]
        for message in dict.fromkeys(warnings):
            if not message.startswith("the frame shows nothing"):  # programs do render objects that are out of view
                warn(message)
        if color is None or flags & RenderFlags.DEPTH_ONLY:
            return _upright(depth)
        return _upright(color if wants_alpha else _without_alpha(color)), _upright(depth)

    def delete(self) -> None:
        """Free what was kept for the next frame. The renderer can still be used."""
        self._library, self._materials, self._kept = Library(), Materials(), Derived[dict[int, _Kept]]()
        self._latest = []

    def _kept_for(self, scene: Scene, flags: int) -> _Kept:
        by_flags = self._kept.get(scene, self.point_size, dict)
        return by_flags.setdefault(flags, _Kept(Planner(self._library, flags, self.point_size), self._materials, {}))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.viewport_width, self.viewport_height, self.point_size)


class _Shot:
    """The passes of one frame. Every array has its bottom row first."""

    def __init__(self, kept: _Kept, plan: Plan, size: tuple[int, int], pose: Floats, projection: Floats) -> None:
        self._kept, self._plan, self._size, self._pose, self._projection = kept, plan, size, pose, projection
        self._camera = camera_at(pose, projection)

    def depth(self, after_color: bool, at_centers: bool) -> NDArray[np.float32]:
        shifted = self._projection.copy()
        shifted[:2] -= np.outer(np.divide(_FIRST_SAMPLE, self._size) * (2, -2), shifted[3])
        camera = self._camera if at_centers else camera_at(self._pose, shifted)
        # If nothing is blended, the scene that gave the colour covers the same pixels.
        stage = (
            self._kept.stages[color_material] if after_color and self._plan.is_solid else self._stage(solid_material)
        )
        return vd.render(stage.scene, camera, size=self._size, outputs="depth").depth

    def labels(self, labels: Mapping[Node, Any]) -> tuple[Bytes, NDArray[np.float32]]:
        palette = np.full((len(self._plan.parts) + 1, 4), (0, 0, 0, 255), np.uint8)
        if self._plan.parts:
            palette[1:, :3] = _label_colors(list(map(labels.__getitem__, map(attrgetter("node"), self._plan.parts))))
        scene = self._stage(solid_material).scene
        frame = vd.render(scene, self._camera, size=self._size, outputs=("object_id", "depth"))
        return palette.take(frame.object_id, axis=0), frame.depth

    def color(self, scene: Scene, flags: int) -> Bytes:
        """Each channel is mixed with the background's, whatever the background's alpha."""
        red, green, blue, alpha = scene.bg_color.clip(0, 1).tolist()
        wants_alpha, is_solid = flags & RenderFlags.RGBA, self._plan.is_solid
        alpha_is_coverage = wants_alpha and is_solid and alpha == 0
        stage = self._stage(color_material)
        stage.set_background(Color(red, green, blue, 0.0 if alpha_is_coverage else 1.0))
        stage.light_up(self._plan, scene.ambient_light)
        shadows = casts_shadows(self._plan.lamps, flags)
        color = vd.render(stage.scene, self._camera, size=self._size, shadows=shadows).color
        if alpha_is_coverage:
            _mix_edges(color, (red, green, blue))
        elif wants_alpha and not (is_solid and alpha == 1):
            greys = self._stage(alpha_material)
            greys.set_background(Color(alpha, alpha, alpha))
            color[..., 3] = vd.render(greys.scene, self._camera, size=self._size).color[..., 0]
        return color

    def _stage(self, aspect: Aspect) -> Stage:
        stages = self._kept.stages
        if aspect not in stages:
            stages[aspect] = Stage(self._kept.materials, aspect)
        stages[aspect].show(self._plan)
        return stages[aspect]


def _label_colors(labels: list[Any]) -> Floats:
    """Three numbers for each label, which may have been given as one."""
    name, arrays = "each label of seg_node_map", list(map(np.asarray, labels))
    sizes = np.array(list(map(attrgetter("size"), arrays)))[:, None]
    numbers = as_array(np.concatenate(arrays, axis=None), name).astype(np.float64)
    if not np.isin(sizes, (1, 3)).all():
        raise refusal(name, "one or three numbers", labels[np.isin(sizes, (1, 3)).argmin()])
    colors = numbers[sizes.cumsum(axis=0) - sizes + np.arange(3) % sizes]
    if not (fits := ((colors >= 0) & (colors <= 255)).all(axis=1)).all():
        raise refusal(name, "from 0 to 255", labels[fits.argmin()])
    return np.asarray(colors.round())


def _mix_edges(color: Bytes, background: tuple[float, float, float]) -> None:
    """Lay the partly covered pixels over the background's colour, and keep their alpha."""
    pixels = color.reshape(-1, 4)
    edges = np.flatnonzero(pixels[:, 3] - np.uint8(1) < 254)  # 0 wraps round to 255
    share = pixels[edges, 3:] / 255
    pixels[edges, :3] = np.rint(pixels[edges, :3] * share + np.multiply(background, 255) * (1 - share))


def _without_alpha(color: Bytes) -> Bytes:
    rgb = np.empty((*color.shape[:2], 3), np.uint8)
    for channel in range(3):  # NumPy is slow along short rows
        rgb[..., channel] = color[..., channel]
    return rgb


def _upright(rows: NDArray[Any]) -> NDArray[Any]:
    return rows[::-1]
