import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veduta.formats.polygons import area_normals, triangulate


@given(radii=st.lists(st.floats(0.1, 1), min_size=4, max_size=12), axes=st.permutations([0, 1, 2]))
def test_triangles_cover_a_star_exactly_and_face_its_way(radii, axes):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    outline = (np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1) * np.array(radii)[:, None])[:, axes]
    facing = np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    triangles = triangulate(outline, np.arange(len(radii)), np.array([len(radii)])).reshape(-1, 3)
    areas = area_normals(outline, triangles) @ facing / np.linalg.norm(facing)
    assert len(triangles) == len(radii) - 2
    assert areas.min() > -1e-12
    assert areas.sum() == pytest.approx(np.linalg.norm(facing))


@pytest.mark.parametrize("start", range(4))
def test_a_dart_is_split_at_its_notch(start):
    dart = np.roll([[0, 0, 0], [2, 1, 0], [0, 2, 0], [1, 1, 0]], start, axis=0)
    triangles = triangulate(dart, np.arange(4), np.array([4])).reshape(-1, 3)
    assert area_normals(dart, triangles)[:, 2].tolist() == [1, 1]
