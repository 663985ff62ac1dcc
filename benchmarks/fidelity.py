"""Veduta's pictures of the Khronos sample models, against those of the glTF sample viewer, beside Filament's."""

import json
from math import cos, radians, sin
from statistics import median
from typing import Any

import numpy as np
from PIL import Image

import veduta as vd
from benchmarks.raster.suite import psnr
from benchmarks.report import Report
from benchmarks.settings import Settings, assets

NAMES = ["fidelity"]
_REFERENCE, _RIVAL, _PATH_TRACED = "gltf-sample-viewer", "filament", "blender-cycles"


def run(names: list[str], settings: Settings) -> Report:
    """Print each scenario's PSNR. With `--pictures`, save ours beside the sample viewer's, Filament's and Cycles'."""
    report = Report("PSNR against the glTF sample viewer, on white", ["scenario", "Veduta dB", "Filament dB"])
    environments: dict[str, vd.Environment] = {}
    scores = []
    for scenario in json.loads((assets() / "reference/scenarios.json").read_text()):
        theirs = [
            _on_white(Image.open(assets() / scenario["images"][name])) for name in (_REFERENCE, _RIVAL, _PATH_TRACED)
        ]
        if scenario["lighting"] not in environments:
            environments[scenario["lighting"]] = vd.Environment(assets() / scenario["lighting"])
        ours = _render(scenario, environments[scenario["lighting"]]).resize(theirs[0].size, Image.Resampling.LANCZOS)
        scores.append([psnr(np.array(picture), np.array(theirs[0])) for picture in (ours, theirs[1])])
        report.row(scenario["name"][:24], *(f"{score:.1f}" for score in scores[-1]))
        if settings.pictures:
            row = np.hstack([ours, *(picture.resize(ours.size) for picture in theirs)])
            Image.fromarray(row).save(settings.pictures / f"fidelity-{scenario['name']}.png")
    ours_median, rival_median = map(median, zip(*scores, strict=True))
    remark = report.at_least(round(rival_median, 1), ours_median, " dB")
    report.row("median", f"{ours_median:.1f}", f"{rival_median:.1f}", remark)
    return report


def _render(scenario: dict[str, Any], environment: vd.Environment) -> Image.Image:
    scene, orbit = vd.load(assets() / scenario["model"]), scenario["orbit"]
    scene.environment, environment.background = environment, scenario["renderSkybox"]
    theta, phi = radians(orbit["theta"]), radians(orbit["phi"])
    back = np.array([sin(phi) * sin(theta), cos(phi), sin(phi) * cos(theta)])
    eye = [scenario["target"][axis] for axis in "xyz"] + orbit["radius"] * back
    camera = vd.Camera.look_at(eye, eye - back, fov=scenario["verticalFoV"])
    size = scenario["dimensions"]["width"], scenario["dimensions"]["height"]
    return _on_white(Image.fromarray(vd.render(scene, camera, size=size, tone_map="aces").color))


def _on_white(image: Image.Image) -> Image.Image:
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
