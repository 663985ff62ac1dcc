import numpy as np
import pytest

import veduta as vd
from tests.rigs import FRONT, at_pixels, card, centers, output, pixel_camera, scene_of


def drawn(marks, samples=1):
    return output("radiance", marks, pixel_camera(64), (64, 64), samples=samples)[..., 0]


def crosses_diamond(start, end):
    """For each pixel, whether the segment enters its diamond and does not end there."""
    middles = np.stack(np.meshgrid(np.arange(64) + 0.5, np.arange(64) + 0.5), -1)
    (a, b), enter, leave = (np.array([start, end])[:, None, None] - middles), 0, 1
    for axis in ((1, 1), (1, -1)):
        times = np.sort([(side - a @ axis) / ((b - a) @ axis) for side in (-0.5, 0.5)], axis=0)
        enter, leave = np.maximum(enter, times[0]), np.minimum(leave, times[1])
    return (enter < leave) & (abs(b).sum(-1) >= 0.5)


@pytest.mark.parametrize("degrees", range(1, 360, 13))
def test_thin_lines_keep_within_the_diamond_exit_allowance(degrees):
    start = np.random.default_rng(degrees).uniform(30, 34, 2)
    step = 25 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    ours = drawn(vd.Lines(at_pixels([start, start + step], (1, 3)), material=vd.Unlit())) > 0
    ideal = crosses_diamond(start, start + step)
    assert abs(ours.sum() - ideal.sum()) <= 1
    assert abs(np.argwhere(ours)[:, None] - np.argwhere(ideal)).max(-1).min(-1).max() <= 1
    assert ours.sum(axis=int(abs(step[1]) > abs(step[0]))).max() == 1


@pytest.mark.parametrize("steep", [False, True])
@pytest.mark.parametrize("backward", [False, True])
def test_joints_neither_double_nor_gap(steep, backward):
    random = np.random.default_rng(2)
    points = np.column_stack([np.linspace(-3, 67, 30), 32 + np.cumsum(random.uniform(-2, 2, 30))])
    points = points[:: -1 if backward else 1, :: -1 if steep else 1]
    picture = drawn(vd.Lines(at_pixels(points), material=vd.Unlit(opacity=0.5)))
    np.testing.assert_array_equal(picture.sum(axis=int(steep)), 0.5)


def test_wide_lines_are_rectangles_and_points_are_squares():
    expected = np.zeros((64, 64))
    expected[18:22, 10:50] = 1
    np.testing.assert_array_equal(drawn(vd.Lines(at_pixels([10, 20, 50, 20]), width=4, colors="white"), 4), expected)
    slanted = vd.Lines(at_pixels([10, 10, 40, 50]), width=5, colors="white")
    assert drawn(slanted, 16).sum() == pytest.approx(250, rel=0.01)
    expected[:] = 0
    expected[17:23, 7:13] = expected[27:33, :2] = 1  # the second one's centre is outside the picture
    np.testing.assert_array_equal(drawn(vd.Points(at_pixels([10, 20, -1, 30]), size=6, colors="white")), expected)


def distance_to_path(points):
    """From each pixel's centre."""
    middles = np.stack(np.meshgrid(np.arange(64) + 0.5, np.arange(64) + 0.5), -1)[..., None, :] - points[:-1]
    steps = np.diff(points, axis=0)
    along = np.clip((middles * steps).sum(-1) / (steps**2).sum(-1), 0, 1)
    return np.linalg.norm(middles - along[..., None] * steps, axis=-1).min(-1)


@pytest.mark.parametrize("width", [2, 5, 14])
@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("kind", ["loop", "reversed in part", "wireframe"])
def test_wide_lines_have_round_joints_and_an_even_tone(width, opacity, kind):
    corners = np.random.default_rng(width).uniform(-4, 4, (4, 2)) + np.array([(14, 14), (50, 14), (50, 50), (14, 50)])
    material, vertices = vd.Unlit(opacity=opacity, wireframe=True, wireframe_width=width), at_pixels(corners)
    marks = {
        "loop": vd.Lines(vertices, [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)], width=width),
        "reversed in part": vd.Lines(vertices, [(1, 0), (1, 2), (3, 2), (3, 0), (2, 0)], width=width),
        "wireframe": vd.Mesh(vertices, [(0, 1, 2), (0, 2, 3)]),
    }[kind]
    marks.material = material
    picture, beyond_edge = drawn(marks), distance_to_path(corners[[0, 1, 2, 3, 0, 2]]) - width / 2
    assert (picture[beyond_edge < -0.3] == opacity).all() and not picture[beyond_edge > 0.01].any()


def test_a_translucent_line_of_many_short_pieces_is_even_but_shows_through_itself_at_another_depth():
    there, back = np.linspace((5, 32), (59, 32), 400), np.linspace((32, 59), (32, 5), 400)
    vertices = np.concatenate([at_pixels(there, 1), at_pixels(back, 2)])
    segments = [(index, index + 1) for index in range(799) if index != 399]
    picture = drawn(vd.Lines(vertices, segments, width=8, material=vd.Unlit(opacity=0.5)))
    assert (picture[29:35, 6:27] == 0.5).all() and (picture[29:35, 29:35] == 0.75).all()


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("alphas", [(0, 1), (0.25, 0.75), (0.75, 0.25)])
@pytest.mark.parametrize("alpha_mode", ["blend", "cutout"])
def test_where_a_fading_line_crosses_itself_its_stronger_part_shows(samples, alphas, alpha_mode):
    vertices, colors = at_pixels([(5, 32), (59, 32), (32, 5), (32, 59)]), [(1, 1, 1, a) for a in np.repeat(alphas, 2)]
    line = vd.Lines(
        vertices, [(0, 1), (1, 2), (2, 3)], colors=colors, width=8, material=vd.Unlit(alpha_mode=alpha_mode)
    )
    expected = max(alphas) if alpha_mode == "blend" else 1
    np.testing.assert_allclose(drawn(line, samples)[29:35, 29:35], expected, atol=1e-5)


def test_a_line_from_behind_the_camera_has_true_depths_and_colors():
    line = vd.Lines([(-1, 0, -1), (3, 0, 7)], colors=["black", "white"], width=2)
    camera = vd.Camera.from_opencv([[32, 0, 31.5], [0, 32, 32], [0, 0, 1]], size=(64, 64))
    frame = vd.render(line, camera, outputs=("depth", "albedo"))
    depth = 0.5 / (0.5 - (np.arange(45) - 31.5) / 32)
    np.testing.assert_allclose(frame.depth[32, :45], depth, rtol=1e-3)
    np.testing.assert_allclose(frame.albedo[32, :45, 0], (depth + 1) / 8, atol=0.01)
    assert not frame.depth[32, 47:].any()


@pytest.mark.parametrize("length", [1e6, 1e8])
def test_a_very_long_line_is_drawn_where_a_shorter_one_is(length):
    camera = vd.Camera.look_at((0.3, 1, 2), (0, 0, 0), fov=30)
    short, long = (output("depth", vd.Lines([(0, 0, -end), (0, 0, end)]), camera, (64, 64)) for end in (50, length))
    np.testing.assert_allclose(long, short, rtol=1e-4)


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("height", [6, 3, 1.5])
@pytest.mark.parametrize("orthographic", [False, True])
def test_lines_and_wires_on_a_surface_do_not_fight_it(width, height, orthographic):
    eye, size = (1, height, 4), (400, 300)
    camera = vd.Camera.orthographic(eye, (0, 0, 0), height=4) if orthographic else vd.Camera.look_at(eye, (0, 0, 0))
    for marks in (vd.grid(2, 4, width=width), vd.plane(2, material=vd.Unlit(wireframe=True, wireframe_width=width))):
        alone = output("object_id", marks, camera, size) == 1
        np.testing.assert_array_equal(output("object_id", scene_of(vd.plane(3), marks), camera, size) == 2, alone)


def test_marks_behind_a_surface_are_hidden():
    marks = vd.Lines([(-1, 0, -0.1), (1, 0, -0.1)]), vd.Points([(0, 0.5, -0.1)])
    assert (output("object_id", scene_of(card(), *marks), FRONT, (200, 200)) == 1).all()


def test_face_ids_count_segments_and_points():
    points = at_pixels([(5.5, 5.5), (40.5, 5.5), (40.5, 40.5)])
    ids = output("face_id", vd.Lines(points, [(1, 2), (0, 1)]), pixel_camera(64), (64, 64))
    assert (ids[20, 40], ids[5, 20], ids[20, 20]) == (0, 1, -1)
    assert output("face_id", vd.Points(points), pixel_camera(64), (64, 64))[40, 40] == 2


def test_a_wireframe_over_a_surface_inks_only_near_its_edges():
    picture = output("radiance", card(vd.Unlit(wireframe="black", wireframe_width=2)), size=(64, 64), samples=1)
    x, y = centers(64)
    pixels_to_edge = 32 * np.minimum.reduce([1 - abs(x), 1 - abs(y), abs(x - y) / np.sqrt(2)])
    np.testing.assert_allclose(picture[..., 0], np.clip(pixels_to_edge - 0.5, 0, 1), atol=1e-4)


@pytest.mark.parametrize("size", [0.5, 1, 2, 3.3, 40])
@pytest.mark.parametrize("samples", [1, 4, 16])
def test_opaque_dots_cover_the_same_samples_as_cut_out_ones(size, samples):
    random = np.random.default_rng(3)
    on_edges = random.integers(-64, 64, (20, 3)) / 128
    spots = np.concatenate([on_edges, random.uniform(-0.6, 0.6, (20, 3))])
    opaque, cut_out = (
        vd.render(vd.Points(spots, size=size, material=material), FRONT, size=(130, 128), samples=samples).color
        for material in (vd.Unlit("red"), vd.Unlit("red", opacity=0.9, alpha_mode="cutout"))
    )
    assert opaque.any()
    np.testing.assert_array_equal(opaque, cut_out)
