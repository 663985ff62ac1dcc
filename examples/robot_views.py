"""A robot from URDF, posed along a trajectory, with a mask of one link. With --view, it moves in the viewer."""

import sys
import time

import numpy as np

import veduta as vd

URDF = b"""<robot name="arm">
  <link name="post"><visual><geometry><cylinder radius="0.1" length="1"/></geometry></visual></link>
  <link name="boom"><visual><origin xyz="0.4 0 0"/><geometry><box size="0.8 0.1 0.1"/></geometry></visual></link>
  <link name="hand"><visual><geometry><sphere radius="0.12"/></geometry></visual></link>
  <joint name="shoulder" type="continuous">
    <parent link="post"/><child link="boom"/><origin xyz="0 0 0.5"/><axis xyz="0 -1 0"/>
  </joint>
  <joint name="wrist" type="fixed"><parent link="boom"/><child link="hand"/><origin xyz="0.8 0 0"/></joint>
</robot>"""

robot = vd.load(URDF)  # or vd.load("arm.urdf")
hand = robot.find("hand")
camera = vd.Camera.look_at((0.4, -3, 1), (0.4, 0, 0.4))
trajectory = 60 * np.sin(np.linspace(0, 2 * np.pi, 30, endpoint=False))

hand_masks = []
with vd.VideoWriter("arm.gif", fps=30) as video:
    for angle in trajectory:
        robot.set_joints(degrees={"shoulder": angle})  # with kinematics of your own, assign each link's `matrix`
        frame = vd.render(robot, camera, size=(320, 240), outputs=("color", "object_id"))
        video.write(frame)
        hand_masks.append(frame.mask(hand))
np.save("hand_masks.npy", hand_masks)

if "--view" in sys.argv:
    with vd.Viewer(robot, camera).show(block=False) as viewer:
        for angle in np.tile(trajectory, 20):
            with viewer.paused():
                robot.set_joints(degrees={"shoulder": angle})
            time.sleep(1 / 30)
