"""Cameras that the user supplies: a transforms.json, an array of poses, or `Camera` objects."""

import json
import os
from math import degrees, radians, tan
from pathlib import Path
from typing import Any

import numpy as np

from veduta.arguments import as_affine, as_array, as_choice, as_fov, as_number, as_size, refusal
from veduta.batches.transforms import DISTORTION, FISHEYE, PINHOLE, TRANSFORMS, intrinsics
from veduta.batches.views import DEFAULT_FOV, MAX_VIEWS
from veduta.errors import SceneError
from veduta.scene.cameras import DEFAULT_SIZE, Camera

Size = tuple[int, int]
_KINDS = "a count, ring:N, sphere:N, random:N, a .json or .npy file of poses, (n, 4, 4) poses, or cameras"
_CAMERA_MODELS = (PINHOLE, FISHEYE, "PINHOLE", "SIMPLE_PINHOLE", "RADIAL", "SIMPLE_RADIAL")
_OPENCV_FROM_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])


def as_cameras(views: Any, size: Size | None, fov: float | None) -> list[Camera]:
    """One or more cameras, each of which a transforms.json can describe at this size."""
    if isinstance(views, str | os.PathLike):
        cameras = _from_file(Path(views), size, fov)
    elif isinstance(views, list | tuple) and all(isinstance(view, Camera) for view in views):
        if fov is not None:
            raise SceneError("the cameras in views have their own lenses; leave out fov")
        cameras = list(views)
    else:
        cameras = _from_array(views, size, fov)
    if not 0 < len(cameras) <= MAX_VIEWS:
        raise SceneError(f"views must hold from 1 to {MAX_VIEWS:,} cameras, not {len(cameras):,}")
    if len({intrinsics(camera, size or camera.size or DEFAULT_SIZE)["camera_model"] for camera in cameras}) > 1:
        raise SceneError(f"{TRANSFORMS} cannot mix fisheyes with other lenses; make a batch for each")
    return cameras


def _from_file(path: Path, size: Size | None, fov: float | None) -> list[Camera]:
    if path.suffix.lower() not in (".json", ".npy"):
        raise refusal("views", _KINDS, str(path))
    try:
        if path.suffix.lower() == ".npy":
            return _from_array(np.load(path, mmap_mode="r"), size, fov)
        document = json.loads(path.read_bytes())
        return [_from_frame(document | frame, size, fov) for frame in document["frames"]]
    except KeyError as error:
        raise SceneError(f"cannot read the poses in {path}: {error} is missing") from None
    except (OSError, ValueError, TypeError, OverflowError, EOFError) as error:
        raise SceneError(f"cannot read the poses in {path}: {getattr(error, 'strerror', None) or error}") from None


def _from_array(views: Any, size: Size | None, fov: float | None) -> list[Camera]:
    poses = as_array(views, "views")
    if poses.ndim not in (2, 3) or poses.shape[-2:] not in ((4, 4), (3, 4)):
        raise refusal("views", _KINDS, views)
    return [_from_frame({"transform_matrix": pose}, size, fov) for pose in poses.reshape(-1, *poses.shape[-2:])]


def _from_frame(frame: dict[str, Any], size: Size | None, fov: float | None) -> Camera:
    """nerfstudio states a focal length in pixels, and the synthetic scenes of NeRF only a horizontal angle."""
    fisheye = as_choice(frame.get("camera_model", PINHOLE), "camera_model", _CAMERA_MODELS) == FISHEYE
    k1, k2, k3, k4, p1, p2 = frame.get("distortion_params") or [frame.get(name, 0) for name in DISTORTION]
    if (p1 or p2) if fisheye else k4:
        raise SceneError("a fisheye takes k1 to k4, and any other lens k1 to k3, p1 and p2")
    distortion = (k1, k2, k3, k4) if fisheye else (k1, k2, p1, p2, k3)
    if fov is not None and ("fl_x" in frame or "camera_angle_x" in frame):
        raise SceneError("its cameras have their own lenses; leave out fov")
    width, height = as_size((int(frame["w"]), int(frame["h"]))) if "w" in frame else size or DEFAULT_SIZE
    if "fl_x" in frame:
        focal = frame["fl_x"]
    elif "camera_angle_x" in frame:
        focal = _focal_length(width, degrees(as_number(frame["camera_angle_x"], "camera_angle_x")))
    else:
        focal = _focal_length(height, DEFAULT_FOV if fov is None else fov)
    K = [[focal, 0, frame.get("cx", width / 2)], [0, frame.get("fl_y", focal), frame.get("cy", height / 2)], [0, 0, 1]]

    world_from_camera = np.array([*as_affine(frame["transform_matrix"], "a pose"), (0, 0, 0, 1)])
    turn = world_from_camera[:3, :3]
    if not np.allclose(turn.T @ turn, np.eye(3), atol=1e-3) or np.linalg.det(turn) < 0:
        raise SceneError("a pose must be a rotation and a translation, without scaling or mirroring")
    camera_from_world = _OPENCV_FROM_OPENGL @ np.linalg.inv(world_from_camera)
    return Camera.from_opencv(
        K, camera_from_world, size=(width, height), distortion=distortion, fisheye=fisheye, pixel_center=0.5
    )


def _focal_length(pixels: int, fov: Any) -> float:
    return pixels / 2 / tan(radians(as_fov(fov)) / 2)
