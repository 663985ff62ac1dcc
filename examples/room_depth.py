"""Metric depth from inside a reconstructed room, for a K and a camera-to-world pose for each frame."""

import numpy as np

import veduta as vd

room = vd.Scene(up="+z")  # or vd.load("room.ply")
room.add(vd.box((6, 4, 3)), position=(0, 0, 1.5))
room.add(vd.box((1, 2, 1)), position=(2, 0.5, 0.5))
K, SIZE = [[577.9, 0, 319.5], [0, 577.9, 239.5], [0, 0, 1]], (640, 480)
along_x = np.array([[0, 0, 1, -2], [-1, 0, 0, 0], [0, -1, 0, 1.4], [0, 0, 0, 1]])
poses = [vd.transform.rotate(vd.axis_angle((0, 0, 1), turn)) @ along_x for turn in (0, 30, 60)]

for index, world_from_camera in enumerate(poses):
    camera = vd.Camera.from_opencv(K, np.linalg.inv(world_from_camera), size=SIZE)
    frame = vd.render(room, camera, outputs="depth")  # no near plane to choose, and no light is computed
    frame.save(f"depth{index}.png", "depth", depth_scale=0.001)
frame.save("preview.png", "depth", preview=True)
