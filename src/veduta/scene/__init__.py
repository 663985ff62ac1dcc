"""What a picture is of: nodes, geometry, materials, lights and cameras. Plain NumPy, and no knowledge of engines."""
