"""Two ways from one attitude to another: blending Euler angles twists, and slerp goes straight through the lock.

In Y-X-Z order an aeroplane yaws, then pitches, then rolls. At a pitch of 90 its nose points up, so yaw and roll turn
about the same axis: that is gimbal lock. Past it, the angles jump by 180 although the attitude hardly changes.
"""

import numpy as np

import veduta as vd
from veduta.transform import slerp, to_euler

START, END = np.array((45, 0, 0)), np.array((45, 180, 180))  # pitch, yaw, roll; the end is a pitch of 135
STEPS = 7

aeroplane = vd.Scene()
aeroplane.add(vd.cone(0.16, 1.5), rotation=vd.axis_angle((1, 0, 0), -90))  # its nose is along -Z
aeroplane.add(vd.box((1.3, 0.04, 0.35)), position=(0, 0, 0.15))
aeroplane.add(vd.box((0.04, 0.4, 0.25)), position=(0, 0.3, 0.62))

scene = vd.Scene(background="white")
print("slerp's pitch, yaw and roll:")
for step, fraction in enumerate(np.linspace(0, 1, STEPS)):
    blended = vd.euler(START + fraction * (END - START), "yxz")
    direct = slerp(vd.euler(START, "yxz"), vd.euler(END, "yxz"), fraction)
    scene.add(aeroplane, material=vd.Phong("tomato"), rotation=blended, position=(0, 1, -2 * step))
    scene.add(aeroplane, material=vd.Phong("steelblue"), rotation=direct, position=(0, -1, -2 * step))
    print(to_euler(direct, "yxz").round(1) + 0.0)

camera = vd.Camera.orthographic((20, 4, -1), (0, 0, 1 - STEPS), height=4.4)
vd.render(scene, camera, size=(1300, 400)).save("slerp.png")  # Euler angles above, slerp below
