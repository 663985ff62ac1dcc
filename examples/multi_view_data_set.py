"""Eight random views of every model, with depth, normals and cameras, as image-to-3D networks are trained on.

python multi_view_data_set.py MODELS OUT
"""

import sys
from math import atan, degrees

import veduta as vd

if len(sys.argv) != 3:
    sys.exit(__doc__)
models, out = sys.argv[1:]
done = vd.batch(
    models,
    out,
    normalize=True,
    views="random:8",
    radius=(1.5, 2.2),
    fov=degrees(2 * atan(16 / 35)),  # a 35 mm lens on a 32 mm sensor
    size=(512, 512),
    outputs=("color", "depth", "normal"),
    depth_scale=0.001,
    timeout=300,
)
print(f"{done}; see {done.gallery}")
