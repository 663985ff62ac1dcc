import numpy as np
import pytest

import veduta as vd
from tests.rigs import card, output


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_broken_triangles_are_skipped_with_a_warning_and_the_rest_keep_their_rows(bad):
    mesh = vd.Mesh([*card().vertices, (0, bad, 1)], [(0, 1, 4), *card().faces])
    with pytest.warns(UserWarning, match="1 triangles .* NaN or infinite"):
        ids = output("face_id", mesh)
    np.testing.assert_array_equal(ids, output("face_id", card()) + 1)
    np.testing.assert_array_equal(output("color", mesh), output("color", card()))


def test_broken_segments_and_points_are_skipped_too():
    vertices = [(np.nan, 0, 0), (-0.5, 0.1, 0), (0.5, 0.1, 0)]
    for marks, rows in ((vd.Lines(vertices), [-1, 1]), (vd.Points(vertices), [-1, 1, 2])):
        with pytest.warns(UserWarning, match="NaN or infinite"):
            assert np.unique(output("face_id", marks)).tolist() == rows
