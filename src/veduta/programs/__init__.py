"""Shaders written in Python: the material that holds them, and what turns them into kernels."""
