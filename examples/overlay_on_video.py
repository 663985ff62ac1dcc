"""A mesh over every frame of a video, through a distorting lens. It needs PyAV: pip install 'veduta[video]'."""

import av
import numpy as np

import veduta as vd

# Stand-ins for the footage and its calibration.
with vd.VideoWriter("footage.mp4", fps=30) as footage:
    for index in range(30):
        footage.write(vd.colormap(np.sin(np.mgrid[:240, :320].sum(axis=0) / 40 + index / 5), "bone"))
K = [[260, 0, 159.5], [0, 260, 119.5], [0, 0, 1]]
camera = vd.Camera.from_opencv(K, size=(320, 240), distortion=(-0.25, 0.08, 0, 0))

scene, ring = vd.Scene(), vd.torus(0.5, 0.2)
mesh = vd.Mesh(ring.vertices, ring.faces, material=vd.Phong("orange"))
scene.add(mesh, position=(0, 0, 2.5))

with av.open("footage.mp4") as source:
    stream = source.streams.video[0]
    with vd.VideoWriter("overlay.mp4", fps=stream.average_rate) as video:
        for picture in source.decode(stream):
            turn = vd.transform.rotate(vd.axis_angle((1, 0, 0), 180 * picture.time))
            mesh.vertices = vd.transform.apply(turn, ring.vertices)  # this frame's fit
            video.write(vd.render(scene, camera).over(picture.to_ndarray(format="rgb24")))
