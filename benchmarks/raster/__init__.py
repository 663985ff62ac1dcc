"""The rasterizer beside Mesa's llvmpipe, drawing the same pictures."""
