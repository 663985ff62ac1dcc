"""Playing a scene's animations. The scene's pose is left alone until the page asks for one."""

from typing import Any

import veduta as vd
from veduta.scene.animations import Animation, playing


class Playback:
    """The chosen clip, the time in it, and whether that runs."""

    def __init__(self, scene: vd.Scene) -> None:
        self._scene = scene
        self._durations: dict[Animation | None, float] = {}  # None stands for all that can play together
        self._clip: Animation | None = None
        self._seconds = 0.0
        self.is_playing = False

    def refresh(self) -> None:
        """Take up the clips that the scene has now."""
        together = playing(self._scene)
        self._durations = {None: max(clip.duration for clip in together)} if len(together) > 1 else {}
        self._durations |= {clip: clip.duration for clip in self._scene.animations}
        if self._clip not in self._durations:
            self._clip, self._seconds, self.is_playing = next(iter(self._durations), None), 0.0, False

    def describe(self) -> dict[str, Any]:
        clips = list(self._durations)
        return {
            "clips": ["All together" if clip is None else clip.name for clip in clips],
            "clip": clips.index(self._clip) if clips else None,
            "duration": self._duration,
            "seconds": self._seconds,
            "playing": self.is_playing,
        }

    def play(self, on: bool) -> None:
        self.is_playing = on and self._duration > 0

    def choose(self, index: int) -> None:
        if index < len(self._durations):
            self._clip = list(self._durations)[index]
            self.play(self.is_playing)
            self._pose(0.0)

    def seek(self, seconds: float) -> None:
        """Stop at a time."""
        self.is_playing = False
        self._pose(min(seconds, self._duration))

    def advance(self, seconds: float) -> None:
        """Let time pass. A clip that ends starts again."""
        if self.is_playing:
            self._pose((self._seconds + seconds) % self._duration)

    @property
    def _duration(self) -> float:
        return self._durations.get(self._clip, 0.0)

    def _pose(self, seconds: float) -> None:
        self._seconds = seconds
        self._scene.animate(seconds, self._clip)
