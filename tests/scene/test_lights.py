import pytest

import veduta as vd


def test_directions_have_length_one():
    assert vd.DirectionalLight((0, -3, 4)).direction.tolist() == [0, -0.6, 0.8]


def test_the_studio_rig_is_new_each_time():
    vd.studio_lights().find("key").thing.intensity = 0
    assert all(light.intensity > 0 for light in vd.studio_lights().flatten().layout.lights)


@pytest.mark.parametrize(
    ("name", "value"),
    [("direction", (0, 0, 0)), ("intensity", -1), ("inner_angle", 50), ("outer_angle", 200), ("falloff", "no")],
)
def test_errors_name_the_argument(name, value):
    with pytest.raises(vd.SceneError, match=f"^{name}"):
        vd.SpotLight(**{name: value})
