"""A thumbnail with a transparent background, from a model's bytes to a PNG's. `veduta render - -o -` does the same."""

from pathlib import Path

import numpy as np

import veduta as vd


def thumbnail(model: bytes, side: int = 256) -> bytes:
    scene = vd.load(model)  # the format is detected; STL and 3MF stand with +Z up
    scene.material = vd.Phong("steelblue")
    camera = vd.Camera.framing(scene, azimuth=27, elevation=24, fov=30)  # from the direction (2, -4, 2)
    return vd.render(scene, camera, size=(side, side)).encode("png")


# A stand-in with the faults of real files: its normals are zero, and it is binary but begins with "solid".
cone = vd.cone()
facets = np.zeros(len(cone.faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
facets["corners"] = cone.vertices[cone.faces][..., [2, 0, 1]]
stl = b"solid".ljust(80) + len(facets).to_bytes(4, "little") + facets.tobytes()

Path("thumbnail.png").write_bytes(thumbnail(stl))
