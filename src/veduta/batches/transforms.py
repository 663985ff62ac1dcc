"""A model's transforms.json: nerfstudio's keys, and under "veduta" what else it takes to use the pictures."""

import json
from collections.abc import Mapping
from math import atan
from typing import Any

import numpy as np

from veduta.errors import SceneError
from veduta.scene.cameras import Camera

TRANSFORMS = "transforms.json"
DISTORTION = ("k1", "k2", "k3", "k4", "p1", "p2")
PINHOLE, FISHEYE = "OPENCV", "OPENCV_FISHEYE"
_VERSION = 1
_CONVENTIONS = {
    "transform_matrix": "world from camera, for column vectors; the camera has +X right and +Y up, and looks along -Z",
    "pixels": "the top row comes first, and the centre of the top-left pixel is at (0.5, 0.5)",
    "color": "sRGB, with straight alpha",
    "depth": "along the view axis; stored value x depth_scale = world units; 0 where nothing is seen",
    "distance": "as depth, but along the ray",
    "normal": "in world space, facing the camera; a picture holds (n + 1) / 2, and black where nothing is seen",
    "camera_normal": "as normal, but in the camera's space",
    "position": "in world space",
    "face_id": "-1 where nothing is seen; a PNG holds the id plus 1",
}


def intrinsics(camera: Camera, size: tuple[int, int]) -> dict[str, Any]:
    """The lens, in nerfstudio's words."""
    (fx, skew, cx), (_, fy, cy), _ = camera.to_opencv(size, pixel_center=0.5)[0].tolist()
    if abs(skew) > 1e-9 * fx:
        raise SceneError(f"{TRANSFORMS} cannot describe a camera with skew; leave it out of K")
    # Rounding takes away the last digits' noise, which would make equal lenses look different.
    lengths = {name: float(f"{value:.12g}") for name, value in {"fl_x": fx, "fl_y": fy, "cx": cx, "cy": cy}.items()}
    lens = {"camera_model": PINHOLE, "w": size[0], "h": size[1], **lengths}
    if camera.distortion is None:
        return lens
    terms = camera.distortion.terms._asdict()
    if any(value for name, value in terms.items() if name not in DISTORTION):
        raise SceneError(f"{TRANSFORMS} cannot describe more than OpenCV's first five coefficients of distortion")
    model = FISHEYE if camera.distortion.fisheye else PINHOLE
    return lens | {"camera_model": model} | {name: terms[name] for name in DISTORTION}


def frame_record(camera: Camera, files: Mapping[str, str]) -> dict[str, Any]:
    """One view, from the camera as it was resolved and the name of each output's file."""
    paths = {f"{output}_file_path": name for output, name in files.items() if output != "color"}
    world_from_camera = np.linalg.inv(camera.matrices()[0]) + 0.0  # adding 0 turns -0 into 0
    main = files.get("color") or next(iter(files.values()))
    return {"file_path": main, **paths, "transform_matrix": world_from_camera.tolist()}


def encode_transforms(
    frames: list[dict[str, Any]], lenses: list[dict[str, Any]], outputs: tuple[str, ...], facts: dict[str, Any]
) -> bytes:
    """The file. nerfstudio takes a lens at the top for every frame, so it goes there only if they all share it."""
    if all(lens == lenses[0] for lens in lenses):
        shared = lenses[0] | {"camera_angle_x": 2 * atan(lenses[0]["w"] / 2 / lenses[0]["fl_x"])}
    else:
        shared = {"camera_model": lenses[0]["camera_model"]}
        frames = [frame | lens for frame, lens in zip(frames, lenses, strict=True)]
    wanted = ("transform_matrix", "pixels", *outputs, "depth" if "distance" in outputs else "")
    conventions = {name: text for name, text in _CONVENTIONS.items() if name in wanted}
    ours = {"version": _VERSION, **facts, "conventions": conventions}
    return json.dumps({**shared, "veduta": ours, "frames": frames}, indent=1).encode()
