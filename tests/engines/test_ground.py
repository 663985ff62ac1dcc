import numpy as np
import pytest

import veduta as vd
from tests.ray_rigs import FAR_AWAY, SCALES, each_engine
from tests.rigs import ALL_OUTPUTS, decoded

pytestmark = each_engine
UPS = {"+x": (1, 0, 0), "-x": (-1, 0, 0), "+y": (0, 1, 0), "-y": (0, -1, 0), "+z": (0, 0, 1), "-z": (0, 0, -1)}
CUBE, SHADOW = np.s_[4:8, 4:8], np.s_[4:8, 8:12]


def cube_from_above(engine, up="+y", scale=1.0, offset=0.0, outputs="color", ground="shadow", **options):
    """A cube with a shadow of its own size to its right. The sun gives three quarters of the ground's light."""
    scene, normal = vd.Scene(up=up, ambient=0.25, **options), np.array(UPS[up])
    right, middle = np.roll(normal, 1), (normal * 3.0 + 1) * scale + offset
    scene.add(vd.box(scale), position=middle, material=vd.Unlit("red"))
    scene.add(vd.DirectionalLight(right - normal, intensity=0.75 * 2**0.5))
    camera = vd.Camera.orthographic(middle + normal * 4 * scale, middle, np.cross(normal, right), height=3 * scale)
    return vd.render(scene, camera, size=(12, 12), engine=engine, ground=ground, outputs=outputs)


def check_on_white(frame):
    expected = np.ones((12, 12, 3))
    expected[CUBE], expected[SHADOW] = (1, 0, 0), 0.25
    np.testing.assert_allclose(decoded(frame.rgb("white") / 255), expected, atol=0.01)


@pytest.mark.parametrize("up", UPS)
@pytest.mark.parametrize("background", [None, "white"])
def test_the_ground_darkens_by_the_share_of_light_that_is_blocked(engine, up, background):
    check_on_white(cube_from_above(engine, up, background=background))


@pytest.mark.parametrize(("scale", "offset"), [*[(scale, 0.0) for scale in SCALES], (1, FAR_AWAY)], ids=str)
def test_it_does_so_at_any_scale_and_place(engine, scale, offset):
    check_on_white(cube_from_above(engine, scale=scale, offset=offset, background="white"))


def test_on_a_transparent_background_the_shadow_is_black_with_alpha(engine):
    color = cube_from_above(engine, linear_light=False).color
    expected = np.zeros((12, 12, 4))
    expected[CUBE], expected[SHADOW] = (255, 0, 0, 255), (0, 0, 0, 191)
    np.testing.assert_array_equal(color, expected)


def test_an_opaque_background_stays_byte_for_byte_outside_the_shadow(engine):
    color = cube_from_above(engine, background="#3a7bd5").color
    assert (color[:4] == (0x3A, 0x7B, 0xD5, 255)).all() and (color[..., 3] == 255).all()


def test_the_ground_is_in_no_data_output(engine):
    frames = [cube_from_above(engine, outputs=ALL_OUTPUTS, ground=ground) for ground in (None, "shadow")]
    for name in ALL_OUTPUTS[2:]:
        np.testing.assert_array_equal(*(getattr(frame, name) for frame in frames))


def test_it_shows_through_a_blended_surface(engine):
    scene = vd.Scene(background="white")
    scene.add(vd.plane(), position=(0, 1, 0), material=vd.Unlit("black", opacity=0.5))
    scene.add(vd.Points([(9, 0, 9)]))
    scene.add(vd.DirectionalLight((0, -1, 0)))
    camera = vd.Camera.look_at((0, 5, 0), (0, 0, 0), fov=2)
    frame = vd.render(scene, camera, size=(4, 4), engine=engine, ground="shadow", outputs="radiance")
    np.testing.assert_allclose(frame.radiance, 0.25, atol=1e-5)


def test_it_is_not_seen_from_below_or_above_the_horizon(engine):
    for eye in ((0, -2, 5), (0, 0, 5)):
        camera, options = vd.Camera.look_at(eye, (0, 0, 0)), {"size": (33, 33), "engine": engine}
        bare, grounded = (
            vd.render(vd.box(), camera, ground=each, **options).color[..., 3] for each in (None, "shadow")
        )
        assert (bare[:17] == grounded[:17]).all() and (bare == grounded).all() == (eye[1] < 0)


def test_ambient_occlusion_falls_on_it(engine):
    scene = vd.Scene(ambient=1, background="white")
    scene.add(vd.sphere())
    camera = vd.Camera.orthographic((1.5, 3, 0), (1.5, 0, 0), height=0.01)
    frame = vd.render(
        scene, camera, size=(16, 16), engine=engine, ground="shadow", ambient_occlusion=9, outputs="radiance"
    )
    assert frame.radiance.mean() == pytest.approx(1 - 3.25**-1.5, abs=0.01)


def test_a_number_is_the_height_of_the_floor(engine):
    check_on_white(cube_from_above(engine, ground=3.5, background="white"))
    lower = cube_from_above(engine, ground=2.0, background="white").color[..., 1]
    assert (lower[4:8, 8:10] == 255).all() and (lower[4:8, 10:] < 255).all()


def test_an_outline_has_no_fringe_against_a_shadow_of_its_own_tone(engine):
    scene = vd.Scene(ambient=0.25)
    scene.add(vd.box(), material=vd.Unlit(vd.linear(0.25, 0.25, 0.25)), rotation=vd.axis_angle((0, 1, 0), 20))
    scene.add(vd.plane(9), position=(0, 9, 0))
    scene.add(vd.DirectionalLight((0, -1, 0), intensity=0.75))
    camera = vd.Camera.orthographic((0, 4, 0), (0, 0, 0), (0, 0, -1), height=2, near=0.1)
    assert np.ptp(vd.render(scene, camera, size=(32, 32), engine=engine, ground="shadow").rgb("white")) <= 3
