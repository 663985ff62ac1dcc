"""Scan a scene from all round into points with normals and labels, with one pass for each view."""

import numpy as np

import veduta as vd

scene = vd.Scene()
scene.add(vd.box(0.8), position=(-0.5, 0, 0), id=1)
scene.add(vd.sphere(0.4), position=(0.5, 0, 0), id=2)

eyes = np.random.default_rng(0).normal(size=(20, 3))
points, normals, labels = [], [], []
for eye in 4 * eyes / np.linalg.norm(eyes, axis=1, keepdims=True):
    camera = vd.Camera.look_at(eye, (0, 0, 0), fov=30)
    frame = vd.render(scene, camera, size=(400, 400), outputs=("position", "normal", "object_id"))
    seen = frame.object_id > 0  # these outputs are never anti-aliased, so no point floats between two surfaces
    points.append(frame.position[seen])
    normals.append(frame.normal[seen])
    labels.append(frame.object_id[seen])
np.savez("scan.npz", points=np.concatenate(points), normals=np.concatenate(normals), labels=np.concatenate(labels))
