import pytest

from veduta import Frame, SceneError
from veduta.engines.outputs import OUTPUTS, as_outputs


def test_names_keep_their_order_and_lose_repeats():
    assert as_outputs("depth") == ("depth",)
    assert as_outputs(["uv", "color", "uv"]) == ("uv", "color")


@pytest.mark.parametrize("names", [(), "normals", ["color", 3], None, [["color"]]])
def test_bad_names_are_refused(names):
    with pytest.raises(SceneError, match="output"):
        as_outputs(names)


def test_frame_declares_every_output():
    assert set(OUTPUTS) <= set(Frame.__annotations__)
