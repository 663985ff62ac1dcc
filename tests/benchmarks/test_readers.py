import pytest
from numpy.testing import assert_allclose

from benchmarks.readers import KINDS, write_terrain
from tests.formats.samples import corners, only, signed_areas


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file_holds_the_same_terrain(tmp_path, kind):
    mesh = only(write_terrain(tmp_path, kind, 20_000))
    assert_allclose(signed_areas(mesh), [0.5 / 101**2] * 20_000, rtol=1e-3)
    assert_allclose(corners(mesh), corners(only(write_terrain(tmp_path, "binary-stl", 20_000))), atol=1e-6)
