"""pyrender's window, as a page of Veduta's viewer."""

from collections.abc import Callable, Mapping
from functools import partial
from math import cos, degrees, pi, sin
from os import PathLike
from threading import Event, RLock, Thread
from typing import Any

import numpy as np

import veduta as vd
from veduta.arguments import as_size
from veduta.color import Color
from veduta.pyrender.constants import RenderFlags
from veduta.pyrender.fields import Floats
from veduta.pyrender.finishes import color_material
from veduta.pyrender.lamps import Lamp, casts_shadows
from veduta.pyrender.planning import Library, Part, Planner
from veduta.pyrender.scene import Scene
from veduta.pyrender.sight import camera_at, main_view
from veduta.pyrender.staging import Followers, Materials, Stage, hold

_DEFAULT_SIZE = (640, 480)
_LOCK_PATIENCE = 0.05  # seconds; a program may be waiting for the viewer to close while it holds the lock
_FLAGS = {
    "flip_wireframe": RenderFlags.FLIP_WIREFRAME,
    "all_wireframe": RenderFlags.ALL_WIREFRAME,
    "all_solid": RenderFlags.ALL_SOLID,
    "shadows": RenderFlags.SHADOWS_DIRECTIONAL | RenderFlags.SHADOWS_SPOT,
    "vertex_normals": RenderFlags.VERTEX_NORMALS,
    "face_normals": RenderFlags.FACE_NORMALS,
}
_RENDER_FLAGS: dict[str, Any] = dict.fromkeys(_FLAGS, False) | {"cull_faces": True, "point_size": 1.0}
_VIEWER_FLAGS: dict[str, Any] = {
    "use_raymond_lighting": False,
    "use_direct_lighting": False,
    "lighting_intensity": 3.0,
    "rotate": False,
    "rotate_rate": pi / 3,
    "rotate_axis": (0.0, 0.0, 1.0),
    "view_center": None,
    "show_world_axis": False,
    "show_mesh_axes": False,
    "record": False,
    "refresh_rate": 30.0,
    "window_title": "Scene Viewer",
    "caption": None,
}
# The ways that light travels, for the camera: three from a ring 30 degrees round its axis, or one along that.
_RIGS = {
    "use_raymond_lighting": [(-cos(turn) / 2, -sin(turn) / 2, -cos(pi / 6)) for turn in (0, 2 * pi / 3, 4 * pi / 3)],
    "use_direct_lighting": [(0.0, 0.0, -1.0)],
}


class Viewer:
    """Shows a scene in the browser, and returns when it is closed with Q or Ctrl+C; or at once, with `run_in_thread`.

    Hold `render_lock` while editing the scene. Other keywords are entries of `render_flags` or `viewer_flags`, which
    can be changed at any time. `registered_keys` maps a letter to `callback(viewer)`, or to (callback, args, kwargs).
    """

    def __init__(
        self,
        scene: Scene,
        viewport_size: tuple[int, int] | None = None,
        render_flags: Mapping[str, Any] | None = None,
        viewer_flags: Mapping[str, Any] | None = None,
        registered_keys: Mapping[str, Any] | None = None,
        run_in_thread: bool = False,
        **kwargs: Any,
    ) -> None:
        self.scene, self.run_in_thread, self.render_lock = scene, run_in_thread, RLock()
        self.viewport_size = as_size(tuple(map(int, _DEFAULT_SIZE if viewport_size is None else viewport_size)))
        self.render_flags, self.viewer_flags = {**_RENDER_FLAGS, **(render_flags or {})}, dict(_VIEWER_FLAGS)
        self.viewer_flags.update(viewer_flags or {})
        for name, value in kwargs.items():
            (self.render_flags if name in self.render_flags else self.viewer_flags)[name] = value
        self.registered_keys = {"q": Viewer.close_external} | {k.lower(): v for k, v in (registered_keys or {}).items()}

        self._library, self._stage, self._closed = Library(), Stage(Materials(), color_material, up="+z"), Event()
        self._world_axes = self._stage.scene.add(name="world axes")
        self._mesh_axes, self._centroid = Followers(self._stage.scene.add(name="mesh axes")), scene.centroid
        self._shown: dict[str, object] = {}
        self._caption: Any = None
        self._recording: list[vd.Frame] = []
        self._unrecorded_seconds = 0.0
        self.window = self._open(is_sized=viewport_size is not None)
        """Veduta's own viewer, for its camera and its controls."""
        self._refresh()
        self.window.on_frame(self._step)
        self.url = self.window.url
        if run_in_thread:
            Thread(target=self._serve, name="veduta-pyrender-viewer").start()  # it keeps the program alive, too
        else:
            self._serve()

    @property
    def is_active(self) -> bool:
        return not self._closed.is_set()

    def close_external(self) -> None:
        """Close the viewer, from any thread."""
        self._closed.set()
        self.window.close()

    close = close_external

    def save_gif(self, filename: str | PathLike[str]) -> None:
        """Write the frames that were shown while `viewer_flags["record"]` was on, and forget them."""
        with vd.VideoWriter(filename, self.viewer_flags["refresh_rate"]) as video:
            for frame in tuple(self._recording):
                video.write(frame)
        self._recording.clear()

    def _open(self, is_sized: bool) -> vd.Viewer:
        has_camera = self.scene.main_camera_node is not None
        window = vd.Viewer(
            self._stage.scene,
            camera_at(*main_view(self.scene, self.viewport_size)) if has_camera else self._overview(),
            title=self.viewer_flags["window_title"],
            size=self.viewport_size if has_camera or is_sized else None,
        )
        for key, entry in self.registered_keys.items():
            window.on_key(key, self._handler(entry))
        window.button("Close", self.close_external)
        return window

    def _handler(self, entry: Any) -> Callable[[], object]:
        callback, *rest = entry if isinstance(entry, list | tuple) else [entry]
        return partial(callback, self, *(rest[0] if rest else ()), **(rest[1] if len(rest) > 1 else {}))

    def _center(self) -> Any:
        center = self.viewer_flags["view_center"]
        return self._centroid if center is None else np.asarray(center)

    def _overview(self) -> vd.Camera:
        center, reach = self._center(), self.scene.scale or 2.0
        return vd.Camera.look_at(center + np.array([1, 0, 1]) * reach * cos(pi / 6), center, fov=60)

    def _serve(self) -> None:
        try:
            self.window.show()
        finally:
            self._closed.set()

    def _step(self, seconds: float) -> None:
        if not self.render_lock.acquire(timeout=_LOCK_PATIENCE):
            return
        try:
            if self.viewer_flags["rotate"]:
                self._turn(self.viewer_flags["rotate_rate"] * seconds)
            self._refresh()
        finally:
            self.render_lock.release()
        self._unrecorded_seconds += seconds
        period = 1 / self.viewer_flags["refresh_rate"]
        if self.viewer_flags["record"] and self._unrecorded_seconds >= period:
            self._unrecorded_seconds %= period
            window = self.window
            self._recording.append(vd.render(window.scene, window.camera, size=self.viewport_size, **window.options))

    def _turn(self, radians: float) -> None:
        center, camera, move = self._center(), self.window.camera, vd.transform.translate
        turn = vd.transform.rotate(vd.axis_angle(self.viewer_flags["rotate_axis"], degrees(radians)))
        self.window.camera = camera.placed(move(center) @ turn @ move(-center), self.window.scene)

    def _refresh(self) -> None:
        """Bring the window's scene up to date. What has not changed is left alone, so that no frame is drawn for it."""
        stage, render_flags = self._stage, self.render_flags
        flags = sum(flag for name, flag in _FLAGS.items() if render_flags[name])
        flags |= 0 if render_flags["cull_faces"] else RenderFlags.SKIP_CULL_FACES
        if self._is_new("flags", (flags, render_flags["point_size"])):
            self._planner = Planner(self._library, flags, render_flags["point_size"])
        plan = self._planner.plan(self.scene, None, self._headlamps())
        stage.show(plan)
        stage.light_up(plan, self.scene.ambient_light)
        stage.set_background(Color(*self.scene.bg_color.clip(0, 1)[:3].tolist()))
        if self._is_new("world axes", is_shown := self.viewer_flags["show_world_axis"]):
            self._world_axes.thing = vd.axes(0.3 * self.scene.scale or 1.0) if is_shown else None
        marked = slice(None if self.viewer_flags["show_mesh_axes"] else 0)
        self._mesh_axes.follow(plan.parts[marked], plan.poses[marked], _hold_axes)
        if self._is_new("shadows", shadows := casts_shadows(plan.lamps, flags)):
            self.window.options["shadows"] = shadows
        text = " ".join(str(caption["text"]) for caption in self.viewer_flags["caption"] or ())
        if self._is_new("caption", text) and (text or self._caption):
            self._caption = self._caption or self.window.text("Caption", text)
            self._caption.value = text

    def _is_new(self, name: str, value: object) -> bool:
        old, self._shown[name] = self._shown.get(name), value
        return old != value

    def _headlamps(self) -> list[tuple[Lamp, Floats]]:
        view = self.window.camera.resolve(self.window.scene, self.viewport_size).matrices(self.viewport_size)[0]
        intensity = self.viewer_flags["lighting_intensity"]
        return [
            (Lamp(RenderFlags.SHADOWS_DIRECTIONAL, (1, 1, 1), intensity / len(rig)), np.linalg.inv(aim @ view))
            for name, rig in _RIGS.items()
            if self.viewer_flags[name]
            for aim in [vd.transform.look_at((0, 0, 0), way) for way in rig]
        ]


def _hold_axes(node: vd.Node, part: Part) -> None:
    hold(node, vd.axes((0.5 * part.node.mesh.scale if part.node.mesh else 0.0) or 1.0))
