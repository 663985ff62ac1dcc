import numpy as np
import pytest

import veduta as vd
from tests.rigs import card, decoded, output, scene_of


def neutral(color):
    """Khronos PBR Neutral, as its specification gives it."""
    least = color.min()
    color = color - (least - 6.25 * least**2 if least < 0.08 else 0.04)
    peak = color.max()
    if peak < 0.76:
        return color
    eased = 1 - 0.24**2 / (peak + 0.24 - 0.76)
    share = 1 - 1 / (0.15 * (peak - eased) + 1)
    return color * eased / peak * (1 - share) + eased * share


@pytest.mark.parametrize("light", [(0.02, 0.3, 0.5), (0.5, 0.4, 0.3), (3, 1, 0.2), (50, 50, 50)])
@pytest.mark.parametrize(
    ("kind", "tone_map", "is_mapped"),
    [(vd.Lambert, "auto", False), (vd.Lambert, "neutral", True), (vd.PBR, "auto", True), (vd.PBR, "none", False)],
)
def test_exposure_and_tone_mapping(light, kind, tone_map, is_mapped):
    scene, exposed = scene_of(card(kind(emissive=vd.linear(*light))), ambient=0), np.multiply(light, 1.5)
    levels = output("color", scene, exposure=1.5, tone_map=tone_map)[4, 4, :3].astype(float)
    expected = neutral(exposed) if is_mapped else np.minimum(exposed, 1)
    assert (decoded((levels - 0.55) / 255) <= expected).all() and (expected <= decoded((levels + 0.55) / 255)).all()
    np.testing.assert_allclose(output("radiance", scene, exposure=1.5, tone_map=tone_map)[4, 4], light, rtol=1e-5)


@pytest.mark.parametrize("linear_light", [True, False])
def test_unlit_and_background_bytes_bypass_both(linear_light):
    scene = scene_of(card(vd.Unlit((201, 7, 99))), background=(3, 130, 250), linear_light=linear_light)
    picture = output("color", scene, size=(16, 8), exposure=7, tone_map="neutral")
    assert picture[4, 8].tolist() == [201, 7, 99, 255] and picture[4, 0].tolist() == [3, 130, 250, 255]


def test_without_linear_light_sums_are_on_stored_values():
    scene = scene_of(card(vd.Lambert((200, 100, 40))), ambient=0.5, linear_light=False)
    assert output("color", scene)[4, 4].tolist() == [100, 50, 20, 255]


@pytest.mark.parametrize("samples", [4, 16])
def test_a_white_shape_leaves_no_dark_fringe(samples):
    frame = vd.render(vd.torus(material=vd.Unlit()), size=(64, 64), samples=samples)
    alpha = frame.color[..., 3]
    assert ((alpha > 0) & (alpha < 255)).any()
    assert (frame.color[alpha > 0][:, :3] == 255).all() and (frame.rgb("white") == 255).all()


@pytest.mark.parametrize(("light", "level"), [(0.0, 0), (0.18, 127), (1.0, 226), (100.0, 255)])
def test_aces_greys(light, level):
    scene = scene_of(card(vd.Lambert()), ambient=light)
    assert output("color", scene, tone_map="aces")[0, 0, :3] == pytest.approx(level, abs=1)
