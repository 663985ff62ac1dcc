import numpy as np
import pytest

import veduta as vd
from tests.rigs import ALL_OUTPUTS, card, centers, decoded, output, scene_of, soup, unit


@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 1, 0.5)])
def test_every_output_of_one_placed_triangle(scale):
    random, size = np.random.default_rng(0), (61, 47)
    corners, normals = np.array([(-1, -1, 0), (1, -1, 0.3), (0, 1, 0)]), unit(random.random((3, 3)) + np.eye(3)[2] * 2)
    uv, colors, scene = random.random((3, 2)), random.random((3, 3)), vd.Scene(ambient=0.5)
    mesh = soup(corners, normals=normals, uv=uv, colors=colors)
    node = scene.add(mesh, scale=scale, position=(0.1, 0.2, 0.3), rotation=vd.axis_angle((1, 2, 3), 20), id=7)
    camera, matrix = vd.Camera.look_at((1, 1, 4), (0, 0, 0)), node.world_from_local
    frame = vd.render(scene, camera, size=size, samples=1, outputs=ALL_OUTPUTS)

    placed, directions = corners @ matrix[:3, :3].T + matrix[:3, 3], camera.rays(size)[1]
    weights = directions @ np.linalg.inv(placed - camera.eye)
    weights /= weights.sum(-1, keepdims=True)
    position, normal = weights @ placed, unit(weights @ normals @ np.linalg.inv(matrix[:3, :3]))
    expected = {
        "barycentric": weights,
        "position": position,
        "depth": (position - camera.eye) @ camera.forward,
        "distance": np.linalg.norm(position - camera.eye, axis=-1),
        "normal": normal,
        "camera_normal": normal @ camera.matrices(size)[0][:3, :3].T,
        "uv": weights @ uv,
        "albedo": weights @ decoded(colors),
        "radiance": weights @ decoded(colors) / 2,
        "object_id": np.full(size[::-1], 7),
        "face_id": np.zeros(size[::-1]),
    }
    inside, outside = weights.min(-1) > 1e-3, weights.min(-1) < -1e-3
    for name, values in expected.items():
        found = getattr(frame, name)
        assert found.flags.c_contiguous and found.flags.writeable
        np.testing.assert_allclose(found[inside], values[inside], atol=2e-5, err_msg=name)
        assert (found[outside] == (-1 if name == "face_id" else 0)).all()


def test_face_colors_multiply_with_the_rest():
    mesh = card(vd.Unlit((1.0, 0.5, 1.0), texture=[[0.5]]), face_colors=["yellow", "cyan"], colors=(1.0, 1.0, 0.5))
    albedo, half = output("albedo", mesh), decoded(0.5)
    np.testing.assert_allclose([albedo[7, 7], albedo[0, 0]], [(half, half**2, 0), (0, half**2, half**2)], rtol=5e-3)


def test_flat_shading_uses_the_faces_own_normal():
    mesh = card(vd.Lambert(shading="flat"), normals=[(0.6, 0, 0.8)] * 4)
    np.testing.assert_allclose(output("normal", mesh), np.broadcast_to((0, 0, 1), (8, 8, 3)), atol=1e-6)


def test_normals_face_the_camera_and_useless_ones_give_way_to_the_faces():
    for normal in [(0, 0, -1), (0, 0, 0), (np.nan, 0, 0), (0, 0, 1e-9)]:
        np.testing.assert_allclose(output("normal", card(normals=[normal] * 4))[2, 3], (0, 0, 1), atol=1e-6)


def test_uv_starts_at_the_top_left_and_a_mirrored_node_flips_it():
    image = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    scene = scene_of(card(vd.Unlit(texture=vd.Texture(image, filter="nearest"), cull="back")))
    np.testing.assert_array_equal(output("color", scene, size=(2, 2))[..., :3], image)
    x, y = centers(8)
    np.testing.assert_allclose(output("uv", scene), np.stack([1 + x, 1 - y], -1) / 2, atol=1e-6)
    scene.children[0].scale = (-1, 1, 1)
    np.testing.assert_array_equal(output("color", scene, size=(2, 2))[..., :3], image[:, ::-1])
