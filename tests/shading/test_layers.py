"""Each texture of a material, and the ways to lay one on."""

import numpy as np
import pytest

import veduta as vd
from tests.rigs import QUAD_UV, card, output, scene_of, unit

CORNERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)
BASE = {
    "color": "orange", "metallic": 0.6, "roughness": 0.8, "clearcoat": 0.9, "clearcoat_roughness": 0.7,
    "sheen_color": "teal", "sheen_roughness": 0.9, "iridescence": 0.8, "specular": 0.9, "transmission": 0.3,
}  # fmt: skip


def lit(**fields):
    scene = scene_of(vd.DirectionalLight((-0.4, -0.3, -1)), ambient=0.3, background="grey")
    scene.add(card(vd.PBR(**BASE | fields)), scale=3, rotation=vd.axis_angle((1, 0, 0), 50))
    return output("radiance", scene, size=(2, 2), samples=1, bounces=1)


@pytest.mark.parametrize("channel", "rgba")
@pytest.mark.parametrize("name", [name for name, value in BASE.items() if isinstance(value, float)])
def test_a_number_is_multiplied_by_its_channel_as_stored(name, channel):
    texture = vd.Texture(np.array([[(51, 102, 153, 204)]], np.uint8)).using(channel=channel)
    expected = lit(**{name: BASE[name] * 0.2 * ("rgba".index(channel) + 1)})
    assert lit(**{f"{name}_texture": texture}) == pytest.approx(expected, rel=0.01)
    assert expected != pytest.approx(lit(), rel=1e-3)


@pytest.mark.parametrize("name", ["specular_color", "sheen_color", "emissive"])
def test_a_colour_is_multiplied_by_its_texture_as_srgb(name):
    found = lit(**{name: "white", f"{name}_texture": np.array([[(64, 124, 231)]], np.uint8)})
    assert found == pytest.approx(lit(**{name: (64, 124, 231)}), rel=0.005)


def test_glossiness_and_film_thickness_run_between_their_ends():
    grey, opaque = vd.Texture([[0.25]]), vd.Texture([[0.25]]).using(channel="a")
    assert lit(roughness=0.2, glossiness_texture=grey) == pytest.approx(lit(roughness=0.8), rel=0.005)
    assert lit(roughness=0.7, glossiness_texture=opaque) == pytest.approx(lit(roughness=0.7), rel=0.005)
    assert lit(iridescence_thickness_texture=grey) == pytest.approx(lit(iridescence_thickness=175), rel=0.005)


@pytest.mark.parametrize("kind", [vd.Lambert, vd.PBR])
def test_occlusion_dims_only_ambient_light(kind):
    material = kind(occlusion_texture=[[0.2]], occlusion_strength=0.5)
    assert output("radiance", scene_of(card(material), ambient=1)) == pytest.approx(0.6, abs=0.002)
    lamp = vd.DirectionalLight()
    plain = output("radiance", scene_of(card(kind()), lamp))
    assert output("radiance", scene_of(card(material), lamp)) == pytest.approx(plain)


def seen(texture, **options):
    albedo = output("albedo", scene_of(card(vd.Unlit(texture=texture), **options)), size=(2, 2))
    return np.rint(albedo * 255)


def test_a_texture_can_be_shifted_turned_and_scaled():
    texture = vd.Texture(CORNERS, filter="nearest")
    assert (seen(texture.using(offset=(0.5, 0))) == CORNERS[:, ::-1]).all()
    assert (seen(texture.using(scale=(1, 0.5))) == CORNERS[[0, 0]]).all()
    assert (seen(texture.using(rotation=90)) == np.rot90(CORNERS, -1)).all()  # the image turns against its UVs


def test_a_texture_picks_its_uv_set_or_else_the_first():
    texture, sets = vd.Texture(CORNERS, filter="nearest"), np.stack([QUAD_UV[:, ::-1], 1 - QUAD_UV], axis=1)
    assert (seen(texture.using(uv_set=1), extra_uv=sets) == CORNERS.transpose(1, 0, 2)).all()
    assert (seen(texture.using(uv_set=2), extra_uv=sets) == CORNERS[::-1, ::-1]).all()
    assert (seen(texture.using(uv_set=3), extra_uv=sets) == CORNERS).all()


LEAN = unit(np.array([0.3, 0.5, 0.8]))


def shading_normal(geometry, engine="raster", **placement):
    """Red, green and blue lamps, from near +Z, measure it."""
    scene, toward = vd.Scene(), unit(np.array([(0.3, 0, 1), (0, 0.3, 1), (0, 0, 1)]))
    scene.add(geometry, **placement)
    for color, direction in zip(("red", "lime", "blue"), toward, strict=True):
        scene.add(vd.DirectionalLight(-direction, color=color))
    return np.linalg.solve(toward, output("radiance", scene, size=(1, 1), samples=1, engine=engine)[0, 0])


@pytest.mark.parametrize(("uv", "tangent", "expected"), [
    (QUAD_UV, (1, 0, 0, 1), (1, 1, 1)),
    (QUAD_UV * (-1, 1), (-1, 0, 0, -1), (-1, 1, 1)),
    (QUAD_UV * (1, -1), (1, 0, 0, -1), (1, -1, 1)),
])  # fmt: skip
@pytest.mark.parametrize("has_tangents", [False, True])
@pytest.mark.parametrize(("placement", "turned"), [
    ({}, (1, 1, 1)), ({"scale": (-2, 1, 1)}, (-1, 1, 1)), ({"rotation": vd.axis_angle((0, 1, 0), 180)}, (1, -1, 1)),
])  # fmt: skip
def test_a_normal_texture_leans_along_u_and_against_v(uv, tangent, expected, has_tangents, placement, turned):
    material = vd.Lambert(normal_texture=[[LEAN / 2 + 0.5]])
    mesh = card(material, uv=uv, tangents=[tangent] * 4 if has_tangents else None)
    assert shading_normal(mesh, **placement) == pytest.approx(LEAN * expected * turned, abs=0.005)


@pytest.mark.parametrize("engine", ["raster", "ray"])
def test_normal_scale_and_spheres(engine):
    material = vd.Lambert(normal_texture=[[LEAN / 2 + 0.5]], normal_scale=0.5)
    found = shading_normal(vd.sphere(segments=256), engine, material=material)
    assert found == pytest.approx(unit(LEAN * (0.5, 0.5, 1)), abs=0.01)


def test_the_normal_output_ignores_normal_textures():
    assert (output("normal", scene_of(card(vd.PBR(normal_texture=[[LEAN / 2 + 0.5]])))) == (0, 0, 1)).all()


def test_anisotropic_filtering_keeps_stripes_that_run_along_the_stretch():
    stripes, uv = np.tile([0.0, 1.0], (64, 4)), QUAD_UV * (1, 1)  # a pixel is 1 texel wide and 8 tall
    sharp, blurred = (
        output("albedo", scene_of(card(vd.Unlit(texture=vd.Texture(stripes, filter=name)), uv=uv)))[4, :, 0]
        for name in ("anisotropic", "trilinear")
    )
    assert sharp == pytest.approx([0, 1] * 4, abs=0.01) and blurred == pytest.approx(0.5, abs=0.01)


def test_anisotropic_filtering_averages_stripes_that_run_across_it():
    stripes = np.tile(np.repeat([0.0, 1.0], 4), (8, 8)).T
    assert output("albedo", scene_of(card(vd.Unlit(texture=stripes)))) == pytest.approx(0.5, abs=0.1)
