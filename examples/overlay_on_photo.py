"""A fitted mesh over its photo, from what body and hand models give: vertices, faces, a translation, a focal length."""

import numpy as np
from PIL import Image

import veduta as vd

# Stand-ins for the photo and the network's output, which is in OpenCV's axes.
photo = Image.radial_gradient("L").convert("RGB").resize((640, 480))
body = vd.torus(0.5, 0.2)
vertices, faces = body.vertices[:, [0, 2, 1]], body.faces
translation, focal = (0.3, 0, 50), 5000 / 256 * max(photo.size)

scene = vd.Scene(ambient=0.3)
scene.add(vd.Mesh(vertices, faces), material=vd.Phong("lightblue"))
scene.add(vd.DirectionalLight((0.3, 0.5, 1), intensity=0.7))

width, height = photo.size
K = [[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]
camera = vd.Camera.from_opencv(K, vd.transform.translate(translation), size=photo.size, pixel_center=0.5)
frame = vd.render(scene, camera, outputs=("color", "depth"))
Image.fromarray(frame.over(photo)).save("overlay.png")

# A weak-perspective camera (sx, sy, tx, ty), as in VIBE, is a matrix. This one sees z from -1 to 1, and has y down.
sx, sy, tx, ty = 0.75, 1.0, 0.3, 0.0
projection = np.array([[sx, 0, 0, sx * tx], [0, -sy, 0, -sy * ty], [0, 0, -1, 0], [0, 0, 0, 1]])
weak = vd.render(scene, vd.Camera.from_matrices(np.diag([1, 1, -1, 1]), projection), size=photo.size)
Image.fromarray(weak.over(photo)).save("weak_overlay.png")
