"""Point clouds to RGB-D through a calibrated camera. Each has its own point size, and colours may have alpha."""

import numpy as np

import veduta as vd

random = np.random.default_rng(0)
x, z = random.uniform((-3, 2), (3, 8), (200_000, 2)).T
ground = np.column_stack([x, 1 + 0.15 * np.sin(3 * x) * np.sin(2 * z), z])

scene = vd.Scene()
scene.add(vd.Points(ground, colors=vd.colormap(-ground[:, 1]), size=4))
scene.add(vd.Points(random.normal((0, -0.3, 4), 0.25, (400, 3)), colors=(1.0, 0.3, 0.1, 0.6), size=9))

K = [[3600, 0, 2431.5], [0, 3600, 1823.5], [0, 0, 1]]
camera = vd.Camera.from_opencv(K, size=(4864, 3648), distortion=(-0.08, 0.02, 0, 0))
frame = vd.render(scene, camera, size=(1216, 912), outputs=("color", "depth", "face_id"))  # a quarter of the sensor's
frame.save("cloud.png")
frame.save("cloud_depth.png", "depth", depth_scale=0.001)
frame.save("cloud_rows.npy", "face_id")  # which of its cloud's points each pixel shows
