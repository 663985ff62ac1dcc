import numpy as np
import pytest

import veduta as vd
from veduta.demos import arm

RED, YELLOW, BLUE, WHITE, GREEN = np.array([(1, 0, 0), (1, 1, 0), (0, 0, 1), (1, 1, 1), (0, 1, 0)]) * 255


def at(pixels, x, y, z):
    """The pixel that shows a point of the world."""
    scale = 320 / np.tan(np.radians(30)) / -z
    return pixels[int(320 - y * scale), int(240 + x * scale)]


def draw(spin=0, **fields):
    shader = arm.make_shader()
    shader.uniforms["spin"] = vd.transform.rotate(vd.axis_angle((0, 1, 0), spin))
    for name, value in fields.items():
        setattr(shader, name, value)
    return vd.render(arm.make_scene(shader), arm.CAMERA, size=arm.SIZE).rgb().astype(int)


def front_corners(pixels):
    return np.array([at(pixels, x * 0.49, y * 0.49 - 2, -5) for x, y in [(-1, -1), (-1, 1), (1, 1), (1, -1)]])


def test_a_cubes_scale_does_not_reach_the_next_joint():
    scene = arm.make_scene(arm.make_shader(), shoulder=90, elbow=-90)
    for name, low, high in [
        ("upper arm", (-0.3, 0, -5.8), (0.3, 1.5, -5.2)),
        ("forearm", (0, 1.3, -5.7), (1, 1.7, -5.3)),
    ]:
        node = scene.find(name)
        corners = vd.transform.apply(node.world_from_local, node.thing.vertices)
        assert np.allclose([corners.min(axis=0), corners.max(axis=0)], [low, high])
        steps = np.diff(node.thing.vertices[node.thing.segments], axis=1)[:, 0]
        assert abs(steps).sum(axis=0).tolist() == [4, 4, 4]
        assert len(steps) == 12


def test_the_picture(picture):
    pixels = picture("arm --shoulder 90 --elbow -90")
    assert pixels.shape == (640, 480, 3)
    assert (pixels[0, 0] == GREEN).all()
    assert (at(pixels, 0, 0.75, -5.2) == GREEN).all()  # no diagonal crosses a face
    assert at(pixels, 0.3, 0.75, -5.2) == pytest.approx(RED, abs=128)
    assert at(pixels, 0.6, 1.7, -5.3) == pytest.approx(WHITE, abs=128)
    assert front_corners(pixels) == pytest.approx(np.array([RED, YELLOW, BLUE, WHITE]), abs=10)
    assert at(pixels, -0.49, -2, -5) == pytest.approx((RED + YELLOW) / 2, abs=6)


def test_opposite_corners_share_a_colour():
    assert front_corners(draw(spin=180)) == pytest.approx(np.array([YELLOW, RED, WHITE, BLUE]), abs=10)


def test_flat_colour_is_the_last_vertex():
    pixels = draw(shading="flat")
    for face in arm.FACES[:2]:
        x, y, z = arm.CORNERS[list(face)].mean(axis=0)
        assert (at(pixels, x, y - 2, z - 5.5) == 255 * arm.RGBA[face[2], :3]).all()


def test_culling_and_winding():
    def middle(**fields):
        return at(draw(shading="flat", **fields), 0.1, -2.3, -5).tolist()

    # This ray enters by a triangle of the front that ends in blue, and leaves by one of the bottom that ends in white.
    assert middle(cull="none") == middle(cull="back") == middle(cull="front", front="cw") == BLUE.tolist()
    assert middle(cull="front") == middle(cull="back", front="cw") == WHITE.tolist()
    assert (draw(cull="both")[400:] == GREEN).all()
    assert (np.linalg.det(arm.CORNERS[arm.FACES]) > 0).all()
