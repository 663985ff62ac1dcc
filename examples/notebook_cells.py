"""Cells for Jupyter or Colab. What ends a cell is shown inline, with no window, widget or virtual display."""

# %%
import numpy as np
from PIL import Image

import veduta as vd

# %% A frame is a picture.
frame = vd.render(vd.torus(material=vd.Phong("teal")), size=(400, 300), outputs=("color", "depth"))
frame  # noqa: B018

# %% Any array can be made into one.
depth = Image.fromarray(vd.colormap(np.where(frame.depth > 0, frame.depth, np.nan), "turbo"))
depth  # noqa: B018

# %% A turntable is a sheet of its frames.
spin = vd.turntable(vd.box(), size=(300, 300))
spin  # noqa: B018
