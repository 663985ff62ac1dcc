"""A Python shader beside the built-in material that it imitates, and how long a new one takes to compile."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import veduta as vd
from benchmarks.models import load_model
from benchmarks.report import Report
from benchmarks.settings import Settings
from benchmarks.staging import SHININESS, SPECULAR, View, camera_path, lit_scene
from benchmarks.timing import seconds, take_turns
from veduta.shaders import dot, maximum, normalize, where

NAMES = ["shader-raster", "shader-ray", "shader-compile"]
SIZE = (1024, 1024)

# The time is a constant of its code, so no cache has seen this shader. Importing the compiler is counted.
_NEW_SHADER = """
import time
import veduta as vd
from benchmarks.shaders import blinn_phong
def shade(f, uniforms):
    return blinn_phong(f, uniforms) * {}
vd.render(vd.box(material=vd.Phong(texture=[[1.0]])))
start = time.perf_counter()
vd.Shader(shade, uniforms=dict(specular=0, shininess=1))
print(time.perf_counter() - start)
"""


def blinn_phong(f: Any, uniforms: Any) -> Any:
    total = f.color * f.ambient
    for light in f.lights:
        cosine = dot(f.normal, light.direction)
        highlight = maximum(dot(f.normal, normalize(light.direction + f.to_eye)), 0.0) ** uniforms.shininess
        total += where(cosine > 0, f.color * light.color * cosine + light.specular * uniforms.specular * highlight, 0)
    return total


def run(names: list[str], settings: Settings) -> Report:
    """Time the chosen cases."""
    report = Report("The bunny at 1024², 1 sample, no shadows", ["case", "Shader ms", "Phong ms", "ratio"])
    built_in, own = (lit_scene(load_model("bunny")) for _ in range(2))
    for node in own.flatten().layout.nodes:
        uniforms = {"specular": SPECULAR, "shininess": SHININESS}
        node.material = vd.Shader(blinn_phong, uniforms=uniforms, color=node.thing.material.color, cull="back")

    for name in names:
        job, views = name.removeprefix("shader-"), camera_path("bunny", settings.frames)
        if job == "compile":
            code = _NEW_SHADER.format(time.time() % 1000)
            spent = float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
            report.row(name, f"{spent * 1000:.0f}", "", "", report.at_most(2, spent, " s"))
            continue
        apart = np.abs(_draw(own, job, views[0]).astype(int) - _draw(built_in, job, views[0])).max()
        ours, theirs = take_turns([_timer(own, job), _timer(built_in, job)], views)
        verdicts = report.at_most(1.5, ours / theirs, "x"), report.at_most(1, apart, " level apart")
        report.row(name, f"{ours * 1000:.2f}", f"{theirs * 1000:.2f}", f"{ours / theirs:.2f}x", *verdicts)
    return report


def _draw(scene: "vd.Scene", engine: str, view: View) -> Any:
    return vd.render(scene, view.camera(), size=SIZE, engine=engine, samples=1, shadows=False).color


def _timer(scene: "vd.Scene", engine: str) -> Callable[[Sequence[View]], list[float]]:
    return lambda views: [seconds(_draw, scene, engine, view) for view in views]
