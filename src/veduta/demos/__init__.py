"""Five classic scenes, written on the public names alone and meant to be read.

Each module has `save(path, ...)`, which writes its picture, and `viewer(...)`, which adds its controls to a `Viewer`.
"""
