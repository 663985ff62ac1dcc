import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.formats.samples import only, refusal


@pytest.mark.parametrize(
    "text",
    [
        b"1.5 2 3\n4\t5\t6",
        b"1.5,2,3\r\n4,5,6\r\n",
        b"1.5, 2, 3\n4, 5, 6\n",
        b"1,5;2;3\n4;5;6\n",
        b"1,5 2,0 3,0\n4 5 6\n",
        b'"x","y","z"\n"1.5","2","3"\n"4","5","6"\n',
        b"Scan of 3 May\n\n2\n1.5 2 3\n4 5 6\n",
        b"id,z,y,x\n1,3,2,1.5\n2,6,5,4\n",
        b"1.5 2 3 0 0 1\n4 5 6 0.6 0.8 0\n",
        b"1.5 2 3 77\n4 5 6 78\n",
    ],
)
def test_spellings_of_two_plain_points(text):
    points = only(text, format="xyz")
    assert_array_equal(points.vertices, [[1.5, 2, 3], [4, 5, 6]])
    assert points.colors is None


@pytest.mark.parametrize(
    "text",
    [
        b"1 2 3 255 51 0",
        b"1 2 3 1.0 0.2 0.0",
        b"1 2 3 -900 255 51 0",
        b"1 2 3 255 51 0 255",
        b"1 2 3 255 51 0 0 0 1",
        b"1 2 3 0 0 1 255 51 0",
        b"//X Y Z B G R\n1 2 3 0 51 255",
    ],
)
def test_columns_of_colour(text):
    assert_allclose(only(text, format="xyz").colors, [[1, 0.2, 0, 1]])


def test_several_scans_keep_their_digits(tmp_path):
    (tmp_path / "a.pts").write_bytes(b"1\n665187.522077 5648349.895035 1\n1\n4 5 6\n")
    assert only(tmp_path / "a.pts").vertices.tolist() == [[665187.522077, 5648349.895035, 1], [4, 5, 6]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"1 2 3\n4 5", "line 2: there are 2 numbers"),
        (b"3\n1 2 3\n4 5 6\n", "3 points are declared"),
        (b"1.0 2.x 3.0\n4 5 6\n", "line 1: '1.0 2.x 3.0' is not a point"),
        (b"1\nhelium\nHe 0.0 0.0 0.0\n", "molecules"),
    ],
)
def test_faults(text, cause):
    assert cause in refusal(text, format="xyz")
