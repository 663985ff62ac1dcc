"""Models to batch, and ways to read what came out."""

import json
import time
from pathlib import Path

import numpy as np
import psutil

import veduta as vd

SIZE = (32, 24)


def write_box(path, height=1, centre=(0, 0, 0), head=""):
    """An OBJ of a box 1 wide and 2 deep."""
    box, path = vd.box((1, height, 2)), Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    vertices = [f"v {x} {y} {z}" for x, y, z in box.vertices + np.array(centre)]
    path.write_text("\n".join([head, *vertices, "vt 0 0", *(f"f {a}/1 {b}/1 {c}/1" for a, b, c in box.faces + 1)]))


def names(results):
    return [result.name for result in results]


def read_json(path):
    return json.loads(Path(path).read_text())


def statuses(out="out"):
    return {model["name"]: model["status"] for model in read_json(f"{out}/manifest.json")["models"]}


def poses(folder):
    return np.array([frame["transform_matrix"] for frame in read_json(f"{folder}/transforms.json")["frames"]])


def pictures(out):
    """The bytes of every file in the models' folders, and of anything that a run left behind."""
    files = [path for path in Path(out).glob("*/**/*") if path.is_file() and path.name != "lock"]
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def reaching(model):
    """Wait until a worker meets a model's mishap, and return that process and its parent."""
    marker = Path(f"{model}.reached")
    wait_for(marker.exists)
    return [psutil.Process(int(number)) for number in marker.read_text().split()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
