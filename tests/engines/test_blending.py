import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, card, centers, decoded, output, scene_of


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("count", [2, 16, 17, 50])
def test_crossing_layers_blend_in_depth_order_at_every_pixel(count, samples):
    random, scene = np.random.default_rng(count), scene_of(card(vd.Unlit("blue"), z=-3))
    colors, alphas, heights = random.random((count, 3)), random.uniform(0.02, 0.15, count), random.random((count, 2))
    for color, alpha, (left, right) in zip(colors, alphas, heights, strict=True):
        # Each has one height on the left and another on the right, so no order of drawing is right for both.
        halves = [card(z=z).vertices * (0.5, 1, 1) + (x, 0, 0) for x, z in ((-0.5, left), (0.5, right))]
        faces = [*card().faces, *card().faces + 4]
        scene.add(vd.Mesh(np.concatenate(halves), faces), material=vd.Unlit(color, opacity=alpha))
    picture = output("radiance", scene, size=(6, 6), samples=samples)
    for side in (0, 1):
        expected = np.array([0.0, 0, 1])
        for layer in heights[:, side].argsort():
            expected += alphas[layer] * (decoded(colors[layer]) - expected)
        np.testing.assert_allclose(picture[:, 3 * side : 3 * side + 3], np.tile(expected, (6, 3, 1)), atol=1e-5)


def test_coplanar_layers_all_count():
    scene = scene_of(*[card(vd.Unlit(opacity=0.05))] * 40)
    np.testing.assert_allclose(output("radiance", scene), 1 - 0.95**40, rtol=1e-5)


def test_alpha_is_straight_and_opaque_surfaces_hide_layers():
    assert output("color", card(vd.Unlit((200, 100, 50), opacity=0.4)))[3, 3].tolist() == [200, 100, 50, 102]
    scene = scene_of(card(vd.Unlit("red", opacity=0.5), z=-1), card(vd.Unlit("lime")))
    assert (output("color", scene) == (0, 255, 0, 255)).all()


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("outputs", [("object_id",), ("color", "object_id")])
@pytest.mark.parametrize("veils", [1, 40])
def test_data_comes_from_the_nearest_surface_that_is_half_opaque(samples, outputs, veils):
    faint = [card(vd.Unlit(opacity=0.49), z=1 + number / 99) for number in range(veils)]
    scene = scene_of(card(z=-1), card(vd.Unlit(opacity=0.5)), *faint)
    assert (vd.render(scene, FRONT, size=(8, 8), samples=samples, outputs=outputs).object_id == 2).all()


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("outputs", [("object_id",), ("color", "object_id")])
@pytest.mark.parametrize("count", [1, 20])
def test_cut_outs_make_holes_in_color_and_data(samples, outputs, count):
    def leaf(alphas, z):
        texture = vd.Texture([[(1, alpha) for alpha in alphas]], filter="nearest")
        return card(vd.Unlit("red", texture=texture, alpha_mode="cutout", alpha_cutoff=0.3), z=z)

    scene = scene_of(card(vd.Unlit("blue"), z=-1), leaf((0.25, 0.35), 0), *[leaf((0.1, 0.1), 1)] * count)
    frame, is_kept = vd.render(scene, FRONT, size=(8, 8), samples=samples, outputs=outputs), centers(8)[0] > 0
    np.testing.assert_array_equal(frame.object_id, 1 + is_kept)
    if "color" in outputs:
        np.testing.assert_array_equal(frame.color, np.where(is_kept[..., None], (255, 0, 0, 255), (0, 0, 255, 255)))
