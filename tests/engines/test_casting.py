import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import veduta as vd
from tests.ray_rigs import as_mesh
from tests.rigs import card, scene_of, unit

DOWN = (0, 0, -1)
FIELDS = ("hit", "distance", "position", "normal", "object_id", "face_id", "barycentric")


def stack():
    """Cards at distances 1, 2 and 3 below z = 0."""
    return scene_of(card(z=-1), card(z=-2), card(z=-3))


def assert_misses(hits, where=...):
    assert (hits.distance[where] == np.inf).all() and (hits.face_id[where] == -1).all()
    for name in ("hit", "position", "normal", "object_id", "barycentric"):
        assert not getattr(hits, name)[where].any(), name


def test_one_ray_gives_the_worked_answer():
    scene = vd.Scene()
    node = scene.add(card(), position=(0, 0, -4), id=7)
    hits = vd.cast(scene, (0.5, -3.5, 0), (0, 30, -40))
    assert (hits.hit.shape, hits.hit, hits.object_id, hits.face_id, hits.nodes[7]) == ((), True, 7, 0, node)
    assert hits.distance == pytest.approx(5)
    np.testing.assert_allclose(hits.position, (0.5, -0.5, -4), atol=1e-6)
    np.testing.assert_allclose(hits.normal, (0, 0, 1), atol=1e-6)
    np.testing.assert_allclose(hits.barycentric, (0.25, 0.5, 0.25), atol=1e-6)


@given(st.lists(st.integers(0, 21), max_size=3), st.sampled_from([np.float32, np.float64]), st.integers(1, 3))
def test_each_ray_gets_its_own_answer_in_an_array_of_any_shape(shape, dtype, threads):
    random = np.random.default_rng(0)
    origins = random.uniform(-0.9, 0.9, (*shape, 3)).astype(dtype)
    least, most = random.uniform(0, 3, shape), random.uniform(1, 5, shape)
    gaps = origins[..., 2:] + np.arange(1.0, 4)
    expected = np.where((gaps > least[..., None]) & (gaps < most[..., None]), gaps, np.inf).min(axis=-1)
    options = {"min_distance": least, "max_distance": most, "threads": threads}
    hits = vd.cast(stack(), origins, np.broadcast_to(np.array(DOWN, dtype), origins.shape), **options)
    np.testing.assert_allclose(hits.distance, expected, atol=1e-5)
    np.testing.assert_allclose(hits.position[hits.hit][:, :2], origins[hits.hit][:, :2], atol=1e-6)
    np.testing.assert_array_equal(vd.occluded(stack(), origins, DOWN, **options), np.isfinite(expected), strict=True)
    assert (hits.position.dtype, hits.normal.shape, hits.object_id.shape) == (dtype, (*shape, 3), tuple(shape))
    assert_misses(hits, ~hits.hit)


def test_origins_directions_and_limits_broadcast():
    origins = np.linspace((0, 0, 0), (0, 0, 0.5), 5)[:, None]
    directions = np.linspace((-0.1, 0, -1), (0.1, 0.1, -1), 7)
    hits = vd.cast(stack(), origins, directions, min_distance=np.reshape([0, 1.7, 2.7], (3, 1, 1)))
    expected = (np.arange(1, 4)[:, None, None] + origins[..., 2]) * np.linalg.norm(directions, axis=1)
    np.testing.assert_allclose(hits.distance, expected, rtol=1e-6)


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.asfortranarray, *(lambda a, kind=kind: a.astype(kind) for kind in ("i2", "f2", ">f4"))],
)
def test_any_array_like_will_do(convert):
    origins = np.column_stack([np.zeros((20, 2)), np.arange(20)])
    np.testing.assert_allclose(vd.cast(stack(), convert(origins), DOWN).distance, np.arange(1, 21))


@pytest.mark.parametrize("side", [1, -1], ids=["front", "back"])
def test_the_limits_are_strict(side):
    origin, direction = (0.5, 0, 2 * side), (0, 0, -side)
    distance = vd.cast(card(), origin, direction).distance
    assert distance == pytest.approx(2)
    assert not vd.occluded(card(), origin, direction, max_distance=distance)
    assert not vd.occluded(card(), origin, direction, min_distance=distance)
    assert not vd.occluded(card(), (0.5, 0, 0), direction)
    assert not vd.occluded(card(), origin, direction, min_distance=3, max_distance=1)
    assert not vd.occluded(card(), origin, direction, min_distance=np.inf)
    assert vd.occluded(card(), origin, direction, min_distance=1.9999, max_distance=2.0001)


@pytest.mark.parametrize("side", [1, -1], ids=["front", "back"])
def test_a_hit_s_distance_as_the_next_minimum_steps_through_the_surfaces(side):
    origins, least = np.random.default_rng(0).uniform(-0.4, 0.4, (99, 3)) + np.array([0, 0, 2 * side - 2]), 0
    for expected in [*[1, 2, 3][::side], 0]:
        hits = vd.cast(stack(), origins, (0.1, 0.05, -side), min_distance=least)
        assert (hits.object_id == expected).all()
        least = hits.distance


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("wrong", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("shape", [stack, vd.sphere, vd.box])
def test_a_broken_ray_misses_and_leaves_its_neighbours_alone(dtype, wrong, shape):
    origins, directions = np.tile(np.array([(0.1, 0.2, 3), DOWN], dtype)[:, None], (1, 40, 1))
    expected = vd.cast(shape(), origins, directions).distance
    for axis in range(3):
        origins[5 * axis, axis] = directions[15 + 5 * axis, axis] = wrong
    directions[30] = directions[35] = 0
    hits, is_broken = vd.cast(shape(), origins, directions), np.arange(40) % 5 == 0
    assert_misses(hits, is_broken)
    np.testing.assert_array_equal(hits.distance[~is_broken], expected[~is_broken])
    np.testing.assert_array_equal(vd.occluded(shape(), origins, directions), ~is_broken)


@pytest.mark.parametrize("length", [1e-30, 1e-8, 1e8, 1e30])
def test_a_direction_s_length_does_not_matter(length):
    assert vd.cast(stack(), (0, -1, 0), np.multiply((0, 3, -4), length)).distance == pytest.approx(1.25)


def hidden():
    scene = stack()
    scene.visible = False
    return scene


@pytest.mark.parametrize(
    "scene",
    [
        vd.Scene(),
        hidden(),
        scene_of(vd.PointLight()),
        vd.Mesh(np.zeros((0, 3)), np.zeros((0, 3), int)),
        vd.Mesh(np.zeros((3, 3)), [(0, 1, 2)]),
        scene_of(vd.axes(), vd.Points([(0, 0, 0)], size=50), card(vd.Unlit(wireframe=True))),
        card(vd.Unlit(opacity=0.49)),
    ],
    ids=["empty", "hidden", "light", "no faces", "no area", "marks", "faint"],
)
def test_where_there_is_no_surface_every_ray_misses(scene):
    assert_misses(vd.cast(scene, np.tile((0, 0, 1), (20, 1)), DOWN))
    assert not vd.occluded(scene, (0, 0, 1), DOWN)


def test_rays_pass_holes_and_faint_layers_but_not_glass_or_culled_faces():
    holes = vd.Texture(np.array([[(1, 1, 1, 0.7), (1, 1, 1, 0.9)]]), filter="nearest")
    faint = [card(vd.Unlit(opacity=0.4), z=-depth) for depth in np.linspace(0.1, 0.9, 40)]
    cutout = card(vd.Unlit(texture=holes, alpha_mode="cutout", alpha_cutoff=0.8), z=-1)
    origins = [(-0.5, 0, 0), (0.5, 0, 0)]
    for last in (vd.Phong(transmission=1), vd.Unlit(cull="both"), vd.Unlit(opacity=0.5)):
        scene = scene_of(cutout, card(last, z=-2), *faint)
        assert vd.cast(scene, origins, DOWN).object_id.tolist() == [2, 1]
        assert vd.occluded(scene, origins, DOWN, max_distance=1.5).tolist() == [False, True]


@pytest.mark.parametrize(
    "camera", [vd.Camera.look_at((2, 3, 4), (0, 0, 0)), vd.Camera.orthographic((2, 3, 4), (0, 0, 0), height=4)]
)
def test_a_camera_s_rays_find_what_it_draws(camera):
    scene, size = scene_of(vd.torus(), vd.sphere(0.5), as_mesh(vd.plane(3))), (61, 47)
    names = ("distance", "position", "object_id", "face_id", "barycentric")
    frame, hits = vd.render(scene, camera, size=size, engine="ray", outputs=names), vd.cast(scene, *camera.rays(size))
    same = (frame.object_id == hits.object_id) & (frame.face_id == hits.face_id)
    assert same.mean() > 0.995 and hits.hit.mean() > 0.2
    for name in names:
        np.testing.assert_allclose(
            getattr(hits, name)[same & hits.hit], getattr(frame, name)[same & hits.hit], atol=2e-3
        )


def test_any_thread_count_gives_the_same_bytes():
    random, scene = np.random.default_rng(1), scene_of(vd.torus(), vd.sphere(0.5), vd.box((3, 0.1, 3)))
    origins, directions = random.normal(size=(101, 103, 3)), unit(random.normal(size=(101, 103, 3)))
    one, many = (vd.cast(scene, origins, directions, threads=threads) for threads in (1, 5))
    for name in FIELDS:
        assert getattr(one, name).tobytes() == getattr(many, name).tobytes(), name


@pytest.mark.parametrize("question", [vd.cast, vd.occluded])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("origins", (0, 0)),
        ("origins", None),
        ("origins", np.zeros((4, 3))),
        ("directions", 1.0),
        ("directions", "down"),
        ("directions", [(0, 0, 1), (0, 1)]),
        ("directions", (1j, 0, 0)),
        ("min_distance", -1),
        ("min_distance", np.zeros(4)),
        ("max_distance", np.nan),
        ("max_distance", None),
        ("threads", 0),
        ("scene", "bunny.obj"),
    ],
)
def test_a_bad_argument_is_named(question, name, value):
    with pytest.raises(vd.SceneError, match=name):
        question(**{"scene": card(), "origins": (0, 0, 1), "directions": np.ones((5, 3)), name: value})
