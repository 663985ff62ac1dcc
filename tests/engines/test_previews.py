import numpy as np
import pytest

from veduta.engines.outputs import OUTPUTS
from veduta.engines.previews import make_preview


def preview(output, row):
    return make_preview(output, np.array([row], OUTPUTS[output].dtype))[0].tolist()


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_empty_view_is_black_or_for_colour_white(output):
    dtype, channels = OUTPUTS[output]
    nothing = np.full((2, 3, channels), -1 if output == "face_id" else 0, dtype).squeeze()
    expected = np.full((2, 3, 3), 255 if output == "color" else 0, np.uint8)
    np.testing.assert_array_equal(make_preview(output, nothing), expected, strict=True)


def test_depth_runs_from_white_to_dark_grey():
    assert preview("depth", [0, 2, 3, 4]) == [[0] * 3, [255] * 3, [153] * 3, [51] * 3]
    assert preview("depth", [5, 5]) == [[255] * 3] * 2


def test_normals_map_onto_the_colour_cube():
    assert preview("normal", [(0, 0, 1), (-1, 0, 0)]) == [[128, 128, 255], [0, 128, 128]]


def test_light_is_encoded_as_srgb():
    assert preview("radiance", [(0.5, 0, 7)]) == [[188, 0, 255]]


def test_uv_repeats_outside_the_unit_square():
    assert preview("uv", [(1, 0.2), (1.2, -0.8)]) == [[255, 51, 0], [51, 51, 0]]


def test_ids_get_distinct_colours_that_do_not_depend_on_the_rest():
    colors = preview("object_id", range(1, 1001))
    assert len(np.unique(colors, axis=0)) == 1000
    assert np.min(colors) > 0
    assert preview("object_id", [7]) == [colors[6]]
