"""Ray queries beside Open3D and Embree, on the same triangles and the same rays."""
