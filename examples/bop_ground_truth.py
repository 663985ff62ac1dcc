"""One image's depth, masks and visibility in BOP's layout, from models in millimetres and their poses."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

import veduta as vd

SIZE, DEPTH_SCALE = (640, 480), 0.1
K = np.reshape([572.41, 0, 325.26, 0, 573.57, 242.05, 0, 0, 1], (3, 3))
models = {1: vd.box((120, 80, 60)), 2: vd.cylinder(40, 150)}  # or vd.load("models/obj_000001.ply")
R = vd.transform.to_matrix(vd.euler((30, 40, 0), "xyz"))
poses = [(1, R, (0, 0, 600)), (2, R, (70, 10, 750)), (1, R, (-390, 0, 700))]  # obj_id, cam_R_m2c, cam_t_m2c

scene = vd.Scene()
for index, (model, rotation, translation) in enumerate(poses):
    scene.add(models[model], rotation=rotation, position=translation, id=index + 1)
camera = vd.Camera.from_opencv(K, size=SIZE, pixel_center=0.5)

for folder in ("rgb", "depth", "mask", "mask_visib"):
    Path(folder).mkdir(exist_ok=True)
frame = vd.render(scene, camera, outputs=("color", "depth"))
frame.save("rgb/000000.png")
frame.save("depth/000000.png", "depth", depth_scale=DEPTH_SCALE)

info = []
for id, mask in vd.masks(scene, camera, margin=SIZE).items():
    Image.fromarray(mask.full * np.uint8(255)).save(f"mask/000000_{id - 1:06}.png")
    Image.fromarray(mask.visible * np.uint8(255)).save(f"mask_visib/000000_{id - 1:06}.png")
    info.append(
        {
            "bbox_obj": mask.full_box or [-1] * 4,
            "bbox_visib": mask.visible_box or [-1] * 4,
            "px_count_all": mask.full_count,
            "px_count_valid": int(mask.full.sum()),  # rendered depth has no holes
            "px_count_visib": mask.visible_count,
            "visib_fract": mask.visible_fraction,
        }
    )
Path("scene_gt_info.json").write_text(json.dumps({"0": info}))
