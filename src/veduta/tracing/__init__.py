"""Finds what rays meet: a tree over each shape, one over the scene, and walks through them."""
