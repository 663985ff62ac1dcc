"""Templates for pose estimation: one model in millimetres, from many sides, as RGBA, depth in metres and a pose."""

import numpy as np

import veduta as vd

K, SIZE = [[572.41, 0, 325.26], [0, 573.57, 242.05], [0, 0, 1]], (640, 480)
model = vd.cone(50, 120, material=vd.Phong("tomato", shading="flat"))  # or vd.load("obj_000001.ply")

# The camera and its lamp stay at the origin, and the model turns in front of them.
scene = vd.Scene(ambient=0.2)
scene.add(vd.SpotLight((0, 0, 1), inner_angle=10, outer_angle=30, falloff=False))
holder = scene.add()
holder.add(model, scale=0.001)
camera = vd.Camera.from_opencv(K, size=SIZE, pixel_center=0.5)

angles = [(tilt, turn, 0) for tilt in (135, 180, 225) for turn in range(0, 360, 90)]
poses = [vd.transform.compose((0, 0, 0.4), vd.euler(each, "xyz")) for each in angles]
for index, camera_from_model in enumerate(poses):
    holder.matrix = camera_from_model
    frame = vd.render(scene, camera, outputs=("color", "depth"))
    frame.save(f"template{index:02}.png")
    frame.save(f"template{index:02}_depth.npy", "depth")
np.save("poses.npy", poses)
