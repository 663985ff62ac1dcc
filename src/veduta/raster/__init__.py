"""Finds the triangle that each sample of a tile sees: cull, project, clip, cover."""
